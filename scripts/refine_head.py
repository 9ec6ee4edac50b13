"""Refits the 3D face to 2D points alone (structure from motion, by expectation maximisation).

MediaPipe's depth is a start, but it is deeper than turned faces bear out, which would shrink yaw.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from tracker import markup
from tracker.pose.fitting import fit_head, slid

PUPILS_MM = 63
# The fit to validation faces stops improving here; later rounds only trade shape for pose.
ROUNDS = 20
_FOCAL = 1e5


def refined(
    modes: np.ndarray, noise: np.ndarray, shapes: np.ndarray, visible: np.ndarray
) -> np.ndarray:
    """`modes` (1 + k, 3, 68) made likelier for `shapes` (n, 68, 2) and their mirror images."""
    shapes = np.concatenate([shapes, shapes[:, markup.MIRROR] * (-1, 1)])
    shapes = np.ascontiguousarray(shapes - shapes.mean(axis=1, keepdims=True), np.float32)
    visible = np.ascontiguousarray(np.concatenate([visible, visible[:, markup.MIRROR]]), np.float32)
    first = None
    for _ in range(ROUNDS):
        fits = (
            fit_head(s, v, (_FOCAL, _FOCAL, 0.0, 0.0), modes, noise)
            for s, v in zip(shapes, visible, strict=True)
        )
        rotations, places, mixes, _ = map(np.array, zip(*fits, strict=True))
        first = rotations if first is None else first
        # Only the zero of the pose is kept from the start: 2D points cannot tell where it lies.
        drift = Rotation.from_matrix(first.transpose(0, 2, 1) @ rotations).mean().as_matrix()
        seen = shapes * places[:, None, 2:] / _FOCAL - places[:, None, :2]
        sliding = np.array(
            [[slid(depth, point) for point in range(markup.POINTS)] for depth in (1.0, -1.0)]
        )
        turn = rotations[:, 2, :1]
        weights = visible / (noise + turn**2 * np.where(turn > 0, *sliding)) ** 2
        modes = _standardised(drift @ _maximised(modes, rotations[:, :2], mixes, seen, weights))
    return modes


def _maximised(
    modes: np.ndarray, cameras: np.ndarray, mixes: np.ndarray, seen: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The modes that best explain `seen` (n, 68, 2), allowing for the doubt in each face's mix."""
    count, size = len(mixes), len(modes)
    grams = cameras.transpose(0, 2, 1) @ cameras
    projected = (cameras[:, None] @ modes[1:] * np.sqrt(weights)[:, None, None]).reshape(
        count, size - 1, -1
    )
    doubt = np.linalg.inv(projected @ projected.transpose(0, 2, 1) + np.eye(size - 1))
    means = np.column_stack([np.ones(count), mixes])
    moments = means[:, :, None] * means[:, None]
    moments[:, 1:, 1:] += doubt
    products = (moments[:, :, None, :, None] * grams[:, None, :, None, :]).reshape(count, -1)
    normal = (weights.T @ products).reshape(-1, 3 * size, 3 * size)
    pulls = (means.T @ (seen @ cameras * weights[..., None]).reshape(count, -1)).reshape(
        size, -1, 3
    )
    solved = np.linalg.solve(normal, pulls.transpose(1, 0, 2).reshape(-1, 3 * size, 1)).reshape(
        -1, size, 3
    )
    # Rescaled so that the mixes have a unit Gaussian prior again, which also speeds convergence.
    return np.einsum("kl,pkc->lcp", np.linalg.cholesky(moments.mean(axis=0)), solved)


def _standardised(modes: np.ndarray) -> np.ndarray:
    """Centred, with the pupils 63 mm apart in every face that the modes can make."""
    modes = modes - modes.mean(axis=2, keepdims=True)
    pupils = modes[:, 0, markup.LEFT_EYE].mean(axis=1) - modes[:, 0, markup.RIGHT_EYE].mean(axis=1)
    modes[1:] -= (pupils[1:] / pupils[0])[:, None, None] * modes[0]
    return np.ascontiguousarray(modes * PUPILS_MM / pupils[0], np.float32)
