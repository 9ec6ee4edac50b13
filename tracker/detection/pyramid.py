"""The grey pictures that the detector's net reads, and their pieces."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from tracker.detection.layout import BORDER, MULTIPLE, SIZES, TILE

LARGEST = SIZES[-1][1]
# A face may be this many times the picture's shorter side.
OVERFLOW = 2.0
# The longest side that the net reads at once, which bounds its memory.
LONGEST = 2048
_TO_GREY = {3: cv2.COLOR_BGR2GRAY, 4: cv2.COLOR_BGRA2GRAY}


def levels(pixels: np.ndarray, across: float, down: float, step: int) -> Iterator[np.ndarray]:
    """`pixels` in grey, scaled by these factors; then in steps, until no face is too large."""
    grey = _brightened(_scaled(pixels, across, down))
    yield grey
    while OVERFLOW * min(grey.shape) > LARGEST:
        yield (grey := _scaled(grey, 1 / step, 1 / step))


def as_grey(pixels: np.ndarray) -> np.ndarray:
    if pixels.ndim == 3 and pixels.shape[2] > 1:
        return cv2.cvtColor(pixels, _TO_GREY[pixels.shape[2]])
    return pixels


def _scaled(pixels: np.ndarray, across: float, down: float) -> np.ndarray:
    height, width = pixels.shape[:2]
    size = (_snapped(width * across), _snapped(height * down))
    pixels = as_grey(pixels)
    # Interpolation skips pixels below this scale, while halving averages them all, and quickly.
    while size[0] < 0.36 * pixels.shape[1] and size[1] < 0.36 * pixels.shape[0]:
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, size)


def _snapped(length: float) -> int:
    """A side in whole pixels. A little over a multiple, it would cost a whole row of padding."""
    over = length % MULTIPLE
    return max(round(length - over if over < min(0.06 * length, 24) else length), 1)


def dark_gain(grey: np.ndarray) -> float:
    """By how much to brighten: a picture that is dark all over would use few of the net's bits."""
    return max(160 / max(int(grey[::4, ::4].max()), 16), 1)


def _brightened(grey: np.ndarray) -> np.ndarray:
    gain = dark_gain(grey)
    return cv2.convertScaleAbs(grey, alpha=gain) if gain > 1 else grey


def spans(length: int) -> list[slice]:
    """The fewest equal parts of a side, each `LONGEST` at most, that leave no face divided."""
    count = max(math.ceil((length - LARGEST) / (LONGEST - LARGEST)), 1)
    step = (length - LARGEST) / count
    return [slice(round(n * step), round((n + 1) * step) + LARGEST) for n in range(count)]


def tiled(grey: np.ndarray) -> np.ndarray:
    """The net's input (rows, columns, 16): `grey` in a border, with a channel per tile pixel."""
    (height, width), margin = grey.shape, TILE // 2
    below, beside = -height % MULTIPLE + margin, -width % MULTIPLE + margin
    padded = cv2.copyMakeBorder(
        grey, margin, below, margin, beside, cv2.BORDER_CONSTANT, value=(BORDER,)
    )
    # A tile's row of four pixels moves as one number.
    rows = padded.view(np.uint32).reshape(len(padded) // TILE, TILE, -1)
    return np.stack([rows[:, row] for row in range(TILE)], axis=2).view(np.uint8)
