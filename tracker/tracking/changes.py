"""Noticing a sudden change, of the scene or of a face, from a few hundred pixels of each frame."""

import math

import numpy as np

from tracker.kernel import kernel, single

SIDE = 17


class ChangeDetector:
    """A change is a correlation with the last frame under `unlike`, and `drop` under the usual."""

    def __init__(self, unlike: float, drop: float) -> None:
        self._unlike, self._drop = unlike, drop
        self._thumbnail = np.zeros(SIDE * SIDE, np.float32)
        self._usual = math.nan
        self.correlation = 1.0
        """That of the last two frames."""

    def changed(
        self, pixels: np.ndarray, left: float, top: float, right: float, bottom: float
    ) -> bool:
        """Whether this part of the frame is unlike the part that was given last."""
        correlation = _correlate(pixels, left, top, right, bottom, self._thumbnail)
        self.correlation = correlation
        if math.isnan(self._usual):
            self._usual = 1.0
            return False
        changed = correlation < min(self._unlike, self._usual - self._drop)
        self._usual += 0.3 * (correlation - self._usual)
        return changed


@kernel
def _correlate(
    pixels: np.ndarray, left: float, top: float, right: float, bottom: float, thumbnail: np.ndarray
) -> float:
    """The correlation of a box with `thumbnail`, which it then replaces. Flat boxes agree."""
    height, width, channels = pixels.shape
    old = new = old_squares = new_squares = products = 0.0
    for row in range(SIDE):
        line = pixels[min(max(int(top + (row + 0.5) * (bottom - top) / SIDE), 0), height - 1)]
        for column in range(SIDE):
            x = min(max(int(left + (column + 0.5) * (right - left) / SIDE), 0), width - 1)
            a, b = thumbnail[row * SIDE + column], single(line[x, channels // 3])
            thumbnail[row * SIDE + column] = b
            old, new, products = old + a, new + b, products + a * b
            old_squares, new_squares = old_squares + a * a, new_squares + b * b
    count = SIDE * SIDE
    floor = 25.0 * count
    spreads = (old_squares - old * old / count + floor) * (new_squares - new * new / count + floor)
    return (products - old * new / count + floor) / math.sqrt(spreads)
