"""Plane transforms, as (2, 3) float32 matrices, and boxes."""

import math
from typing import Any

import numpy as np

from tracker.face import Box
from tracker.kernel import inner, kernel


@kernel
def transform(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Points (n, 2) moved by an affine `matrix`."""
    moved = np.empty((len(points), 2), np.float32)
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        moved[i, 0] = matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2]
        moved[i, 1] = matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2]
    return moved


@kernel
def inverse(matrix: np.ndarray) -> np.ndarray:
    scale = 1 / (matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0])
    back = np.empty((2, 3), np.float32)
    back[0, 0], back[0, 1] = matrix[1, 1] * scale, -matrix[0, 1] * scale
    back[1, 0], back[1, 1] = -matrix[1, 0] * scale, matrix[0, 0] * scale
    for row in range(2):
        back[row, 2] = -back[row, 0] * matrix[0, 2] - back[row, 1] * matrix[1, 2]
    return back


@kernel
def similarity(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The rotation, scale and shift that take `source` (n, 2) closest to `target`."""
    count = len(source)
    sx = sy = tx = ty = 0.0
    for i in range(count):
        sx, sy = sx + source[i, 0] / count, sy + source[i, 1] / count
        tx, ty = tx + target[i, 0] / count, ty + target[i, 1] / count
    dot = cross = 0.0
    spread = 1e-12
    for i in range(count):
        x, y, u, v = source[i, 0] - sx, source[i, 1] - sy, target[i, 0] - tx, target[i, 1] - ty
        dot, cross, spread = dot + x * u + y * v, cross + x * v - y * u, spread + x * x + y * y
    a, b = dot / spread, cross / spread
    matrix = np.empty((2, 3), np.float32)
    matrix[0, 0], matrix[0, 1], matrix[0, 2] = a, -b, tx - a * sx + b * sy
    matrix[1, 0], matrix[1, 1], matrix[1, 2] = b, a, ty - b * sx - a * sy
    return matrix


@kernel
def are_finite(points: np.ndarray) -> bool:
    """Of points (n, 2). Between frames NumPy's code is out of the cache, and many times slower."""
    total = 0.0
    for i in range(len(points)):
        total += points[i, 0] * points[i, 0] + points[i, 1] * points[i, 1]
    return math.isfinite(total)


def side(box: Box) -> float:
    """A box's longer side."""
    return max(box.right - box.left, box.bottom - box.top)


def middle(box: Box) -> tuple[float, float]:
    return (box.left + box.right) / 2, (box.top + box.bottom) / 2


def is_centred_in(region: Box | None, points: np.ndarray) -> bool:
    """Whether the middle of `points` lies in `region`. None stands for everywhere."""
    x, y = points.mean(axis=0)
    return region is None or (region.left <= x <= region.right and region.top <= y <= region.bottom)


@inner
def iou(first: Any, second: Any) -> float:
    """Intersection over union of two boxes, each left, top, right and bottom."""
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    if width <= 0 or height <= 0:
        return 0.0
    covered = (first[2] - first[0]) * (first[3] - first[1]) - width * height
    return width * height / (covered + (second[2] - second[0]) * (second[3] - second[1]))


def best_iou(box: Box, others: np.ndarray) -> float:
    """The greatest IoU of `box` with any of float32 `others` (n, 4)."""
    return _best_iou(np.array(box, np.float32), others) if len(others) else 0.0


@kernel
def _best_iou(box: np.ndarray, others: np.ndarray) -> float:
    best = 0.0
    for index in range(len(others)):
        best = max(best, iou(box, others[index]))
    return best
