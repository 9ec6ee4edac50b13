"""What the nets are shown: each eye, each half of the face, and the mouth.

The left eye and half are mirrored, so that one net serves both sides.
"""

import numpy as np

from tracker.kernel import inner, kernel, subkernel
from tracker.markup import MIRROR, OUTER_LIPS, POINTS

# Each side's numbers for the points, as if it were the right one.
SIDES = np.stack([np.arange(POINTS), MIRROR])
TILE = 4

EYE_SIZE = 40
# Pixels of an eye's crop between the two eyes, in a frontal face. An eye is then 25 px wide.
EYE_SPAN = 58.0

FACE_SIZE = 72
# In the face's crop: the eyes' row, the pixels between the eyes, and those from eyes to mouth.
EYE_ROW, FACE_SPAN, FACE_DROP = 21.0, 27.0, 26.0
# The columns of the face's crop that make its right half, with a strip of the other.
HALF_START, HALF_WIDTH = 10, 36

MOUTH_SIZE = 56
# Pixels of the mouth's crop between the two eyes. A mouth at rest is then 35 px wide.
MOUTH_SPAN = 44.0


@subkernel
def _axes(points: np.ndarray, pixel_aspect: float) -> tuple[complex, complex, complex]:
    """The eyes' middle, and the ways from eye to eye and from eyes to mouth, in square pixels."""
    right = _mean(points, (36, 39, 36, 39), pixel_aspect)
    left = _mean(points, (42, 45, 42, 45), pixel_aspect)
    middle = (right + left) / 2
    return middle, left - right, _mean(points, (33, 48, 51, 54), pixel_aspect) - middle + 1e-3j


@subkernel
def _mean(points: np.ndarray, indices: tuple[int, ...], pixel_aspect: float) -> complex:
    total = 0j
    for i in indices:
        total += complex(points[i, 0] * pixel_aspect, points[i, 1])
    return total / len(indices)


@subkernel
def _placement(
    origin: complex, across: complex, down: complex, x: float, y: float, pixel_aspect: float
) -> np.ndarray:
    """The placement whose pixels step `across` and `down`, with `origin` at its (x, y)."""
    corner = origin - x * across - y * down
    matrix = np.empty((2, 3), np.float32)
    for column, way in enumerate((across, down, corner)):
        matrix[0, column], matrix[1, column] = way.real / pixel_aspect, way.imag
    return matrix


@subkernel
def _upright_step(points: np.ndarray, pixel_aspect: float, span: float) -> complex:
    """One pixel along the rows of an upright crop that has `span` pixels between the eyes."""
    _, across, down = _axes(points, pixel_aspect)
    # The eye line shrinks to nothing in profile, so the way to the mouth counts too.
    level = across - 1j * down
    return level * (max(abs(across), 0.95 * abs(down)) / span / (abs(level) + 1e-6))


@kernel
def place_on_eye(points: np.ndarray, side: int, pixel_aspect: float) -> np.ndarray:
    """The placement of the right (0) or the left (1) eye's crop, at the scale of the face."""
    step = _upright_step(points, pixel_aspect, EYE_SPAN)
    outer, inner = SIDES[side, 36], SIDES[side, 39]
    origin, middle = _mean(points, (outer, inner, outer, inner), pixel_aspect), (EYE_SIZE - 1) / 2
    return _placement(origin, -step if side else step, 1j * step, middle, middle, pixel_aspect)


@kernel
def place_on_mouth(points: np.ndarray, pixel_aspect: float) -> np.ndarray:
    """The placement of the mouth's crop, at the scale of the face."""
    step, middle = _upright_step(points, pixel_aspect, MOUTH_SPAN), (MOUTH_SIZE - 1) / 2
    origin = _mean(points, OUTER_LIPS, pixel_aspect)
    return _placement(origin, step, 1j * step, middle, middle, pixel_aspect)


@kernel
def place_on_face(points: np.ndarray, pixel_aspect: float) -> np.ndarray:
    """The placement that puts eyes and mouth at fixed places, and so widens a turned face."""
    middle, across, down = _axes(points, pixel_aspect)
    across += max(0.5 - (1j * across / down).real, 0.0) * -1j * down  # but by no more than twice
    column = (FACE_SIZE - 1) / 2
    return _placement(middle, across / FACE_SPAN, down / FACE_DROP, column, EYE_ROW, pixel_aspect)


@inner
def tile(picture: np.ndarray, tiles: np.ndarray, plane: int, mirrored: bool) -> None:
    """Fill one plane of `tiles` (rows, columns, 16 * planes), with a channel per tile pixel."""
    last = picture.shape[1] - 1
    for y in range(len(picture)):
        line, row = picture[y], tiles[y // TILE]
        first = np.uint64((plane * TILE + y % TILE) * TILE)
        for column in range(len(row)):
            for x in range(TILE):
                at = last - column * TILE - x if mirrored else column * TILE + x
                row[column, first + np.uint64(x)] = line[np.uint64(at)]


@subkernel
def ramp(value: float, low: float, high: float) -> float:
    """0 up to `low`, rising to 1 at `high`."""
    return min(max((value - low) / (high - low), 0.0), 1.0)


@subkernel
def facing(points: np.ndarray, side: int) -> float:
    """1 for a side of the face that shows, falling to 0 as it turns 30 to 50 degrees away."""
    own, other = SIDES[side, 1], SIDES[side, 15]
    down_x, down_y = points[8, 0] - points[27, 0], points[8, 1] - points[27, 1]
    nose = (points[28, 0] - points[own, 0]) * down_y - (points[28, 1] - points[own, 1]) * down_x
    ear = (points[other, 0] - points[own, 0]) * down_y
    ear -= (points[other, 1] - points[own, 1]) * down_x
    return ramp(nose / ear, 0.05, 0.25) if ear else 1.0
