"""Telling a person from a poster, by whether the face ever moves."""

import math

import numpy as np

from tracker import markup
from tracker.face import bounds
from tracker.geometry import side
from tracker.landmarks.model import Fit

_INNER = slice(markup.INNER[0], None)
# In face sizes: a movement of the head shifts most points by the first. A blink or a word shifts
# at least MIN_MOVED_POINTS by the second, which noise seldom does.
MIN_HEAD_SHIFT, MIN_PART_SHIFT, MIN_MOVED_POINTS = 0.012, 0.016, 4
# A face counts as alive for this long after it has moved.
ALIVE_SECONDS = 30.0
CHECK_INTERVAL = 0.09


def has_moved(before: Fit, after: Fit) -> bool:
    """Whether the head moved, or the lids or lips did. Something that passes in front does not."""
    shifts = np.hypot(*(after.points[_INNER] - before.points[_INNER]).T)
    # Noise is a larger share of a small face.
    shifts /= side(bounds(before.points)) + 30
    if np.count_nonzero(shifts > MIN_HEAD_SHIFT) > len(shifts) / 2:
        return True
    sure = np.minimum(before.confidence, after.confidence)[_INNER] > 0.9
    return bool(np.count_nonzero(shifts[sure] > MIN_PART_SHIFT) >= MIN_MOVED_POINTS)


class Liveness:
    """When a followed face last moved."""

    def __init__(self, fit: Fit, now: float) -> None:
        self._resting, self._checked, self.moved = fit, now, -math.inf

    def observe(self, fit: Fit, now: float) -> None:
        # A face that has just moved needs no watching for a while.
        if now - self._checked > CHECK_INTERVAL and now - self.moved > ALIVE_SECONDS / 10:
            self._checked = now
            if has_moved(self._resting, fit):
                self._resting, self.moved = fit, now

    def is_still(self, now: float) -> bool:
        return now - self.moved > ALIVE_SECONDS
