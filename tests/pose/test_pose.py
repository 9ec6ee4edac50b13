from itertools import islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import interp1d
from scipy.spatial.transform import Rotation

from tracker import Camera, InputError, Landmarker, head_pose, open_video, track_file
from tracker.markup import CHIN, LEFT_EYE, MIRROR, RIGHT_EYE
from tracker.media.frame import ArrayFrame
from tracker.pose.head import estimate_head
from tracker.pose.model import head_model

FACE = head_model().basis[0].T
VGA = (640, 480)
EYE_CORNERS = [36, 39, 42, 45]


def posed(angles, place, face=FACE):
    """The face at pitch, yaw and roll `angles` and at `place` in mm, its far jaw on the outline."""
    turn, outline = Rotation.from_euler("XYZ", angles, degrees=True), head_model().outline
    sin_yaw = -turn.inv().apply(place)[0] / np.linalg.norm(place)
    face = face.astype(float)
    face[:17] += interp1d(np.linspace(-1, 1, len(outline)), outline, axis=0)(sin_yaw).T
    return turn.apply(face) + place


def in_picture(solid, size=VGA, camera=None):
    return (camera or Camera()).project(solid, size)


def projected(angles, place, size=VGA, camera=None, face=FACE):
    return in_picture(posed(angles, place, face), size, camera)


def solid_of(points, camera=None):
    ones = np.ones(68, np.float32)
    return estimate_head(points.astype(np.float32), ones, camera or Camera(), *VGA, 1.0)[1]


@pytest.mark.parametrize("size", [VGA, (1920, 1080)])
@pytest.mark.parametrize("place", [(0, 0, 700), (-330, 190, 700)])
@pytest.mark.parametrize("angles", [*(20 * np.eye(3)), *(-20 * np.eye(3))])
def test_each_angle_has_its_sign_anywhere_in_the_picture(size, place, angles):
    pose = head_pose(projected(angles, place, size), size)
    assert pose.angles == pytest.approx(angles, abs=3)
    assert pose.translation == pytest.approx(place, abs=25)


def test_the_signs_mean_what_the_docs_say():
    level = projected((0, 0, 0), (0, 0, 700))
    down, right, clockwise = (projected(angles, (0, 0, 700)) for angles in 20 * np.eye(3))
    assert down[30, 1] > level[30, 1] + 5
    assert right[30, 0] < level[30, 0] - 5  # the subject's right is the picture's left
    assert clockwise[45, 1] > clockwise[36, 1] + 5


@given(pitch=st.floats(-35, 35), yaw=st.floats(-110, 110), roll=st.floats(-180, 180))
def test_any_rotation_is_recovered(pitch, yaw, roll):
    pose = head_pose(projected((pitch, yaw, roll), (50, 20, 900)), VGA)
    truth = Rotation.from_euler("XYZ", (pitch, yaw, roll), degrees=True)
    assert np.degrees((truth.inv() * Rotation.from_matrix(pose.rotation.copy())).magnitude()) < 5


@pytest.mark.parametrize(
    "camera",
    [Camera(fov=100), Camera(900, 700, 300, 260), Camera(500, distortion=(-0.3, 0.1, 0, 0))],
)
def test_a_known_camera_is_used(camera):
    points = projected((10, -25, 5), (250, 90, 900), camera=camera)
    assert head_pose(points, VGA, camera=camera).translation == pytest.approx(
        (250, 90, 900), abs=25
    )
    assert head_pose(points, VGA).translation != pytest.approx((250, 90, 900), abs=25)


@pytest.mark.parametrize("yaw", [-100, 100])
@pytest.mark.parametrize("roll", [0, 175])
def test_a_head_past_profile_keeps_its_roll(yaw, roll):
    pose = head_pose(projected((0, yaw, roll), (0, 0, 5000)), VGA)
    assert pose.angles == pytest.approx((0, yaw, roll), abs=3)


def test_the_upright_face_in_profile_of_a_real_clip(data):
    frame = next(islice(open_video(data / "video" / "scene_cuts.mp4"), 241, None))
    pose = max((face.pose for face in Landmarker().detect(frame)), key=lambda pose: pose.yaw)
    assert pose.yaw > 80 and abs(pose.pitch) < 90 and abs(pose.roll) < 90
    assert pose.rotation[1, 1] > 0.95


@given(seed=st.integers(0, 1000), yaw=st.floats(-80, 80))
def test_a_mirrored_face_has_the_mirrored_pose(seed, yaw):
    points = projected((10, yaw, 5), (60, 0, 600)) + np.random.default_rng(seed).normal(
        size=(68, 2)
    )
    pitch, yaw, roll = head_pose(points, VGA).angles
    mirrored = head_pose(points[MIRROR] * (-1, 1) + (VGA[0], 0), VGA)
    assert mirrored.angles == pytest.approx((pitch, -yaw, -roll), abs=0.2)


@given(pitch=st.floats(-30, 30), yaw=st.floats(-80, 80), roll=st.floats(-180, 180))
def test_the_3d_points_are_recovered(pitch, yaw, roll):
    truth = posed((pitch, yaw, roll), (120, -60, 900))
    found = solid_of(in_picture(truth))
    assert found.mean(axis=0) == pytest.approx(truth.mean(axis=0), abs=30)
    assert found - found.mean(axis=0) == pytest.approx(truth - truth.mean(axis=0), abs=6)


@pytest.mark.parametrize("camera", [Camera(fov=90), Camera(500, distortion=(-0.2, 0.05, 0, 0))])
def test_the_3d_points_project_onto_the_points(camera):
    points = projected((10, -25, 5), (200, 90, 700), camera=camera)
    points += np.random.default_rng(0).normal(0, 2, points.shape)
    assert in_picture(solid_of(points, camera), camera=camera) == pytest.approx(points, abs=0.05)


@pytest.mark.parametrize("model", ["default", "lgbp", "ferns"])
def test_a_real_face_has_3d_points_in_mm_in_the_cameras_axes(portrait, model):
    face = Landmarker(model).detect(portrait)[0]
    solid = face.points_3d
    assert solid.dtype == np.float32 and solid.shape == (68, 3) and not solid.flags.writeable
    assert in_picture(solid, (512, 600)) == pytest.approx(face.points, abs=0.01)
    across = solid[[*LEFT_EYE]].mean(axis=0) - solid[[*RIGHT_EYE]].mean(axis=0)
    assert across[0] == pytest.approx(63, abs=4)  # the subject's left is at greater x
    assert solid[8, 1] > solid[27, 1] + 80  # the chin is at greater y
    assert 0 < solid[30, 2] < solid[[0, 16], 2].min() - 50  # the nose is nearer than the ears
    assert solid.mean(axis=0) == pytest.approx(face.pose.translation, abs=4)


def test_talking_and_blinking_do_not_move_the_pose():
    talking = FACE.copy()
    talking[[55, 56, 57, 58, 59, 65, 66, 67], 1] += 12
    talking[4:13, 1] += 10 * np.cos(np.linspace(-1.3, 1.3, 9))
    talking[[37, 38, 43, 44]] = talking[[41, 40, 47, 46]]
    still, moved = (
        head_pose(projected((5, 15, 0), (0, 0, 600), face=f), VGA) for f in (FACE, talking)
    )
    assert moved.angles == pytest.approx(still.angles, abs=1)
    assert moved.translation == pytest.approx(still.translation, abs=5)
    assert moved.translation[:2] == pytest.approx(still.translation[:2], abs=1)


@given(seed=st.integers(0, 1000), pitch=st.floats(-20, 20), yaw=st.floats(-40, 40))
def test_the_eyes_have_one_place_in_every_heads_axes(seed, pitch, yaw):
    """Whatever the face's build and expression, so that glasses stay where they were put."""
    basis = head_model().basis
    amounts = np.random.default_rng(seed).uniform(-1.5, 1.5, len(basis) - 1)
    points = projected((pitch, yaw, 0), (40, 0, 600), face=np.tensordot([1, *amounts], basis, 1).T)
    pose, eyes = head_pose(points, VGA), solid_of(points)[EYE_CORNERS].mean(axis=0)
    in_head_axes = np.linalg.solve(pose.matrix, [*eyes, 1])
    assert in_head_axes == pytest.approx([*FACE[EYE_CORNERS].mean(axis=0), 1], abs=1)


def test_the_eyes_stay_put_in_the_heads_axes_while_a_real_jaw_moves(data):
    face = track_file(data / "video" / "webcam_talking.mp4", max_faces=1, start=12, end=18).of(0)
    in_head_axes = (face.points_3d - face.translation[:, None]) @ face.rotation
    assert np.ptp(in_head_axes[:, CHIN, 1]) > 15
    assert np.linalg.norm(np.ptp(in_head_axes[:, EYE_CORNERS].mean(axis=1), axis=0)) < 2


def test_a_pinhole_projects_any_array_of_points():
    camera = Camera(500, 400, 320, 240)
    assert camera.project((100, -50, 1000), VGA) == pytest.approx((370, 220))
    assert camera.project(np.ones((2, 5, 3)), VGA).shape == (2, 5, 2)
    assert camera.project(np.empty((0, 3)), VGA).shape == (0, 2)
    unseen = camera.project([(0, 0, 1), (1, 1, 0), (1, 1, -500), [np.nan] * 3], VGA)
    assert np.isnan(unseen).tolist() == [[False, False], *[[True, True]] * 3]


def test_points_with_no_confidence_are_ignored():
    points, confidence = projected((0, 10, 0), (0, 0, 600)), np.ones(68)
    points[27:36] += (25, 0)
    confidence[27:36] = 0
    assert head_pose(points, VGA, confidence).yaw == pytest.approx(10, abs=2)
    assert head_pose(points, VGA).yaw < 3


def test_pixels_that_are_not_square_do_not_skew_the_pose(portrait):
    tilted = cv2.warpAffine(portrait, cv2.getRotationMatrix2D((256, 250), 25, 1), (512, 600))
    squeezed = ArrayFrame(
        0, 0.0, cv2.resize(tilted, (360, 600), interpolation=cv2.INTER_AREA), 512 / 360
    )
    square, narrow = (Landmarker().detect(image)[0] for image in (tilted, squeezed))
    assert narrow.pose.angles == pytest.approx(square.pose.angles, abs=2)
    assert narrow.pose.translation == pytest.approx(square.pose.translation, abs=8)
    pixels = Camera().project(narrow.points_3d, squeezed.size, squeezed.pixel_aspect)
    assert pixels == pytest.approx(narrow.points, abs=0.01)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: head_pose(np.zeros((51, 2)), VGA), "68"),
        (lambda: head_pose(np.full((68, 2), np.nan), VGA), "finite"),
        (lambda: head_pose(np.ones((68, 2)), VGA), "one line"),
        (lambda: head_pose(FACE[:, :2], VGA, np.full(68, 2)), "confidence"),
        (lambda: head_pose(FACE[:, :2], (480, 640, 3)), "width, height"),
        (lambda: head_pose(FACE[:, :2], VGA, camera=np.eye(3)), "Camera"),
        (lambda: Camera().project(FACE[:, :2], VGA), "shape"),
        (lambda: Camera().project([(1, 2, 3), (1, 2)], VGA), "numbers"),
        (lambda: Camera().project(FACE, (480, 640, 3)), "width, height"),
        (lambda: Camera(np.eye(3)), "matrix"),
        (lambda: Camera(distortion=[np.nan] * 5), "finite"),
        (lambda: Camera(fov=200), "field of view"),
        (lambda: Camera(fx=500, fov=60), "not both"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(InputError, match=words):
        call()
