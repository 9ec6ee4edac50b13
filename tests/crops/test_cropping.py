import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.clips import SCENE, difference
from tests.kit import make_face, turn
from tracker import InputError, Landmarker, Tracker, crop_face
from tracker.crops.alignment import crop_to_picture
from tracker.crops.parts import PARTS
from tracker.crops.resampling import resampled
from tracker.markup import CHIN, OUTER_LIPS
from tracker.media.frame import ArrayFrame
from tracker.pose.model import head_model
from tracker.tracking.offline import track_ahead


def posed(rotation, at=(0, 0, 900), focal=1000):
    placed = head_model().basis[0].T @ rotation.T + at
    points = (focal * placed[:, :2] / placed[:, 2:] + (320, 240)).astype(np.float32)
    return make_face(rotation=rotation, at=at, points=points)


def in_crop(face, part, size=100):
    back = cv2.invertAffineTransform(crop_to_picture(face, PARTS[part], size, 1.0))
    return cv2.transform(face.points[None], back)[0]


@given(st.floats(-180, 180), st.floats(-90, 90))
def test_a_turning_head_stays_upright_whole_and_of_one_size(roll, yaw):
    face, frontal = posed(turn("z", roll) @ turn("y", yaw)), in_crop(posed(np.eye(3)), "face")
    points = in_crop(face, "face")
    assert points[:, 1] == pytest.approx(frontal[:, 1], abs=3)
    assert ((points > 0) & (points < 99)).all()
    assert in_crop(face, "mouth")[list(OUTER_LIPS)].mean(axis=0) == pytest.approx(49.5, abs=3)


def test_an_opening_mouth_does_not_move_the_crop():
    shut = make_face()
    points = shut.points.copy()
    points[[CHIN, *range(55, 60), *range(65, 68)], 1] += 30
    assert in_crop(make_face(points=points), "mouth")[30] == pytest.approx(
        in_crop(shut, "mouth")[30]
    )


@pytest.mark.parametrize("part", PARTS)
def test_a_real_face_gives_the_same_crop_turned_enlarged_or_stretched(portrait, part):
    landmarker = Landmarker()

    def crop(picture):
        return crop_face(picture, landmarker.detect(picture)[0], part)

    plain = crop(portrait)
    assert plain.shape == (PARTS[part].size, PARTS[part].size, 3)
    turned = cv2.warpAffine(portrait, cv2.getRotationMatrix2D((270, 225), 35, 1), (512, 600))
    stretched = ArrayFrame(0, 0, cv2.resize(portrait, None, fx=0.75, fy=1), 4 / 3)
    for picture in (turned, cv2.resize(portrait, None, fx=3, fy=3), stretched):
        assert difference(crop(picture), plain) < 0.6 * difference(np.roll(plain, 8, 0), plain)


def test_a_still_face_in_noise_gives_a_still_crop():
    random = np.random.default_rng(0)
    noisy = (np.clip(SCENE + random.normal(0, 5, SCENE.shape), 0, 255) for _ in range(30))
    frames = (ArrayFrame(n, n / 30, image.astype(np.uint8)) for n, image in enumerate(noisy))
    faces = [found[0] for _, found in track_ahead(Tracker(), frames)]
    # The clean picture is cropped, so that only the crop's own movement is measured.
    crops = [crop_face(SCENE, face)[:, :, 1].astype(np.float32) for face in faces]
    shifts = [cv2.phaseCorrelate(crops[15], crop)[0] for crop in crops]
    assert np.linalg.norm(np.std(shifts, axis=0)) < 0.3


@given(st.floats(1.6, 12), st.floats(0.8, 1.5))
def test_stripes_too_fine_for_the_crop_come_out_grey(step, cycles_per_crop_pixel):
    cycles = min(cycles_per_crop_pixel / step, 0.5)
    stripes = np.tile(128 + 100 * np.cos(2 * np.pi * cycles * np.arange(600)), (600, 1))
    matrix = np.array([[step, 0, 80.3], [0, step, 80]])
    assert (
        resampled(ArrayFrame(0, 0, stripes.astype(np.uint8)), matrix, 32).std()
        < 0.15 * stripes.std()
    )


@given(st.floats(0.3, 9), st.floats(-3, 3))
def test_the_crop_is_exactly_where_its_matrix_says(step, angle):
    y, x = np.indices((500, 500))
    spot = 255 * np.exp(-((x - 251.3) ** 2 + (y - 247.6) ** 2) / (2 * (3 * max(step, 0.6)) ** 2))
    linear = step * turn("z", np.degrees(angle))[:2, :2]
    matrix = np.column_stack([linear, (251.3, 247.6) - linear @ (20, 23)])
    crop = resampled(ArrayFrame(0, 0, spot.round().astype(np.uint8)), matrix, 48)
    moments = cv2.moments(crop[:, :, 0])
    middle = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    assert middle == pytest.approx((20, 23), abs=0.1)


@pytest.mark.parametrize(("x", "white"), [(320, 1), (0, 0.5), (640, 0.5), (-900, 0), (2000, 0)])
def test_what_lies_outside_the_picture_is_black(x, white):
    crop = crop_face(np.full((480, 640), 255, np.uint8), make_face((x, 240)), size=50)
    assert crop.shape == (50, 50, 3)
    assert crop.mean() / 255 == pytest.approx(white, abs=0.02)


@pytest.mark.parametrize(
    "wrong", [{"part": "nose"}, {"size": 0}, {"size": 96.5}, {"size": 10**6}, {"face": []}]
)
def test_wrong_arguments_are_named(wrong):
    with pytest.raises(InputError, match=f"(?i){next(iter(wrong))}"):
        crop_face(SCENE, **{"face": make_face()} | wrong)
