"""Where to search for new faces: a part that has not changed since its last search holds none."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from tracker.detection.pyramid import as_grey, dark_gain
from tracker.face import Box
from tracker.picture import Picture, Rectangle
from tracker.tracking.thresholds import Motion, Seconds

# The picture is compared in square cells, with this many samples along a side...
SAMPLES = 4
# ...and this many cells across the smallest face.
CELLS = 2


class SearchArea:
    """Follows one scene, whose pictures have one size."""

    def __init__(self, size: tuple[int, int], min_face: float) -> None:
        self._size, self._min_face = size, min_face
        self._columns, self._rows = (math.ceil(CELLS * length / min_face) for length in size)
        self._searched = np.zeros((SAMPLES * self._rows, SAMPLES * self._columns), np.uint8)
        """Samples of each part, as it was when it was last searched."""
        self._last_whole = -math.inf

    def take(self, picture: Picture, boxes: Iterable[Box], now: float) -> Rectangle | None:
        """The window around `boxes` and all that has changed, if any. It counts as searched."""
        shape = self._searched.shape[::-1]
        samples = as_grey(cv2.resize(picture.pixels, shape, interpolation=cv2.INTER_NEAREST))
        if now - self._last_whole > Seconds.WHOLE_SEARCH:
            window = (0, 0, *self._size)
        elif parts := [*boxes, *self._take_change(samples)]:
            window = self._around(parts)
        else:
            return None
        if window == (0, 0, *self._size):
            self._searched, self._last_whole = samples, now
        return window

    def _take_change(self, samples: np.ndarray) -> list[Box]:
        """The bounds of the cells that have changed, if any. Slow changes add up."""
        differences = cv2.absdiff(samples, self._searched)
        cells = cv2.resize(differences, (self._columns, self._rows), interpolation=cv2.INTER_AREA)
        changed = cells > Motion.LEAST_CHANGE / dark_gain(samples)
        x, y, columns, rows = cv2.boundingRect(changed.view(np.uint8))
        if not columns:
            return []
        part = np.s_[SAMPLES * y : SAMPLES * (y + rows), SAMPLES * x : SAMPLES * (x + columns)]
        self._searched[part] = samples[part]
        across, down = self._size[0] / self._columns, self._size[1] / self._rows
        return [Box(x * across, y * down, (x + columns) * across, (y + rows) * down)]

    def _around(self, boxes: list[Box]) -> Rectangle:
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        left, right = self._widened(min(lefts), max(rights), self._size[0])
        top, bottom = self._widened(min(tops), max(bottoms), self._size[1])
        return left, top, right, bottom

    def _widened(self, start: float, end: float, length: int) -> tuple[int, int]:
        """With room for the rest of a face that has changed only in part, and for its head."""
        margin = Motion.MARGIN_FACES * self._min_face + Motion.MARGIN_SHARE * (end - start)
        first = min(max(int(start - margin), 0), length - 1)  # a box may lie outside the picture
        return first, min(max(int(end + margin), first + 1), length)
