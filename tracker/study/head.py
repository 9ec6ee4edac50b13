"""Nods, shakes and the head's speed, from its turns about its own axes."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from tracker.study.signals import Signals, Span

LEAST_SIZE, MOST_TURN = 22.0, 75.0
LEAST_RATE = 8.0  # frames a second

PITCH, YAW = 0, 1
SMOOTHING = 0.02  # seconds
# Degrees out and back, as the pose shows them, which is often less than the head turned.
LEAST_SWING = 3.0
LEAST_PIXELS = 2.5  # the same as an arc, since the pose of a small face is noisy
# Degrees by which the pitch can seem to change when the lips part by the face's size.
JAW_PITCH = 50.0
# Seconds for which a swing is over half way out: a twitch of the fit is shorter, a glance longer.
SHORTEST, LONGEST = 0.08, 0.65


class _Swing(NamedTuple):
    """The head goes out and comes back."""

    peak: int
    first: int
    last: int
    side: int


def head_shows(person: Signals) -> np.ndarray:
    return person.shows(LEAST_SIZE, MOST_TURN) & (np.median(person.duration) <= 1 / LEAST_RATE)


def nods(stretch: Signals) -> Iterator[Span]:
    """One for each time that the head goes down and up again."""
    return ((swing.first, swing.last) for swing in _swings(stretch, PITCH, 1))


def shakes(stretch: Signals) -> Iterator[Span]:
    """One for each swing to one side that is followed at once by one to the other."""
    longest, waiting = stretch.rows_in(LONGEST), None
    for swing in sorted([*_swings(stretch, YAW, 1), *_swings(stretch, YAW, -1)]):
        if waiting and swing.side != waiting.side and swing.peak - waiting.peak <= longest:
            yield waiting.first, swing.last
            waiting = None
        else:
            waiting = swing


def degrees_turned(stretch: Signals) -> float:
    return float(np.linalg.norm(np.diff(_path(stretch), axis=0), axis=1).sum())


def _path(stretch: Signals) -> np.ndarray:
    """(n, 3): the degrees turned so far about each axis. A nod is then the same in any pose."""
    steps = np.nan_to_num(stretch.rotation[:-1].mT @ stretch.rotation[1:])
    sines = (steps - steps.mT)[:, (2, 0, 1), (1, 2, 0)] / 2
    path = np.degrees(np.arcsin(sines.clip(-1, 1))).cumsum(axis=0)
    deviation = SMOOTHING * stretch.rows_in(1.0)
    return gaussian_filter1d(np.vstack([np.zeros(3), path]), deviation, axis=0, mode="nearest")


def _swings(stretch: Signals, axis: int, side: int) -> Iterator[_Swing]:
    path, rate = _path(stretch), stretch.rows_in(1.0)
    peaks, found = find_peaks(
        side * path[:, axis].round(3),  # rounding errors would make peaks of a still head
        prominence=LEAST_SWING,
        width=(SHORTEST * rate, LONGEST * rate),
        wlen=max(2 * LONGEST * rate, 3),
    )
    for i, (peak, size) in enumerate(zip(peaks, found["prominences"], strict=True)):
        least = max(LEAST_SWING, math.degrees(LEAST_PIXELS / stretch.size[peak]))
        if axis == PITCH:
            lips = stretch.lips_apart[found["left_bases"][i] : found["right_bases"][i] + 1]
            least = max(least, JAW_PITCH * np.ptp(lips) / stretch.size[peak])
        first, last = math.floor(found["left_ips"][i]), math.ceil(found["right_ips"][i])
        # Half of the swing lies between these rows. The other axis must move less.
        if size >= least and np.ptp(path[first : last + 1, 1 - axis]) < size / 2:
            yield _Swing(peak, first, last, side)
