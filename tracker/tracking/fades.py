"""Noticing a cross-fade: unlike in a movement, a frame is a mix of an earlier and a later one."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tracker.face import Box
from tracker.geometry import middle, side
from tracker.kernel import inner, kernel
from tracker.tracking.thresholds import Count, Distance, Fade, Seconds

SIDE = 16
# How many thumbnails back the middle one of three is. The first is twice as far.
LAGS = np.array([2, 3, 4, 5, 7, 9, 12, 16, 21, 28, 37, 48, 63])
KEPT = 2 * int(LAGS[-1]) + 1
# The most thumbnails over which a fade must still be making progress.
RECENT = 6
# Kernels cannot read a class's attributes.
_ALIKE, _PENALTY, _LEAST_SHARE = Fade.CORRELATION, Fade.PENALTY, Fade.LEAST_SHARE
_LEAST_PROGRESS, _MOST_RESIDUAL = Fade.LEAST_PROGRESS, Fade.RESIDUAL[1]


class Span(NamedTuple):
    """The time from `start` until now, over which the picture seems to have faded."""

    start: float
    residual: float


class FadeDetector:
    """Watches the face's box, for a picture that moves as a whole, and a fixed box around it."""

    def __init__(self) -> None:
        self._noticed = self._noticed_surely = self._reported = self._third = -math.inf
        self._count, self._times = 0, [-math.inf] * KEPT
        self._surroundings = (0.0, 0.0, 0.0, 0.0)
        self._residuals = np.empty(len(LAGS), np.float32)

    @cached_property
    def _rings(self) -> np.ndarray:
        return np.zeros((2, KEPT, SIDE * SIDE), np.int16)

    def is_fading(self, now: float) -> bool:
        return now - self._noticed < Seconds.FADING

    def is_surely_fading(self, now: float) -> bool:
        return now - self._noticed_surely < Seconds.FADING

    def expected_end(self) -> float:
        """When the last fade will be over, at the rate at which it was seen."""
        return self._noticed + 2 * self._third

    def surrounds(self, box: Box) -> bool:
        (x, y), (left, top, right, bottom) = middle(box), self._surroundings
        return left < x < right and top < y < bottom

    def observe(self, pixels: np.ndarray, box: Box, now: float, calm: bool = True) -> list[Span]:
        """Take in the next frame. In a fade, give its spans whenever the face is due for a check.

        The growing blur of a face that is not `calm` is no sign of a fade.
        """
        newest = self._count
        if now - self._times[(newest - 1) % KEPT] < Seconds.THUMBNAIL:
            return []
        if not self.surrounds(box):
            (x, y), reach = middle(box), Distance.SURROUNDINGS * side(box)
            self._surroundings = (x - reach, y - reach, x + reach, y + reach)
        self._times[newest % KEPT], self._count = now, newest + 1
        if not _seek_fades(
            pixels, self._rings, newest, calm, self._residuals, *box, *self._surroundings
        ):
            return []
        spans = [
            Span(self._times[max(newest - 2 * lag, 0) % KEPT], residual)
            for lag, residual in zip(LAGS.tolist(), self._residuals.tolist(), strict=True)
            if residual < _MOST_RESIDUAL
        ]
        # Even the shortest span holds about a third of the fade.
        self._noticed, self._third = now, now - spans[0].start
        if self._residuals.min() < Fade.RESIDUAL[0]:
            self._noticed_surely = now
        if now - self._reported < self._third / Count.FADE_CHECKS:
            return []
        self._reported = now
        return spans


@kernel
def _seek_fades(
    pixels: np.ndarray,
    rings: np.ndarray,
    newest: int,
    calm: bool,
    residuals: np.ndarray,
    *edges: float,
) -> bool:
    """Put two boxes' thumbnails in their `rings`, and each lag's least residual in `residuals`."""
    face, surroundings, columns = rings[0], rings[1], np.empty(2 * SIDE, np.uint32)
    _sample(pixels, edges[:4], columns, face[newest % KEPT])
    _sample(pixels, edges[4:], columns, surroundings[newest % KEPT])
    found = False
    for index, lag in enumerate(LAGS):
        least = _residual(surroundings, newest, lag)
        residuals[index] = min(least, _residual(face, newest, lag)) if calm else least
        found |= residuals[index] < _MOST_RESIDUAL
    return found


@inner
def _sample(pixels: np.ndarray, box: tuple, columns: np.ndarray, thumbnail: np.ndarray) -> None:
    """Fill `thumbnail` with sums of 2 x 2 taps in a box, less their mean. `columns` is scratch."""
    (height, width, channels), (left, top, right, bottom) = pixels.shape, box
    across, down, total = (right - left) / (2 * SIDE), (bottom - top) / (2 * SIDE), 0
    for i in range(2 * SIDE):
        columns[i] = min(max(int(left + (i + 0.5) * across), 0), width - 1)
    channel = np.uint32(channels // 3)
    for row in range(SIDE):
        upper = pixels[min(max(int(top + (2 * row + 0.5) * down), 0), height - 1)]
        lower = pixels[min(max(int(top + (2 * row + 1.5) * down), 0), height - 1)]
        for column in range(SIDE):
            a, b = columns[2 * column], columns[2 * column + 1]
            value = upper[a, channel] + upper[b, channel] + lower[a, channel] + lower[b, channel]
            thumbnail[row * SIDE + column] = value
            total += int(value)
    mean = np.int16(total // (SIDE * SIDE))
    for i in range(SIDE * SIDE):
        thumbnail[i] -= mean


@inner
def _residual(ring: np.ndarray, newest: int, lag: int) -> float:
    """How badly a fade that is still going on explains the last 2 * `lag` thumbnails."""
    if lag >= newest:
        return math.inf
    first, last = ring[max(newest - 2 * lag, 0) % KEPT], ring[newest % KEPT]
    firsts, lasts, both = _dot(first, first), _dot(last, last), _dot(first, last)
    apart = firsts + lasts - 2 * both + 1
    between = ring[(newest - lag) % KEPT]
    share = (_dot(between, last) - _dot(between, first) - both + firsts) / apart
    if not _LEAST_SHARE < share < 1 - _LEAST_SHARE:
        return math.inf
    recent = ring[(newest - min(max(lag // 4, 1), RECENT)) % KEPT]
    if _distance(first, recent) > (1 - _LEAST_PROGRESS) ** 2 * apart:
        return math.inf
    unexplained = math.sqrt(max(_distance(first, between) / apart - share**2, 0))
    return unexplained + _PENALTY * max(both / math.sqrt(firsts * lasts + 1) - _ALIKE, 0)


@inner
def _distance(first: np.ndarray, second: np.ndarray) -> float:
    """Squared."""
    return _dot(first, first) + _dot(second, second) - 2 * _dot(first, second)


@inner
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = np.int32(0)
    for i in range(SIDE * SIDE):
        total = np.int32(total + np.int32(first[i]) * np.int32(second[i]))
    return float(total)
