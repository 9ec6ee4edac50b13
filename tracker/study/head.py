"""Nods, shakes and the head's speed, from its turns about its own axes."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from tracker.study.peaks import peaks_of
from tracker.study.signals import Signals, Span

PITCH, YAW = 0, 1
SMOOTHING = 0.02  # seconds
# Degrees out and back, as the pose shows them, which is often less than the head turned.
MIN_SWING = 3.0
MIN_PIXELS = 2.5  # the same as an arc, since the pose of a small face is noisy
# Degrees by which the pitch can seem to change when the lips part by the face's size.
JAW_PITCH = 50.0
# Seconds for which a swing is over half way out: a twitch of the fit is shorter, a glance longer.
MIN_SECONDS, MAX_SECONDS = 0.08, 0.65
# The share of a swing that must remain if the camera, or the body, is taken to have moved instead.
MIN_OWN_SHARE = 1 / 3


class _Swing(NamedTuple):
    """The head goes out and comes back."""

    peak: int
    first: int
    last: int
    side: int


def nods(stretch: Signals) -> Iterator[Span]:
    """One for each time that the head goes down and up again."""
    return ((swing.first, swing.last) for swing in _swings(stretch, PITCH, [1]))


def shakes(stretch: Signals) -> Iterator[Span]:
    """One for each swing to one side that is followed at once by one to the other."""
    longest, waiting = stretch.rows_in(MAX_SECONDS), None
    for swing in sorted(_swings(stretch, YAW, [1, -1])):
        if waiting and swing.side != waiting.side and swing.peak - waiting.peak <= longest:
            yield waiting.first, swing.last
            waiting = None
        else:
            waiting = swing


def degrees_turned(stretch: Signals) -> float:
    return float(np.linalg.norm(np.diff(_smooth_path(stretch), axis=0), axis=1).sum())


def _path(rotation: np.ndarray) -> np.ndarray:
    """(n, 3): the degrees turned so far about each axis. A nod is then the same in any pose."""
    steps = np.nan_to_num(rotation[:-1].mT @ rotation[1:])
    sines = (steps - steps.mT)[:, (2, 0, 1), (1, 2, 0)] / 2
    return np.vstack([np.zeros(3), np.degrees(np.arcsin(sines.clip(-1, 1))).cumsum(axis=0)])


def _smooth_path(stretch: Signals) -> np.ndarray:
    """The turns against the line of sight, which a camera that pans or tilts leaves alone."""
    deviation = SMOOTHING * stretch.rows_in(1.0)
    return gaussian_filter1d(_path(stretch.apparent_rotation), deviation, axis=0, mode="nearest")


def _swings(stretch: Signals, axis: int, sides: list[int]) -> Iterator[_Swing]:
    path, rate = _smooth_path(stretch), stretch.rows_in(1.0)
    longest = MAX_SECONDS * rate
    for side in sides:
        angle = side * path[:, axis].round(3)  # rounding errors would make peaks of a still head
        for peak in peaks_of(angle, MIN_SWING, MIN_SECONDS * rate, longest, reach=longest):
            whole, size = stretch[peak.left_base : peak.right_base + 1], stretch.size[peak.row]
            needed = math.degrees(MIN_PIXELS / size)
            if axis == PITCH:
                needed = max(needed, JAW_PITCH * np.ptp(whole.lips_apart) / size)
            first, last = math.floor(peak.left), math.ceil(peak.right)
            # Half of the swing lies between these rows. The other axis must move less.
            is_straight = np.ptp(path[first : last + 1, 1 - axis]) < peak.prominence / 2
            is_own = _own_turn(whole, axis) >= MIN_OWN_SHARE * peak.prominence
            if peak.prominence >= needed and is_straight and is_own:
                yield _Swing(peak.row, first, last, side)


def _own_turn(swing: Signals, axis: int) -> float:
    """The degrees of a swing that two other causes cannot explain.

    A head that rises without turning is seen from below, but keeps its pose in the camera's axes.
    A camera that rolls seems to tip a turned head, but goes on seeing the same side of it.
    """
    sight = swing.line_of_sight
    around_axis = np.unwrap(np.arctan2(sight[:, 1 - axis], sight[:, 2]))
    return min(np.ptp(_path(swing.rotation)[:, axis]), np.degrees(np.ptp(around_axis)))
