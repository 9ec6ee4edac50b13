import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from tracker import Camera, InputError, Landmarker, head_pose
from tracker.media.frame import ArrayFrame
from tracker.pose.head import head_model

FACE = head_model()[0][0].T
VGA = (640, 480)


def projected(angles, place, size=VGA, camera=None, face=FACE):
    """The face seen at pitch, yaw and roll `angles`, from `place` in mm."""
    camera = camera or Camera()
    turn = Rotation.from_euler("XYZ", angles, degrees=True).as_rotvec()
    distortion = np.array(camera.distortion or [0.0] * 4)
    return cv2.projectPoints(
        face.astype(float), turn, np.array(place, float), camera.matrix(*size), distortion
    )[0][:, 0]


def angles_of(pose):
    return np.array([pose.pitch, pose.yaw, pose.roll])


@pytest.mark.parametrize("size", [VGA, (1920, 1080)])
@pytest.mark.parametrize("place", [(0, 0, 700), (-330, 190, 700)])
@pytest.mark.parametrize("angles", [*(20 * np.eye(3)), *(-20 * np.eye(3))])
def test_each_angle_has_its_sign_anywhere_in_the_picture(size, place, angles):
    pose = head_pose(projected(angles, place, size), size)
    assert angles_of(pose) == pytest.approx(angles, abs=3)
    assert pose.translation == pytest.approx(place, abs=25)


def test_the_signs_mean_what_the_docs_say():
    level = projected((0, 0, 0), (0, 0, 700))
    down, right, clockwise = (projected(angles, (0, 0, 700)) for angles in 20 * np.eye(3))
    assert down[30, 1] > level[30, 1] + 5
    assert right[30, 0] < level[30, 0] - 5  # the subject's right is the picture's left
    assert clockwise[45, 1] > clockwise[36, 1] + 5


@given(pitch=st.floats(-35, 35), yaw=st.floats(-65, 65), roll=st.floats(-180, 180))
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


def test_talking_and_blinking_do_not_move_the_pose():
    talking = FACE.copy()
    talking[[55, 56, 57, 58, 59, 65, 66, 67], 1] += 12
    talking[4:13, 1] += 10 * np.cos(np.linspace(-1.3, 1.3, 9))
    talking[[37, 38, 43, 44]] = talking[[41, 40, 47, 46]]
    still, moved = (
        head_pose(projected((5, 15, 0), (0, 0, 600), face=f), VGA) for f in (FACE, talking)
    )
    assert angles_of(moved) == pytest.approx(angles_of(still), abs=1)
    assert moved.translation == pytest.approx(still.translation, abs=5)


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
    square, narrow = (Landmarker().detect(image)[0].pose for image in (tilted, squeezed))
    assert angles_of(narrow) == pytest.approx(angles_of(square), abs=2)
    assert narrow.translation == pytest.approx(square.translation, abs=8)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: head_pose(np.zeros((51, 2)), VGA), "68"),
        (lambda: head_pose(np.full((68, 2), np.nan), VGA), "finite"),
        (lambda: head_pose(np.ones((68, 2)), VGA), "one line"),
        (lambda: head_pose(FACE[:, :2], VGA, np.full(68, 2)), "confidence"),
        (lambda: head_pose(FACE[:, :2], (480, 640, 3)), "width, height"),
        (lambda: head_pose(FACE[:, :2], VGA, camera=np.eye(3)), "Camera"),
        (lambda: Camera(np.eye(3)), "matrix"),
        (lambda: Camera(distortion=[np.nan] * 5), "finite"),
        (lambda: Camera(fov=200), "field of view"),
        (lambda: Camera(fx=500, fov=60), "not both"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(InputError, match=words):
        call()
