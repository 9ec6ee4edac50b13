"""Noticing a cross-fade: each picture is a mix of an earlier and a later one, as in no movement."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tracker.face import Box
from tracker.geometry import side
from tracker.kernel import inner, kernel, single
from tracker.tracking.thresholds import Count, Distance, Fade, Seconds

SIDE = 16
# How many thumbnails back the middle one of three is. The first is twice as far.
LAGS = np.array([2, 3, 4, 5, 7, 9, 12, 16, 21, 28, 37, 48, 63])
# The most thumbnails over which a fade must still be making progress.
RECENT = 6
KEPT = 2 * int(LAGS[-1]) + 1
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
    def _thumbnails(self) -> np.ndarray:
        return np.zeros((2, KEPT, SIDE * SIDE), np.int16)

    def is_fading(self, now: float) -> bool:
        return now - self._noticed < Seconds.FADING

    def is_surely_fading(self, now: float) -> bool:
        return now - self._noticed_surely < Seconds.FADING

    def expected_end(self) -> float:
        """When the last fade will be over, at the rate at which it was seen."""
        return self._noticed + 2 * self._third

    def surrounds(self, box: Box) -> bool:
        left, top, right, bottom = self._surroundings
        return (
            left < (box.left + box.right) / 2 < right and top < (box.top + box.bottom) / 2 < bottom
        )

    def observe(self, pixels: np.ndarray, box: Box, now: float, calm: bool = True) -> list[Span]:
        """Take in the next frame. The blur of a face that is not `calm` is no sign of a fade."""
        if now - self._times[(self._count - 1) % KEPT] < Seconds.THUMBNAIL:
            return []
        if not self.surrounds(box):
            x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
            reach = Distance.SURROUNDINGS * side(box)
            self._surroundings = (x - reach, y - reach, x + reach, y + reach)
        newest, self._count = self._count, self._count + 1
        self._times[newest % KEPT] = now
        boxes = (*box, *self._surroundings)
        if not _seek_fades(pixels, boxes, calm, self._thumbnails, newest, self._residuals):
            return []
        spans = [
            Span(self._times[max(newest - 2 * lag, 0) % KEPT], residual)
            for lag, residual in zip(LAGS.tolist(), self._residuals.tolist(), strict=True)
            if residual < _MOST_RESIDUAL
        ]
        # Even the shortest span holds about a third of the fade.
        self._noticed, self._third = now, now - spans[0].start
        if min(span.residual for span in spans) < Fade.RESIDUAL[0]:
            self._noticed_surely = now
        if now - self._reported < self._third / Count.FADE_CHECKS:
            return []
        self._reported = now
        return spans


@kernel
def _seek_fades(
    pixels: np.ndarray,
    boxes: tuple,
    calm: bool,
    thumbnails: np.ndarray,
    newest: int,
    residuals: np.ndarray,
) -> bool:
    """Put each box in its ring of `thumbnails`, and each lag's least residual in `residuals`."""
    for index in range(len(LAGS)):
        residuals[index] = 1
    found = False
    for n in range(2):
        ring, at = thumbnails[n], 4 * n
        _sample(pixels, boxes[at], boxes[at + 1], boxes[at + 2], boxes[at + 3], ring[newest % KEPT])
        for index, lag in enumerate(LAGS):
            if lag < newest and (calm or n > 0):
                residuals[index] = min(residuals[index], _residual(ring, newest, lag))
                found |= residuals[index] < _MOST_RESIDUAL
    return found


@inner
def _sample(
    pixels: np.ndarray, left: float, top: float, right: float, bottom: float, thumbnail: np.ndarray
) -> None:
    """Fill `thumbnail` with sums of 2 x 2 taps in a box, less their mean."""
    height, width, channels = pixels.shape
    across, down, total = (right - left) / (2 * SIDE), (bottom - top) / (2 * SIDE), 0
    for i in range(SIDE * SIDE):
        thumbnail[i] = 0
    for column in range(2 * SIDE):
        x = np.uint64(min(max(int(left + (column + 0.5) * across), 0), width - 1))
        for row in range(2 * SIDE):
            y = np.uint64(min(max(int(top + (row + 0.5) * down), 0), height - 1))
            value = pixels[y, x, np.uint64(channels // 3)]
            thumbnail[np.uint64(row // 2 * SIDE + column // 2)] += value
            total += value
    for i in range(SIDE * SIDE):
        thumbnail[i] -= total // (SIDE * SIDE)


@inner
def _residual(ring: np.ndarray, newest: int, lag: int) -> float:
    """How badly a fade that is still going on explains the last 2 * `lag` thumbnails; at most 1."""
    first, middle = ring[max(newest - 2 * lag, 0) % KEPT], ring[(newest - lag) % KEPT]
    recent, last = ring[(newest - min(max(lag // 4, 1), RECENT)) % KEPT], ring[newest % KEPT]
    firsts = lasts = both = moved = along = before = single(0)
    for i in range(SIDE * SIDE):
        a, b = single(first[i]), single(last[i])
        step, gone = single(middle[i]) - a, single(recent[i]) - a
        firsts, lasts, both = firsts + a * a, lasts + b * b, both + a * b
        moved, along = moved + step * step, along + step * (b - a)
        before += gone * gone
    apart = firsts + lasts - 2 * both + 1
    share, progress = along / apart, 1 - math.sqrt(before / apart)
    if not _LEAST_SHARE < share < 1 - _LEAST_SHARE or progress < _LEAST_PROGRESS:
        return 1.0
    correlation = both / math.sqrt(firsts * lasts + 1)
    return math.sqrt(max(moved / apart - share**2, 0)) + _PENALTY * max(correlation - _ALIKE, 0)
