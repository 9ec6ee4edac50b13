"""When and where to search for new faces. A part that has not changed holds none.

A *full* search comes about twice a second. Between those, a cheaper *coarse* one, for larger faces,
runs while the picture moves away from the people who are already followed.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from tracker.detection.detector import Search
from tracker.detection.pyramid import as_grey, dark_gain
from tracker.face import Box
from tracker.geometry import middle, side
from tracker.picture import Picture, Rectangle

# The most seconds between coarse searches, full ones, and full ones of the whole picture.
COARSE_INTERVAL, FULL_INTERVAL, WHOLE_INTERVAL = 0.125, 0.44, 4.0
# A coarse search's smallest face is this many times as large.
COARSENESS = 1.4
# The picture is compared in square cells: CELLS across the smallest face, SAMPLES along each side.
CELLS, SAMPLES = 2, 4
# In grey levels, on average over a cell: any change, and one that may be a face coming in.
MIN_CHANGE, MIN_MOTION = 3.0, 12.0
# A window reaches this many of the smallest faces, and this share of its extent, past the change.
MARGIN_FACES, MARGIN_SHARE = 1.5, 0.15
# A followed person's head and body reach this many face sizes from the face's middle.
BODY_REACH = 1.2


class SearchPlanner:
    """Serves one scene, whose pictures have one size.

    Unless `windowed`, the detector cannot keep to a window, and gets every full search.
    """

    def __init__(self, size: tuple[int, int], min_face: float, windowed: bool) -> None:
        self._size, self._min_face, self._windowed = size, min_face, windowed
        self._columns, self._rows = (math.ceil(CELLS * length / min_face) for length in size)
        self._searched = np.zeros((SAMPLES * self._rows, SAMPLES * self._columns), np.uint8)
        """Samples of each part, as it was at its last full search."""
        self._previous = self._searched
        self._last_look = self._last_full = self._last_whole = -math.inf
        self._revisit: Sequence[Box] = ()

    def take(
        self, picture: Picture, followed: Sequence[Box], now: float, seconds_per_frame: float
    ) -> Search | None:
        """The search that cannot wait for the next frame, if any. It counts as made."""
        is_full = now + seconds_per_frame - self._last_full > FULL_INTERVAL
        if not is_full and now + seconds_per_frame / 2 - self._last_look < COARSE_INTERVAL:
            return None
        shape = self._searched.shape[::-1]
        samples = as_grey(cv2.resize(picture.pixels, shape, interpolation=cv2.INTER_NEAREST))
        previous, self._previous, self._last_look = self._previous, samples, now
        if is_full:
            self._last_full = now
            window, min_face = self._full_window(samples, now), self._min_face
        else:
            moving = self._changed(samples, previous, MIN_MOTION)
            for box in followed:
                moving[self._body(box)] = False
            window, min_face = self._around(self._bounds(moving)), COARSENESS * self._min_face
        return window and Search(min_face, window, quick=True)

    def note(self, search: Search, boxes: Sequence[Box]) -> None:
        """What a full search saw is searched next time too: it may be a face that had to wait."""
        if search.min_face == self._min_face:
            self._revisit = boxes

    def _full_window(self, samples: np.ndarray, now: float) -> Rectangle | None:
        window: Rectangle | None = (0, 0, *self._size)
        if self._windowed and now - self._last_whole <= WHOLE_INTERVAL:
            changed = self._changed(samples, self._searched, MIN_CHANGE)
            # The rest keeps its old samples, so that slow changes add up.
            x, y, width, height = SAMPLES * np.array(cv2.boundingRect(changed.view(np.uint8)))
            part = np.s_[y : y + height, x : x + width]
            self._searched[part] = samples[part]
            window = self._around([*self._revisit, *self._bounds(changed)])
        if window == (0, 0, *self._size):
            self._searched, self._last_whole = samples.copy(), now
        return window

    def _changed(self, samples: np.ndarray, earlier: np.ndarray, levels: float) -> np.ndarray:
        """Which cells differ by `levels`, or by less in a dark picture."""
        differences = cv2.absdiff(samples, earlier)
        cells = cv2.resize(differences, (self._columns, self._rows), interpolation=cv2.INTER_AREA)
        return cells > levels / dark_gain(samples)

    def _body(self, face: Box) -> tuple[slice, slice]:
        """The cells of a face's head, and all below it."""
        (x, y), reach = middle(face), BODY_REACH * side(face)
        scale = self._columns / self._size[0]
        left, right, top = (max(round(at * scale), 0) for at in (x - reach, x + reach, y - reach))
        return np.s_[top:, left:right]

    def _bounds(self, cells: np.ndarray) -> list[Box]:
        """The box around the true cells, if there are any."""
        x, y, columns, rows = cv2.boundingRect(cells.view(np.uint8))
        across, down = self._size[0] / self._columns, self._size[1] / self._rows
        box = Box(x * across, y * down, (x + columns) * across, (y + rows) * down)
        return [box] if columns else []

    def _around(self, boxes: list[Box]) -> Rectangle | None:
        if not boxes:
            return None
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        left, right = self._widened(min(lefts), max(rights), self._size[0])
        top, bottom = self._widened(min(tops), max(bottoms), self._size[1])
        return left, top, right, bottom

    def _widened(self, start: float, end: float, length: int) -> tuple[int, int]:
        """With room for the rest of a face that has changed only in part, and for its head."""
        margin = MARGIN_FACES * self._min_face + MARGIN_SHARE * (end - start)
        first = min(max(int(start - margin), 0), length - 1)  # a box may lie outside the picture
        return first, min(max(int(end + margin), first + 1), length)
