"""Fitting a deformable 3D face to 68 rays, by weighted Gauss-Newton.

The face is seen in weak perspective by a camera turned to look straight at it, and that turn is
added afterwards. So the angles hold in a corner of the picture, and hardly depend on a guessed
focal length.
"""

import math
from typing import NamedTuple

import numpy as np

from tracker.kernel import kernel, single, subkernel
from tracker.markup import POINTS

STEPS = 3
RIGID = 6  # three angles, the scale and the shift come before the shape's coefficients


class HeadFit(NamedTuple):
    rotation: np.ndarray
    translation: np.ndarray
    coefficients: np.ndarray
    points_3d: np.ndarray


@kernel
def fit_head(
    points: np.ndarray,
    confidence: np.ndarray,
    intrinsics: tuple[float, float, float, float],
    modes: np.ndarray,
    noise: np.ndarray,
) -> HeadFit:
    """The rotation (3, 3), the translation (3,) and the shape's coefficients (k,).

    `modes` (1 + k, 3, 68) holds the mean face in mm and its k deviations. `noise` (68,) says in mm
    how far each point strays from that model.
    """
    seen, to_ray = _look_at(points, intrinsics)
    count = RIGID + len(modes) - 1
    weights = np.empty(POINTS, np.float32)
    # In profile every confidence is low, since the eyes are close, so only their ratios count.
    trust, most = np.empty(POINTS), 1e-3
    for i in range(POINTS):
        most = max(most, confidence[i])
    for i in range(POINTS):
        trust[i] = math.sqrt(confidence[i] / most + 1e-4)
        weights[i] = trust[i] / noise[i]
    rotation, scale = _first_guess(seen, weights, modes[0])
    coefficients, shift = np.zeros(len(modes) - 1), np.zeros(2)
    shape = np.empty((3, POINTS), np.float32)
    rows = np.empty((count + 1, 2 * POINTS), np.float32)
    for _ in range(STEPS):
        for axis in range(3):
            for i in range(POINTS):
                shape[axis, i] = modes[0, axis, i]
            for k in range(len(coefficients)):
                amount = single(coefficients[k])
                for i in range(POINTS):
                    shape[axis, i] += amount * modes[1 + k, axis, i]
        for i in range(17):
            weights[i] = trust[i] / (noise[i] + slid(rotation[2, 0], i))
        for i in range(POINTS):
            x = _row_times(rotation, 0, shape, i)
            y = _row_times(rotation, 1, shape, i)
            z = _row_times(rotation, 2, shape, i)
            w, j = weights[i], POINTS + i
            rows[0, i], rows[1, i], rows[2, i], rows[3, i] = 0, w * z, -w * y, w * x
            rows[0, j], rows[1, j], rows[2, j], rows[3, j] = -w * z, 0, w * x, w * y
            rows[4, i], rows[5, i], rows[4, j], rows[5, j] = w, 0, 0, w
            rows[count, i] = w * ((seen[0, i] - shift[0]) / scale - x)
            rows[count, j] = w * ((seen[1, i] - shift[1]) / scale - y)
        for k in range(len(coefficients)):
            for axis in range(2):
                row, mode = rows[RIGID + k, axis * POINTS :], modes[1 + k]
                for i in range(POINTS):
                    row[i] = weights[i] * _row_times(rotation, axis, mode, i)
        step = _least_squares(rows, coefficients)
        rotation = _product(_turn(step[0], step[1], step[2]), rotation)
        shift[0], shift[1] = shift[0] + step[4] * scale, shift[1] + step[5] * scale
        scale *= math.exp(min(max(step[3], -1.0), 1.0))
        for k in range(len(coefficients)):
            coefficients[k] += step[RIGID + k]
    translation = np.empty(3)
    for axis in range(3):
        ray = to_ray[axis, 0] * shift[0] + to_ray[axis, 1] * shift[1] + to_ray[axis, 2]
        translation[axis] = ray / scale
    rotation = _product(to_ray, rotation)
    fx, fy, cx, cy = intrinsics
    points_3d = np.empty((POINTS, 3), np.float32)
    for i in range(POINTS):
        depth = translation[2] + _row_times(rotation, 2, shape, i)
        points_3d[i, 0] = (points[i, 0] - cx) / fx * depth
        points_3d[i, 1] = (points[i, 1] - cy) / fy * depth
        points_3d[i, 2] = depth
    return HeadFit(rotation, translation, coefficients, points_3d)


@subkernel
def slid(turn: float, point: int) -> float:
    """How far off, in mm, a jaw point may be once the sine of the head's turn is `turn`.

    The jaw's far side is labelled on the cheek's outline, which slides over the face.
    """
    return 60 * max(0.0, turn * (point - 8) / 8) ** 2 if point < 17 else 0.0


@subkernel
def _look_at(points: np.ndarray, intrinsics: tuple) -> tuple[np.ndarray, np.ndarray]:
    """The points (2, 68) in a camera that looks at their middle, and that camera's rotation."""
    fx, fy, cx, cy = intrinsics
    x = y = 0.0
    for i in range(POINTS):
        x, y = x + (points[i, 0] - cx) / fx / POINTS, y + (points[i, 1] - cy) / fy / POINTS
    off_axis = math.sqrt(x * x + y * y) + 1e-12
    share = math.atan(off_axis) / off_axis
    to_ray = _turn(-y * share, x * share, 0.0)
    seen = np.empty((2, POINTS), np.float32)
    for i in range(POINTS):
        x, y = (points[i, 0] - cx) / fx, (points[i, 1] - cy) / fy
        depth = to_ray[0, 2] * x + to_ray[1, 2] * y + to_ray[2, 2]
        seen[0, i] = (to_ray[0, 0] * x + to_ray[1, 0] * y + to_ray[2, 0]) / depth
        seen[1, i] = (to_ray[0, 1] * x + to_ray[1, 1] * y + to_ray[2, 1]) / depth
    return seen, to_ray


@subkernel
def _first_guess(
    seen: np.ndarray, weights: np.ndarray, shape: np.ndarray
) -> tuple[np.ndarray, float]:
    """The rotation and scale nearest to the best affine camera for the mean face."""
    rows, camera = np.empty((5, POINTS), np.float32), np.empty((3, 3))
    lengths = np.empty(2)
    for axis in range(2):
        for i in range(POINTS):
            for j in range(3):
                rows[j, i] = weights[i] * shape[j, i]
            rows[3, i], rows[4, i] = weights[i], weights[i] * seen[axis, i]
        found = _least_squares(rows, np.zeros(0))
        lengths[axis] = math.sqrt(found[0] ** 2 + found[1] ** 2 + found[2] ** 2) + 1e-12
        for j in range(3):
            camera[axis, j] = found[j] / lengths[axis]
    # The sum and the difference of two unit rows are at right angles.
    dot = camera[0, 0] * camera[1, 0] + camera[0, 1] * camera[1, 1] + camera[0, 2] * camera[1, 2]
    for j in range(3):
        both = (camera[0, j] + camera[1, j]) / (2 * math.sqrt(abs(1 + dot)) + 1e-12)
        apart = (camera[0, j] - camera[1, j]) / (2 * math.sqrt(abs(1 - dot)) + 1e-12)
        camera[0, j], camera[1, j] = both + apart, both - apart
    for j in range(3):
        a, b = (j + 1) % 3, (j + 2) % 3
        camera[2, j] = camera[0, a] * camera[1, b] - camera[0, b] * camera[1, a]
    return camera, (lengths[0] + lengths[1]) / 2


@subkernel
def _least_squares(rows: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """The mix of the other `rows` nearest to the last one, by Cholesky.

    The last unknowns are steps for `coefficients`, which have a unit Gaussian prior.
    """
    count = len(rows) - 1
    free = count - len(coefficients)
    lower = np.empty((count + 1, count))
    for a in range(count + 1):
        for b in range(min(a + 1, count)):
            dot = single(0)
            for i in range(rows.shape[1]):
                dot += rows[a, i] * rows[b, i]
            total = np.float64(dot)
            if b >= free:
                total += 1.0 if a == b else -coefficients[b - free] if a == count else 0.0
            for k in range(b):
                total -= lower[a, k] * lower[b, k]
            lower[a, b] = 1 / math.sqrt(max(total, 1e-12)) if a == b else total * lower[b, b]
    solution = lower[count]
    for a in range(count - 1, -1, -1):
        for b in range(a + 1, count):
            solution[a] -= lower[b, a] * solution[b]
        solution[a] *= lower[a, a]
    return solution


@subkernel
def _row_times(matrix: np.ndarray, row: int, shape: np.ndarray, i: int) -> float:
    a, b, c = single(matrix[row, 0]), single(matrix[row, 1]), single(matrix[row, 2])
    return a * shape[0, i] + b * shape[1, i] + c * shape[2, i]


@subkernel
def _turn(x: float, y: float, z: float) -> np.ndarray:
    """The rotation matrix of a rotation vector (Rodrigues)."""
    angle = math.sqrt(x * x + y * y + z * z) + 1e-12
    cos, sin, fold = math.cos(angle), math.sin(angle) / angle, (1 - math.cos(angle)) / angle**2
    m = np.empty((3, 3))
    m[0, 0], m[0, 1], m[0, 2] = fold * x * x + cos, fold * x * y - sin * z, fold * x * z + sin * y
    m[1, 0], m[1, 1], m[1, 2] = fold * x * y + sin * z, fold * y * y + cos, fold * y * z - sin * x
    m[2, 0], m[2, 1], m[2, 2] = fold * x * z - sin * y, fold * y * z + sin * x, fold * z * z + cos
    return m


@subkernel
def _product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    product = np.empty((3, 3))
    for i in range(3):
        for j in range(3):
            product[i, j] = a[i, 0] * b[0, j] + a[i, 1] * b[1, j] + a[i, 2] * b[2, j]
    return product
