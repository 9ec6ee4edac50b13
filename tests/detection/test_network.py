"""The default detector, through the public classes where it can be."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker import Landmarker, ModelError, Tracker
from tracker.detection import pyramid
from tracker.detection.detector import Search
from tracker.detection.loading import DEFAULT_FILE, load_detector
from tracker.detection.nms import weighted_nms
from tracker.face import bounds
from tracker.geometry import iou, middle, side
from tracker.media.frame import ArrayFrame
from tracker.model_file import locate, read_model_file
from tracker.picture import as_picture
from tracker.training.evaluation.metrics import point_errors


@pytest.fixture(scope="module")
def landmarker():
    return Landmarker()


@pytest.fixture
def points(landmarker, portrait):
    return landmarker.fit(portrait, (172, 165, 352, 335)).points


def with_heads(portrait, size, face, places):
    """A plain picture with the portrait's head, its face `face` px, at each top left corner."""
    image = np.full((size[1], size[0], 3), 110, np.uint8)
    side = round(face * 1.6)
    head = cv2.resize(portrait[100:380, 125:405], (side, side), interpolation=cv2.INTER_AREA)
    for x, y in places:
        image[y : y + side, x : x + side] = head
    return image


@pytest.mark.parametrize("degrees", range(0, 360, 40))
def test_a_face_is_found_at_any_roll(landmarker, portrait, points, degrees):
    turn = cv2.getRotationMatrix2D((262, 250), degrees, 0.8)
    image = cv2.warpAffine(portrait, turn, (512, 600))
    (face,) = landmarker.detect(image)
    assert point_errors(face.points, points @ turn[:, :2].T + turn[:, 2]).mean() < 0.03
    best = landmarker.fitter.finder.find(as_picture(image), Search(24))[0]
    # The box keeps the upright size, while the bounds of turned points grow.
    assert math.dist(middle(best.box), middle(face.box)) < 0.15 * side(face.box)
    assert side(best.box) == pytest.approx(0.8 * side(bounds(points)), rel=0.25)
    assert math.cos(best.rolls[0] + math.radians(degrees)) > 0.9


@pytest.mark.parametrize("size", [(1024, 768), (700, 1250), (6000, 500), (400, 5000)])
def test_a_24_pixel_face_is_found_in_a_photo_of_any_shape(landmarker, portrait, size):
    places = [(20, 30), (size[0] - 60, size[1] - 50), (size[0] // 2 - 19, size[1] // 2 - 19)]
    corners = sorted(
        face.box[:2] for face in landmarker.detect(with_heads(portrait, size, 24, places))
    )
    assert np.array(corners) == pytest.approx(np.add(sorted(places), 8), abs=4)


@pytest.mark.parametrize(("size", "face"), [((640, 480), 24), ((1920, 1080), 40)])
def test_a_tracker_finds_the_smallest_faces_that_it_promises(portrait, size, face):
    image, tracker = with_heads(portrait, size, face, [(101, 57), (400, 333)]), Tracker()
    assert len([tracker.update(image, n / 30) for n in range(6)][-1]) == 2


def test_small_faces_are_found_beside_a_large_one(landmarker, portrait):
    image = with_heads(portrait, (1200, 600), 40, [(560 + 120 * n, 200) for n in range(5)])
    image[:, :512] = portrait
    assert len(landmarker.detect(image)) == 6


def test_thorough_halves_the_smallest_face(landmarker, portrait):
    image = with_heads(portrait, (4000, 4000), 32, [(1500, 700)])
    assert [len(landmarker.detect(image, thorough=t)) for t in (False, True)] == [0, 1]


def test_thorough_halves_a_given_min_face_too(portrait):
    image, landmarker = with_heads(portrait, (640, 480), 40, [(99, 99)]), Landmarker(min_face=70)
    assert [len(landmarker.detect(image, thorough=t)) for t in (False, True)] == [0, 1]


def test_a_face_larger_than_the_picture_is_found(landmarker, portrait, points):
    (face,) = landmarker.detect(cv2.resize(portrait[175:300, 150:380], None, fx=4, fy=4))
    assert point_errors(face.points / 4 + (150, 175), points)[27:].mean() < 0.05


def test_a_face_is_found_in_the_dark(landmarker, portrait):
    assert len(landmarker.detect(portrait // 16)) == 1


def test_narrow_pixels_are_made_square(landmarker, portrait, points):
    (face,) = landmarker.detect(ArrayFrame(0, 0.0, cv2.resize(portrait, (256, 600)), 2.0))
    assert point_errors(face.points * (2, 1), points).mean() < 0.03


def test_a_squeezed_face_is_fitted_and_followed(portrait, points):
    tracker, narrow = Tracker(), cv2.resize(portrait, (256, 600), interpolation=cv2.INTER_AREA)
    for n in range(5):
        (face,) = tracker.update(narrow, n / 30)
        assert point_errors(face.points, points * (0.5, 1)).mean() < 0.05


def test_a_window_gives_boxes_in_the_pictures_pixels(portrait):
    finder, picture = load_detector("default"), as_picture(portrait)
    whole, part = (
        finder.find(picture, Search(40, window))[0] for window in (None, (90, 70, 450, 420))
    )
    assert iou(whole.box, part.box) > 0.8


@given(st.integers(1, 40_000), st.floats(0, 1))
def test_the_largest_face_lies_whole_in_one_bounded_span(length, share):
    start = share * max(length - pyramid.LARGEST, 0)
    spans = pyramid.spans(length)
    assert all(span.stop - span.start <= pyramid.LONGEST + 1 for span in spans)
    assert any(
        span.start <= start + 1 and min(start + pyramid.LARGEST, length) <= span.stop + 1
        for span in spans
    )


@given(st.integers(0, 999))
def test_suppression_leaves_one_box_for_each_face(seed):
    rng = np.random.default_rng(seed)
    faces = np.array([(0, 50 + 60 * n, 80, 50, 1, 0) for n in range(rng.integers(1, 6))])
    boxes = faces.repeat(4, axis=0) + rng.uniform(-3, 3, (4 * len(faces), 6)) * (0, 1, 1, 1, 0, 0)
    boxes[:, 0] = rng.uniform(0.3, 1, len(boxes))
    merged = weighted_nms(boxes[np.argsort(-boxes[:, 0])].astype(np.float32))
    assert merged[np.argsort(merged[:, 1]), 1:] == pytest.approx(faces[:, 1:], abs=3)
    assert merged[0, 0] == pytest.approx(boxes[:, 0].max())


def test_a_file_that_is_no_detector_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"default\.npz: not a usable detector"):
        Landmarker(detector=locate("default"))
    file = read_model_file(DEFAULT_FILE)
    for graph in (file.arrays["graph"][:-99], read_model_file(locate("default")).arrays["graph"]):
        file.with_arrays({"graph": graph}).write(tmp_path / "own.npz")
        with pytest.raises(ModelError, match=r"own\.npz"):
            Landmarker(detector=tmp_path / "own.npz")
