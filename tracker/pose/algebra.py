"""Small linear algebra for the pose kernel. Numba's own would need SciPy's BLAS at run time."""

import math

import numpy as np

from tracker.kernel import inner, single, subkernel


@subkernel
def least_squares(system: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """The x (n,) that minimises |J x - r|, by Cholesky on the normal equations.

    `system` (n + 1, m) holds the columns of J, then r. The last k unknowns are steps for
    `coefficients` (k,), which have a unit Gaussian prior.
    """
    unknowns = len(system) - 1
    free = unknowns - len(coefficients)
    # The factor, with its diagonal inverted. Its extra row is the forward substitution.
    lower = np.empty((unknowns + 1, unknowns))
    for a in range(unknowns + 1):
        for b in range(min(a + 1, unknowns)):
            dot = single(0)
            for i in range(system.shape[1]):
                dot += system[a, i] * system[b, i]
            total = np.float64(dot)
            if b >= free and a == b:
                total += 1.0
            elif b >= free and a == unknowns:
                total -= coefficients[b - free]
            for k in range(b):
                total -= lower[a, k] * lower[b, k]
            lower[a, b] = 1 / math.sqrt(max(total, 1e-12)) if a == b else total * lower[b, b]
    solution = lower[unknowns]
    for a in range(unknowns - 1, -1, -1):
        for b in range(a + 1, unknowns):
            solution[a] -= lower[b, a] * solution[b]
        solution[a] *= lower[a, a]
    return solution


@inner
def rotated(rotation: np.ndarray, axis: int, shape: np.ndarray, point: int) -> float:
    """`(rotation @ shape)[axis, point]` in float32, for a shape (3, n)."""
    a, b, c = single(rotation[axis, 0]), single(rotation[axis, 1]), single(rotation[axis, 2])
    return a * shape[0, point] + b * shape[1, point] + c * shape[2, point]


@subkernel
def rodrigues(x: float, y: float, z: float) -> np.ndarray:
    """The matrix (3, 3) of a rotation vector."""
    angle = math.sqrt(x * x + y * y + z * z) + 1e-12
    cos, sin, fold = math.cos(angle), math.sin(angle) / angle, (1 - math.cos(angle)) / angle**2
    m = np.empty((3, 3))
    m[0, 0], m[0, 1], m[0, 2] = fold * x * x + cos, fold * x * y - sin * z, fold * x * z + sin * y
    m[1, 0], m[1, 1], m[1, 2] = fold * x * y + sin * z, fold * y * y + cos, fold * y * z - sin * x
    m[2, 0], m[2, 1], m[2, 2] = fold * x * z - sin * y, fold * y * z + sin * x, fold * z * z + cos
    return m


@subkernel
def matmul(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`a @ b`, both (3, 3)."""
    product = np.empty((3, 3))
    for i in range(3):
        for j in range(3):
            product[i, j] = a[i, 0] * b[0, j] + a[i, 1] * b[1, j] + a[i, 2] * b[2, j]
    return product
