"""Fitting a 3D morphable face to 68 points: weighted Gauss-Newton, with a Gaussian prior on shape.

The face is seen in weak perspective by a camera turned to look straight at it, and that turn is
added afterwards. So the angles hold in a corner of the picture, and hardly depend on a guessed
focal length.
"""

import math
from typing import NamedTuple

import numpy as np

from tracker.kernel import inner, kernel, single, subkernel
from tracker.markup import CHIN, JAW, POINTS
from tracker.pose.algebra import least_squares, matmul, rodrigues, rotated

ITERATIONS = 3
# The unknowns: a rotation vector, the scale's logarithm, the shift, then the shape's coefficients.
TURN_X, TURN_Y, TURN_Z, LOG_SCALE, SHIFT_X, SHIFT_Y, SHAPE = range(7)
# In profile, how far in mm the outline's top point may be from where the model has it.
OUTLINE_NOISE = 25

Intrinsics = tuple[float, float, float, float]


class HeadFit(NamedTuple):
    """A fitted head, in mm in the camera's axes."""

    rotation: np.ndarray
    """(3, 3)."""
    translation: np.ndarray
    """(3,)."""
    coefficients: np.ndarray
    """(k,): the shape, in standard deviations of the model's components."""
    points_3d: np.ndarray
    """float32 (68, 3): each given point, on its ray at the fitted face's depth."""


@kernel
def fit_head(
    points: np.ndarray,
    confidence: np.ndarray,
    intrinsics: Intrinsics,
    basis: np.ndarray,
    noise: np.ndarray,
    outline: np.ndarray,
) -> HeadFit:
    """Fit a head to `points` (68, 2) in pixels, weighted by `confidence` (68,); both float32.

    The last three are a `HeadModel`'s fields: a named tuple is slow to pass.
    """
    seen, to_camera = _look_at(points, intrinsics)
    trust = _trust(confidence)
    weights = np.empty(POINTS, np.float32)
    _weigh(trust, noise, 0.0, weights)
    rotation, scale = _affine_pose(seen, weights, basis[0])
    shift, coefficients = np.zeros(2), np.zeros(len(basis) - 1)

    shape = np.empty((3, POINTS), np.float32)
    system = np.empty((SHAPE + len(coefficients) + 1, 2 * POINTS), np.float32)
    jacobian, residuals = system[:-1], system[-1]
    for _ in range(ITERATIONS):
        sin_yaw = -rotation[2, 0]  # about the head's own upright, whatever its roll
        _deform(basis, outline, coefficients, sin_yaw, shape)
        _weigh(trust, noise, sin_yaw, weights)
        _fill_jacobian(rotation, shape, basis, weights, jacobian)
        for axis in range(2):
            offset, zoom = single(shift[axis]), single(1 / scale)
            for i in range(POINTS):
                miss = (seen[axis, i] - offset) * zoom - rotated(rotation, axis, shape, i)
                residuals[axis * POINTS + i] = weights[i] * miss
        step = least_squares(system, coefficients)
        rotation = matmul(rodrigues(step[TURN_X], step[TURN_Y], step[TURN_Z]), rotation)
        shift[0] += step[SHIFT_X] * scale
        shift[1] += step[SHIFT_Y] * scale
        scale *= math.exp(min(max(step[LOG_SCALE], -1.0), 1.0))
        for k in range(len(coefficients)):
            coefficients[k] += step[SHAPE + k]

    translation = np.empty(3)
    for axis in range(3):
        ray = to_camera[axis, 0] * shift[0] + to_camera[axis, 1] * shift[1] + to_camera[axis, 2]
        translation[axis] = ray / scale
    rotation = matmul(to_camera, rotation)
    points_3d = _back_project(points, intrinsics, rotation, translation, shape)
    return HeadFit(rotation, translation, coefficients, points_3d)


@subkernel
def _look_at(points: np.ndarray, intrinsics: Intrinsics) -> tuple[np.ndarray, np.ndarray]:
    """The points (2, 68) in a camera that looks at their middle, and that camera's rotation."""
    fx, fy, cx, cy = intrinsics
    x = y = 0.0
    for i in range(POINTS):
        x, y = x + (points[i, 0] - cx) / fx / POINTS, y + (points[i, 1] - cy) / fy / POINTS
    off_axis = math.sqrt(x * x + y * y) + 1e-12
    share = math.atan(off_axis) / off_axis
    to_camera = rodrigues(-y * share, x * share, 0.0)
    seen = np.empty((2, POINTS), np.float32)
    for i in range(POINTS):
        x, y = (points[i, 0] - cx) / fx, (points[i, 1] - cy) / fy
        depth = to_camera[0, 2] * x + to_camera[1, 2] * y + to_camera[2, 2]
        seen[0, i] = (to_camera[0, 0] * x + to_camera[1, 0] * y + to_camera[2, 0]) / depth
        seen[1, i] = (to_camera[0, 1] * x + to_camera[1, 1] * y + to_camera[2, 1]) / depth
    return seen, to_camera


@subkernel
def _trust(confidence: np.ndarray) -> np.ndarray:
    """(68,) from 0 to 1. Only the confidences' ratios count: a hard face has them all low."""
    trust, most = np.empty(POINTS, np.float32), 1e-3
    for i in range(POINTS):
        most = max(most, confidence[i])
    for i in range(POINTS):
        trust[i] = math.sqrt(confidence[i] / most + 1e-4)
    return trust


@inner
def _weigh(trust: np.ndarray, noise: np.ndarray, sin_yaw: float, weights: np.ndarray) -> None:
    """Fill `weights` (68,), in 1/mm. The jaw's far side counts less as the head turns."""
    for i in range(POINTS):
        weights[i] = trust[i] / noise[i]
    for i in range(len(JAW)):
        turned_away = max(0.0, sin_yaw * (CHIN - i) / CHIN)
        weights[i] = trust[i] / (noise[i] + OUTLINE_NOISE * turned_away**2)


@subkernel
def _affine_pose(
    seen: np.ndarray, weights: np.ndarray, shape: np.ndarray
) -> tuple[np.ndarray, float]:
    """The rotation and scale nearest to the best affine camera from `shape` (3, 68) to `seen`."""
    system, camera = np.empty((5, POINTS), np.float32), np.empty((3, 3))
    lengths = np.empty(2)
    for axis in range(2):
        for i in range(POINTS):
            for j in range(3):
                system[j, i] = weights[i] * shape[j, i]
            system[3, i], system[4, i] = weights[i], weights[i] * seen[axis, i]
        row = least_squares(system, np.zeros(0))
        lengths[axis] = math.sqrt(row[0] ** 2 + row[1] ** 2 + row[2] ** 2) + 1e-12
        for j in range(3):
            camera[axis, j] = row[j] / lengths[axis]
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


@inner
def _deform(
    basis: np.ndarray,
    outline: np.ndarray,
    coefficients: np.ndarray,
    sin_yaw: float,
    shape: np.ndarray,
) -> None:
    """Fill `shape` (3, 68), with the jaw's far side on the outline (landmark marching)."""
    place = (sin_yaw + 1) / 2 * (len(outline) - 1)
    view = min(max(int(place), 0), len(outline) - 2)
    share = single(place - view)
    for axis in range(3):
        for i in range(POINTS):
            shape[axis, i] = basis[0, axis, i]
        for k in range(len(coefficients)):
            amount = single(coefficients[k])
            for i in range(POINTS):
                shape[axis, i] += amount * basis[1 + k, axis, i]
        for i in range(len(JAW)):
            before, after = outline[view, axis, i], outline[view + 1, axis, i]
            shape[axis, i] += before + share * (after - before)


@inner
def _fill_jacobian(
    rotation: np.ndarray,
    shape: np.ndarray,
    basis: np.ndarray,
    weights: np.ndarray,
    jacobian: np.ndarray,
) -> None:
    """Fill `jacobian` (unknowns, 136): weighted derivatives of the points' 68 x, then 68 y."""
    by_x, by_y = jacobian[:, :POINTS], jacobian[:, POINTS:]
    for i in range(POINTS):
        w = weights[i]
        x = w * rotated(rotation, 0, shape, i)
        y = w * rotated(rotation, 1, shape, i)
        z = w * rotated(rotation, 2, shape, i)
        by_x[TURN_X, i], by_y[TURN_X, i] = 0, -z
        by_x[TURN_Y, i], by_y[TURN_Y, i] = z, 0
        by_x[TURN_Z, i], by_y[TURN_Z, i] = -y, x
        by_x[LOG_SCALE, i], by_y[LOG_SCALE, i] = x, y
        by_x[SHIFT_X, i], by_y[SHIFT_X, i] = w, 0
        by_x[SHIFT_Y, i], by_y[SHIFT_Y, i] = 0, w
    for k in range(len(basis) - 1):
        for axis in range(2):
            row, component = jacobian[SHAPE + k, axis * POINTS :], basis[1 + k]
            for i in range(POINTS):
                row[i] = weights[i] * rotated(rotation, axis, component, i)


@subkernel
def _back_project(
    points: np.ndarray,
    intrinsics: Intrinsics,
    rotation: np.ndarray,
    translation: np.ndarray,
    shape: np.ndarray,
) -> np.ndarray:
    """(68, 3): `points` at the depths of the posed `shape` (3, 68)."""
    fx, fy, cx, cy = intrinsics
    points_3d = np.empty((POINTS, 3), np.float32)
    for i in range(POINTS):
        depth = translation[2] + rotated(rotation, 2, shape, i)
        points_3d[i, 0] = (points[i, 0] - cx) / fx * depth
        points_3d[i, 1] = (points[i, 1] - cy) / fy * depth
        points_3d[i, 2] = depth
    return points_3d
