import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker import Landmarker
from tracker.picture import ArrayPicture, Stretched
from tracker.tracking.signature import (
    Signature,
    Views,
    mean_signature,
    same_person_odds,
    signature_of,
    stacked,
)

VIEWS = np.eye(8, dtype=np.float32)


def signature(image):
    return signature_of(ArrayPicture(image), Landmarker().detect(image)[0].points.copy())


def test_a_signature_outlasts_a_change_of_light_size_and_roll(portrait, astronaut):
    moved = cv2.warpAffine(portrait, cv2.getRotationMatrix2D((256, 250), 20, 0.7), (512, 600)) // 2
    own, again, other = map(signature, (portrait, moved, astronaut))
    assert own.embedding @ again.embedding > 0.9
    assert same_person_odds(own, again, Views.APART) > 4
    assert same_person_odds(own, other, Views.ONE_TRACK) < -2


def test_a_signature_outlasts_the_loss_of_colour_and_wide_pixels(portrait):
    own, points = signature(portrait), Landmarker().detect(portrait)[0].points
    narrow = Stretched(ArrayPicture(portrait[:, ::2]), 2.0)
    assert own.embedding @ signature_of(narrow, points / np.float32((2, 1))).embedding > 0.9
    assert (
        same_person_odds(own, signature(cv2.cvtColor(portrait, cv2.COLOR_BGR2GRAY)), Views.APART)
        > 4
    )


def test_a_covered_face_says_little_about_who_it_is(portrait):
    points, covered = Landmarker().detect(portrait)[0].points.copy(), np.full_like(portrait, 20)
    row = round(points[36:48, 1].mean())
    covered[row - 25 : row + 18] = portrait[row - 25 : row + 18]
    assert signature_of(ArrayPicture(covered), points).quality < 0.7 * signature(portrait).quality


@given(st.floats(0.05, 1), st.floats(0.05, 1), st.sampled_from(Views))
def test_more_alike_is_never_less_likely(first, second, views):
    known = Signature(VIEWS[0], first, 1.0)
    others = [
        Signature(c * VIEWS[0] + (1 - c * c) ** 0.5 * VIEWS[1], second, 1.0) for c in (0, 0.5, 1)
    ]
    odds = [same_person_odds(known, other, views) for other in others]
    assert odds == sorted(odds)
    assert same_person_odds(stacked(others), known, views) == pytest.approx(odds, abs=1e-4)


def test_a_mean_follows_its_best_views():
    good, poor = Signature(VIEWS[0], 0.8, 0.8**4), Signature(VIEWS[1], 0.4, 0.4**4)
    mean = mean_signature([good, poor, poor])
    assert mean.embedding @ good.embedding > 0.99 and mean.quality > 0.75
