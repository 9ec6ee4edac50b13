"""Which fits count as faces."""

import cv2
import numpy as np
import pytest

from tracker import Detection, Landmarker, Tracker
from tracker.detection.face_odds import PLAIN_CALIBRATION, are_one_face, rated, without_duplicates
from tracker.face import bounds
from tracker.geometry import iou
from tracker.landmarks.model import Fit


@pytest.fixture
def points(portrait):
    return Landmarker().detect(portrait)[0].points.copy()


def found(points, score):
    ones = np.ones(68, np.float32)
    return rated(Fit(points, ones, ones, score), 0.9, 1.0, PLAIN_CALIBRATION)


def inverted(points):
    """With the eyes where they were, and the forehead for a mouth."""
    return 2 * points[36:48].mean(axis=0) - points


def test_fits_that_share_their_eyes_are_one_face_and_neighbours_are_two(points):
    own, twin = found(points, 0.9).fit, found(inverted(points), 0.9).fit
    assert iou(bounds(own.points), bounds(twin.points)) < 0.5 and are_one_face(own, twin)
    beside = points + np.float32((0.6 * np.ptp(points[:, 0]), 0))
    assert not are_one_face(own, found(beside, 0.9).fit)


@pytest.mark.parametrize(
    ("upright_score", "upright_wins"), [(0.99, True), (0.9, True), (0.3, False)]
)
def test_the_upright_fit_wins_unless_it_is_clearly_worse(points, upright_score, upright_wins):
    upright, twin = found(points, upright_score), found(inverted(points), 0.99)
    for order in ([upright, twin], [twin, upright]):
        (kept,) = without_duplicates(order)
        assert (kept is upright) == upright_wins


def test_a_box_at_the_pictures_edge_or_outside_it_is_harmless(portrait):
    class Wild:
        def detect(self, image):
            corners = np.random.default_rng(0).uniform(-400, 900, (60, 2))
            return [Detection((x, y, x + 150, y + 150), 0.9) for x, y in corners]

    assert len(Landmarker(detector=Wild()).detect(portrait)) <= 1


def test_studio_portraits_have_one_upright_face_each(data):
    landmarker, tracker = Landmarker(details=False), Tracker(details=False)
    for photo in sorted((data / "irises").glob("*.jpg")):
        image = cv2.imread(str(photo))
        tracker.reset()
        for faces in (landmarker.detect(image), tracker.update(image)):
            assert [abs(face.pose.roll) < 30 for face in faces] == [True], photo.name
