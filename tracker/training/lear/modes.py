"""Guided unsupervised learning of modes (Jaiswal et al., sections 3, 5.1 and 5.2).

Modes of n faces are an (n, 4) array: pose, then the left eye, the right eye and the mouth.
"""

from collections.abc import Mapping

import numpy as np
from sklearn.cluster import AgglomerativeClustering

from tracker import markup
from tracker.landmarks.lear.hierarchy import STABLE

POSE_GUIDES = [markup.RIGHT_EAR, markup.LEFT_EAR, *STABLE]
EXPRESSION_GUIDES = (markup.LEFT_EYE, markup.RIGHT_EYE, markup.INNER_LIPS)
# Ward's method needs memory in the square of its input; further faces join the nearest cluster.
MOST_CLUSTERED = 6000


def learn_modes(shapes: np.ndarray, poses: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The centres of the modes of registered shapes (n, 68, 2).

    Pose modes run from facing the picture's left to facing its right; expression mode 0 is shut.
    """
    guides = _pose_features(shapes)
    centres = {"pose": _ward(guides, poses, head_turn(shapes), rng)}
    pose = _nearest(guides, centres["pose"])
    for part, points in enumerate(EXPRESSION_GUIDES):
        features = _expression_features(shapes, points)
        opening = _area(shapes[:, points])
        members = (pose == mode if (pose == mode).sum() > 1 else pose >= 0 for mode in range(poses))
        centres[f"part {part}"] = np.stack(
            [_ward(features[m], 2, opening[m], rng) for m in members]
        )
    return centres


def centres_of(priors: np.ndarray) -> dict[str, np.ndarray]:
    """`learn_modes`, near enough, from a model's mean shape for each variant."""
    centres = {"pose": _pose_features(priors[::2])}
    for part, points in enumerate(EXPRESSION_GUIDES):
        features = _expression_features(priors, points)
        centres[f"part {part}"] = features.reshape(len(priors) // 2, 2, -1)
    return centres


def assign_modes(shapes: np.ndarray, centres: Mapping[str, np.ndarray]) -> np.ndarray:
    pose = _nearest(_pose_features(shapes), centres["pose"])
    parts = [
        _nearest(_expression_features(shapes, points), centres[f"part {part}"][pose])
        for part, points in enumerate(EXPRESSION_GUIDES)
    ]
    return np.column_stack([pose, *parts])


def head_turn(shapes: np.ndarray) -> np.ndarray:
    """Where the nose stands between the ears: -1 at the subject's right one, 1 at the left."""
    right, left = shapes[:, markup.RIGHT_EAR], shapes[:, markup.LEFT_EAR]
    nose, across = shapes[:, markup.NOSE_TIP] - (right + left) / 2, left - right
    return 2 * (nose * across).sum(axis=1) / np.square(across).sum(axis=1)


def _pose_features(shapes: np.ndarray) -> np.ndarray:
    guides = shapes[:, POSE_GUIDES]
    return (guides - guides.mean(axis=1, keepdims=True)).reshape(len(shapes), -1)


def _expression_features(shapes: np.ndarray, points: tuple[int, ...]) -> np.ndarray:
    """Pairwise distances, scaled so that a large eye is not taken for an open one."""
    first, second = np.triu_indices(len(points), 1)
    part = shapes[:, points]
    distances = np.linalg.norm(part[:, first] - part[:, second], axis=-1)
    return distances / (distances.max(axis=1, keepdims=True) + 2)


def _area(contours: np.ndarray) -> np.ndarray:
    x, y = contours[..., 0], contours[..., 1]
    return (x * np.roll(y, -1, axis=1) - y * np.roll(x, -1, axis=1)).sum(axis=1) / 2


def _ward(
    features: np.ndarray, count: int, order_by: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    chosen = rng.permutation(len(features))[:MOST_CLUSTERED]
    labels = AgglomerativeClustering(count, linkage="ward").fit_predict(features[chosen])
    clusters = sorted((chosen[labels == k] for k in range(count)), key=lambda c: order_by[c].mean())
    return np.stack([features[cluster].mean(axis=0) for cluster in clusters])


def _nearest(features: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.linalg.norm(features[:, None] - centres, axis=-1).argmin(axis=1)
