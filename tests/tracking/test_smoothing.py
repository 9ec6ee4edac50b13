import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.markup import lid_opening
from tracker.pose.model import head_model
from tracker.tracking.smoothing import Smoother

FACE = head_model().basis[0, :2].T + 300
NOISE = 0.15


def smoothed(truth, fps=30, seed=0):
    rng = np.random.default_rng(seed)
    seen = np.ascontiguousarray(truth + rng.normal(0, NOISE, truth.shape), np.float32)
    smoother = Smoother(seen[0])
    return np.array(
        [seen[0], *(smoother.update(p, np.ones(68, np.float32), 1 / fps) for p in seen[1:])]
    )


@pytest.mark.parametrize("fps", [15, 30, 120])
def test_a_still_face_settles(fps):
    assert smoothed(np.array([FACE] * 3 * fps), fps)[fps:].std(axis=0).mean() < NOISE / 4


@given(speed=st.floats(0, 30), seed=st.integers(0, 99))
def test_a_moving_face_does_not_lag(speed, seed):
    truth = FACE + np.maximum(np.arange(60) - 30, 0)[:, None, None] * (speed, 0)
    assert (
        np.linalg.norm(smoothed(truth, seed=seed) - truth, axis=-1).mean(axis=1).max() < 5 * NOISE
    )


def test_a_three_frame_blink_survives_and_leaves_the_mouth_still():
    truth = np.array([FACE] * 60)
    truth[40:43, [37, 38, 43, 44]] = FACE[[41, 40, 47, 46]]
    points = smoothed(truth)
    assert lid_opening(points[40:43]).max() < 0.1 * lid_opening(FACE)
    assert lid_opening(points[43]) > 0.9 * lid_opening(FACE)
    assert points[30:, 48:].std(axis=0).mean() < NOISE / 3
