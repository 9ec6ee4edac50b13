"""Telling a person from a poster, by whether the face ever moves."""

import math
from collections.abc import Sequence

import numpy as np

from tracker import markup
from tracker.face import bounds
from tracker.geometry import side
from tracker.landmarks.model import Fit
from tracker.tracking.thresholds import Distance, Seconds

_INNER = slice(markup.INNER[0], None)
# A blink or a word moves this many points; noise seldom does.
_FEW = 4


def has_moved(before: Fit, after: Fit) -> bool:
    """Whether the head moved, or the lids or lips did. Something that passes in front does not."""
    shifts = np.hypot(*(after.points[_INNER] - before.points[_INNER]).T)
    # Noise is a larger share of a small face.
    shifts /= side(bounds(before.points)) + 30
    if np.count_nonzero(shifts > Distance.HEAD_MOVED) > len(shifts) / 2:
        return True
    sure = np.minimum(before.confidence, after.confidence)[_INNER] > 0.9
    return bool(np.count_nonzero(shifts[sure] > Distance.PART_MOVED) >= _FEW)


class Liveness:
    """When a followed face last moved."""

    def __init__(self, fit: Fit, now: float) -> None:
        self._resting, self._checked, self._moved = fit, now, -math.inf

    def observe(self, fit: Fit, now: float) -> None:
        # A face that has just moved needs no watching for a while.
        if now - self._checked > Seconds.LIVENESS_CHECK and now - self._moved > Seconds.ALIVE / 10:
            self._checked = now
            if has_moved(self._resting, fit):
                self._resting, self._moved = fit, now

    def is_still(self, now: float) -> bool:
        return now - self._moved > Seconds.ALIVE


class Bystanders:
    """The faces that found no room among `max_faces`. They are seen at searches only."""

    def __init__(self) -> None:
        self._last: Sequence[Fit] = ()

    def moving(self, fits: Sequence[Fit]) -> list[Fit]:
        """Those of this search's `fits` that were near at the last one, and have moved since."""
        last, self._last = self._last, fits
        return [fit for fit in fits if (was := _nearest(fit, last)) and has_moved(was, fit)]


def _nearest(fit: Fit, others: Sequence[Fit]) -> Fit | None:
    def distance(other: Fit) -> float:
        return math.dist(fit.points.mean(axis=0), other.points.mean(axis=0))

    nearest, reach = min(others, key=distance, default=None), 2 * side(bounds(fit.points))
    return nearest if nearest and distance(nearest) < reach else None
