"""Steady points without lag: Kalman filters whose gain opens when the face really moves.

The head's motion in the picture has one filter, and each part of the face has its own for its
shape, as have the irises and each shape of the expression. Each compares
its recent innovations with the noise, which is measured as the track goes.
"""

import math

import numpy as np

from tracker import markup
from tracker.details.reading import FIRST_SIDED, ROWS
from tracker.geometry import similarity, transform
from tracker.kernel import kernel, subkernel
from tracker.markup import POINTS

# The parts are runs of points: jaw, brows, nose, each eye, and mouth.
_FIRST = (markup.JAW, markup.RIGHT_BROW, markup.NOSE_BRIDGE, markup.RIGHT_EYE, markup.LEFT_EYE)
PART_EDGES = np.array([*(part[0] for part in _FIRST), markup.OUTER_LIPS[0], POINTS])
HEAD = len(PART_EDGES) - 1
# Points that neither talk nor blink: they carry the head's motion, and show the noise.
RIGID = np.array([*range(27, 37), 39, 42, 45, 0, 1, 15, 16, 19, 24])
QUIET = 13  # the first of them, on the nose and at the eyes
# How much noisier than the nose each part is, and the head as a whole.
NOISINESS = np.array([2.0, 1.5, 1.0, 1.0, 1.0, 2.4, 1.4])
# A reading's parts are runs of rows: the irises, then each of the others. Their deviations, in
# their own units, are these multiples of the points' noise.
READING_EDGES = np.array([0, *range(FIRST_SIDED, ROWS + 1)])
READING_NOISINESS = np.array([100.0, *[8.0] * (ROWS - FIRST_SIDED)])

# Noise, in shares of the face's size: its first guess, and the most that is believed.
FIRST_NOISE, MOST_NOISE = 1.5e-3, 8e-3
NOISE_SECONDS = 0.4
DRIFT_SECONDS = 0.06
# A still face is averaged over about this long.
STILL_SECONDS = 1.0
# Drift counts as motion above this many times the variance that noise alone gives it.
MOTION = 4.0

# The rows of a filter's arrays, and its scalars.
SHAPE, SHOWN, INNOVATION, SHAPE_DRIFT, HEAD_DRIFT = range(5)
NOISE, SEEN = HEAD + 1, HEAD + 2


class Smoother:
    """The filters of one track."""

    def __init__(self, points: np.ndarray, reading: np.ndarray | None = None) -> None:
        self._rows = np.zeros((5, POINTS, 2), np.float32)
        self._rows[[SHAPE, SHOWN]] = points
        self._scalars = np.array([*[1.0] * (HEAD + 1), FIRST_NOISE**2, 1.0])
        if reading is not None:
            self._reading, self._reading_drift = reading.copy(), np.zeros_like(reading)
            self._reading_variances = np.ones(len(READING_NOISINESS))

    def update(self, points: np.ndarray, confidence: np.ndarray, seconds: float) -> np.ndarray:
        return _filter(points, confidence, seconds, self._rows, self._scalars)

    def update_reading(self, reading: np.ndarray, seconds: float) -> np.ndarray:
        """The same for a track's details, after its points."""
        state = self._reading, self._reading_drift, self._reading_variances
        _filter_reading(reading, self._scalars[NOISE], seconds, *state)
        return self._reading.copy()

    @property
    def noise(self) -> float:
        """The deviation of an unsmoothed point, in shares of the face's size."""
        return math.sqrt(self._scalars[NOISE])


@kernel
def _filter(
    points: np.ndarray,
    confidence: np.ndarray,
    seconds: float,
    rows: np.ndarray,
    scalars: np.ndarray,
) -> np.ndarray:
    """Take in one frame's `points`, and give the smoothed ones. `scalars` starts with variances."""
    shape = transform(_head_motion(rows[SHAPE], points), rows[SHAPE])
    size, change = size_of(points), 0.0
    for i in RIGID[:QUIET]:
        for axis in range(2):
            change += (points[i, axis] - shape[i, axis] - rows[INNOVATION, i, axis]) ** 2
    scalars[SEEN] += 1
    rate = max(1 / scalars[SEEN], 1 - math.exp(-seconds / NOISE_SECONDS))
    heard = min(change / (2 * QUIET * size**2), 4 * scalars[NOISE], MOST_NOISE**2)
    scalars[NOISE] = max(scalars[NOISE] + rate * (heard - scalars[NOISE]), 1e-8)

    noise = scalars[NOISE] * size**2
    for part in range(HEAD):
        first, end = PART_EDGES[part], PART_EDGES[part + 1]
        # Doubtful points are noisier than the rest, so their moves count for less.
        sure = 0.0
        for i in range(first, end):
            sure += confidence[i] / (end - first)
        drift = rows[SHAPE_DRIFT, first:end]
        _follow(
            shape[first:end],
            points[first:end],
            drift,
            noise * NOISINESS[part] ** 2 / (0.25 + 0.75 * sure),
            seconds,
            scalars,
            part,
        )
    shown = transform(_head_motion(shape, rows[SHOWN]), shape)
    _follow(shown, shape, rows[HEAD_DRIFT], noise * NOISINESS[HEAD] ** 2, seconds, scalars, HEAD)
    for i in range(POINTS):
        for axis in range(2):
            rows[SHAPE, i, axis], rows[SHOWN, i, axis] = shape[i, axis], shown[i, axis]
            rows[INNOVATION, i, axis] = points[i, axis] - shape[i, axis]
    return shown


@kernel
def _filter_reading(
    reading: np.ndarray,
    noise: float,
    seconds: float,
    held: np.ndarray,
    drift: np.ndarray,
    variances: np.ndarray,
) -> None:
    for part in range(len(READING_NOISINESS)):
        rows = slice(READING_EDGES[part], READING_EDGES[part + 1])
        variance = noise * READING_NOISINESS[part] ** 2
        _follow(held[rows], reading[rows], drift[rows], variance, seconds, variances, part)


@subkernel
def _follow(
    held: np.ndarray,
    measured: np.ndarray,
    drift: np.ndarray,
    noise: float,
    seconds: float,
    variances: np.ndarray,
    part: int,
) -> None:
    """One Kalman step of `held` towards `measured`. Variances are in units of the noise's."""
    rate, drifted = 1 - math.exp(-seconds / DRIFT_SECONDS), 0.0
    for i in range(len(held)):
        for axis in range(2):
            drift[i, axis] += rate * (measured[i, axis] - held[i, axis] - drift[i, axis])
            drifted += drift[i, axis] ** 2 / len(held)
    expected = noise * rate / (2 - rate)
    motion = max(drifted / expected / MOTION - 1, 0.0)
    variance = variances[part] + (seconds / STILL_SECONDS) ** 2 + motion**2
    gain = variances[part] = variance / (variance + 1)
    for i in range(len(held)):
        for axis in range(2):
            held[i, axis] += gain * (measured[i, axis] - held[i, axis])


@subkernel
def _head_motion(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    ends = np.empty((2, len(RIGID), 2), np.float32)
    for i in range(len(RIGID)):
        for axis in range(2):
            ends[0, i, axis], ends[1, i, axis] = source[RIGID[i], axis], target[RIGID[i], axis]
    return similarity(ends[0], ends[1])


@kernel
def size_of(points: np.ndarray) -> float:
    """From the top of the nose to the chin, which holds up at any yaw and roll."""
    return math.sqrt((points[8, 0] - points[27, 0]) ** 2 + (points[8, 1] - points[27, 1]) ** 2) + 1
