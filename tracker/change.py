"""How much a face's pixels differ from the frame before, which shows a frozen picture."""

import math

import numpy as np

from tracker.kernel import inner, kernel
from tracker.picture import Picture

GRID = 24  # samples along each side of a face


class ChangeMeter:
    """Measures the faces of one video. It keeps samples, since callers may reuse their arrays."""

    def __init__(self) -> None:
        self._before: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self._now: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def next_frame(self) -> None:
        self._before, self._now = self._now, {}

    def measure(self, id: int, picture: Picture, points: np.ndarray) -> float:
        """The mean change in grey levels; NaN if the last frame did not have this id."""
        known = self._before.get(id)
        kept = self._now[id] = known or (np.zeros(4), np.zeros((GRID, GRID), np.uint8))
        change = _compare(picture.pixels, points, *kept)
        return change if known else math.nan


@kernel
def _compare(pixels: np.ndarray, points: np.ndarray, box: np.ndarray, samples: np.ndarray) -> float:
    """The change in `box` since `samples` were taken. Both then move to the bounds of `points`."""
    change = _sample(pixels, box, samples)
    for axis in range(2):
        box[axis] = box[2 + axis] = points[0, axis]
        for i in range(len(points)):
            box[axis] = min(box[axis], points[i, axis])
            box[2 + axis] = max(box[2 + axis], points[i, axis])
    _sample(pixels, box, samples)
    return change


@inner
def _sample(pixels: np.ndarray, box: np.ndarray, samples: np.ndarray) -> float:
    """Fill `samples` with luma or green, and give their mean distance from the old ones."""
    height, width, channels = pixels.shape
    left, top = max(box[0], 0.0), max(box[1], 0.0)
    across, down = (min(box[2], width) - left) / GRID, (min(box[3], height) - top) / GRID
    total = np.int64(0)
    for row in range(GRID):
        y = min(max(int(top + row * down), 0), height - 1)
        for column in range(GRID):
            value = pixels[y, min(max(int(left + column * across), 0), width - 1), channels // 3]
            total += abs(np.int64(value) - np.int64(samples[row, column]))
            samples[row, column] = value
    return total / GRID**2
