"""Local Gabor Binary Patterns (Zhang et al., 2005) of a crop, as maps of patch histograms."""

import math

import cv2
import numpy as np

from tracker.kernel import kernel
from tracker.landmarks import crop

STRIDE = 3
"""Crop units between neighbouring patches."""
PATCHES = crop.SIZE // STRIDE
# The deviation of a patch's Gaussian window at each level, in strides.
WINDOWS = (0.6, 1.7)
BINS = 59

_TURNS = np.array([(code ^ (code >> 1 | (code & 1) << 7)).bit_count() for code in range(256)])
# Each of the 58 uniform patterns has a bin, and all others share the last.
UNIFORM = np.where(_TURNS <= 2, np.cumsum(_TURNS <= 2) - 1, BINS - 1)


class Patterns:
    """`filters` (n, 2) holds wavelengths and angles. The picture itself is one more layer.

    `table` (n + 1, 59, length) projects a patch's histograms to a shorter vector.
    """

    def __init__(self, filters: np.ndarray, table: np.ndarray) -> None:
        self._kernels = [_gabor(*row) for row in filters.tolist()]
        self._table = table
        self._crop = np.empty((crop.SIZE, crop.SIZE), np.float32)
        self._magnitudes = np.empty((len(filters), crop.SIZE, crop.SIZE), np.float32)
        places = np.arange(PATCHES)
        windows = np.exp(
            -0.5 * ((places[:, None] - places) / np.array(WINDOWS)[:, None, None]) ** 2
        )
        self._windows = (windows / windows.sum(axis=2, keepdims=True)).astype(np.float32)

    def maps(self, pixels: np.ndarray, placement: np.ndarray) -> np.ndarray:
        """(levels, 32, 32, length): every patch's projected histograms."""
        crop.cut(pixels, placement, self._crop)
        crop.normalise(self._crop)
        for kernels, magnitude in zip(self._kernels, self._magnitudes, strict=True):
            even, odd = (cv2.filter2D(self._crop, -1, each) for each in kernels)
            # Not `cv2.magnitude`: its rounding depends on the address of its output.
            np.sqrt(even * even + odd * odd, out=magnitude)
        # Where a filter finds nothing its patterns are noise, so each counts by its local strength.
        energy = self._magnitudes.mean(axis=0) if self._kernels else np.ones_like(self._crop)
        contrast = cv2.blur(energy, (11, 11)) + 0.03
        layers = np.concatenate([self._magnitudes, self._crop[None]])
        weights = np.concatenate([self._magnitudes, 2 * energy[None]]) / contrast
        return _pooled(_histograms(layers, weights, self._table), self._windows)


def _gabor(wavelength: float, angle: float) -> tuple[np.ndarray, np.ndarray]:
    """The even and the odd kernel. Neither responds to plain brightness."""
    deviation = 0.3 * wavelength
    reach = math.ceil(2 * deviation)
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    envelope = np.exp(-(x**2 + y**2) / (2 * deviation**2))
    wave = np.exp(2j * math.pi * (x * math.cos(angle) + y * math.sin(angle)) / wavelength)
    both = envelope * (wave - np.average(wave, weights=envelope))
    both /= np.abs(both.imag).sum()
    return both.real.astype(np.float32), both.imag.astype(np.float32)


@kernel
def _histograms(layers: np.ndarray, weights: np.ndarray, table: np.ndarray) -> np.ndarray:
    """The projected histograms of each 3 x 3 cell. Projection is linear, so it is a sum of rows."""
    cells = np.zeros((PATCHES, PATCHES, table.shape[2]), np.float32)
    codes = np.empty(crop.SIZE - 2, np.uint8)
    for number in range(len(layers)):
        for y in range(1, crop.SIZE - 1):
            up, row, down = layers[number, y - 1], layers[number, y], layers[number, y + 1]
            for x in range(crop.SIZE - 2):
                c = row[x + 1]
                upper = (
                    (up[x] > c) + 2 * (up[x + 1] > c) + 4 * (up[x + 2] > c) + 8 * (row[x + 2] > c)
                )
                lower = (
                    (down[x + 2] > c) + 2 * (down[x + 1] > c) + 4 * (down[x] > c) + 8 * (row[x] > c)
                )
                codes[x] = upper + 16 * lower
            for x in range(crop.SIZE - 2):
                cell, entry = (
                    cells[y // STRIDE, (x + 1) // STRIDE],
                    table[number, UNIFORM[codes[x]]],
                )
                weight = weights[number, y, x + 1]
                for k in range(len(cell)):
                    cell[k] += weight * entry[k]
    return cells


def _pooled(cells: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """Cells summed under each level's window, in products too small to wake BLAS's threads."""
    down = (windows[:, None] @ cells.swapaxes(0, 1)).swapaxes(1, 2)
    return windows[:, None] @ down
