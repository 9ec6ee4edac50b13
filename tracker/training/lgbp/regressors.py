"""The three support vector regressors of each point, stage and mode (Jaiswal et al., 4.1)."""

import threading
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.svm import LinearSVR

from tracker.kernel import kernel
from tracker.landmarks.lear.lgbp import gather
from tracker.landmarks.lear.patterns import PATCHES, STRIDE
from tracker.training.lgbp.crops import LEVELS, Crops


class Stage(NamedTuple):
    radius: float
    spacing: float
    layout: np.ndarray


def _square(level: int, side: int, pitch: int) -> list[tuple[int, int, int]]:
    steps = [pitch * (2 * i - side + 1) // 2 for i in range(side)]
    return [(level, x, y) for y in steps for x in steps]


STAGES = (
    Stage(16.0, 9.0, np.array(_square(1, 5, 4))),
    Stage(10.0, 6.0, np.array(_square(1, 4, 5) + _square(0, 3, 3))),
    Stage(7.5, 4.0, np.array(_square(0, 4, 2) + _square(1, 3, 5))),
    Stage(4.5, 3.0, np.array(_square(0, 4, 2) + _square(1, 3, 4))),
)
# Ridge penalties of the projection: towards zero, and of a mode's towards the shared one.
SHARED_PENALTY, MODE_PENALTY = 120.0, 2000.0
FEWEST = 50
MOST_FOR_SVR = 4000
# LIBLINEAR has one random generator for the whole process.
_ONE_AT_A_TIME = threading.Lock()


def train_point(
    crops: Crops,
    whole: np.ndarray,
    variants: np.ndarray,
    count: int,
    point: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """One point's regressors (stages, `count` variants, 3, features), given each crop's variant."""
    truth = crops.points[:, point]
    misses = truth.mean(axis=0) - truth
    stages = []
    for stage in STAGES:
        # Test locations as the search will meet them: in a region about the last stage's guess.
        places = truth + rng.permutation(misses) + rng.normal(0, 0.4 * stage.radius, truth.shape)
        regressors, misses = _train_stage(
            crops.maps, whole, stage.layout, places, truth, variants, count
        )
        stages.append(regressors)
    return np.stack(stages)


def _train_stage(
    maps: np.ndarray,
    whole: np.ndarray,
    layout: np.ndarray,
    places: np.ndarray,
    truth: np.ndarray,
    variants: np.ndarray,
    count: int,
) -> tuple[np.ndarray, np.ndarray]:
    features, centres = _features(maps, whole, layout, places)
    offsets = truth - centres
    targets = _targets(offsets)
    members = {variant: np.flatnonzero(variants == variant) for variant in np.unique(variants)}
    moments = {
        variant: _moments(features[rows], targets[rows]) for variant, rows in members.items()
    }
    gram, cross = (np.sum(part, axis=0) for part in zip(*moments.values(), strict=True))
    shared = _ridge(gram, cross, SHARED_PENALTY)

    regressors, guesses = np.zeros((count, 3, features.shape[1]), np.float32), np.empty_like(truth)
    for variant in sorted(range(count), key=lambda variant: variant not in members):
        if variant not in members:  # this point has no expression, or no face chose this mode
            regressors[variant] = regressors[
                min(members, key=lambda known: abs(known - variant + 0.5))
            ]
            continue
        gram, cross = moments[variant]
        projection = shared + _ridge(gram, cross - gram @ shared, MODE_PENALTY)
        own = members[variant]
        rows = own[:MOST_FOR_SVR] if len(own) >= FEWEST else np.arange(len(truth))[:MOST_FOR_SVR]
        reduced = features[rows] @ projection
        regressors[variant, :2] = [
            _svr(reduced, offsets[rows, axis], projection, 0.3) for axis in (0, 1)
        ]
        guesses[own] = centres[own] + features[own] @ regressors[variant, :2].T
        landed = centres[rows] + features[rows] @ regressors[variant, :2].T
        judged, _ = _features(maps, whole, layout, landed, rows)
        distances = np.log(np.linalg.norm(landed - truth[rows], axis=1) + 0.3)
        regressors[variant, 2] = _svr(judged @ projection, distances, projection, 0.1)
    return regressors, guesses - truth


def _targets(offsets: np.ndarray) -> np.ndarray:
    """What the projection preserves: the offset, and how near it is to none, at three scales."""
    squared = np.square(offsets).sum(axis=1, keepdims=True)
    nearness = np.exp(-squared / (2 * np.array((2, 4, 8), np.float32) ** 2))
    return np.hstack([offsets, offsets * nearness[:, 1:2], offsets * nearness[:, 2:], nearness])


def _moments(features: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return features.T @ features, features.T @ targets


def _ridge(gram: np.ndarray, cross: np.ndarray, penalty: float) -> np.ndarray:
    penalties = np.full(len(gram), penalty, np.float32)
    penalties[-1] = 1  # the constant
    return cho_solve(cho_factor(gram + np.diag(penalties), check_finite=False), cross)


def _svr(
    reduced: np.ndarray, target: np.ndarray, projection: np.ndarray, margin: float
) -> np.ndarray:
    """A linear SVR on projected descriptors, as weights on the whole ones."""
    mean, deviation = reduced.mean(axis=0), reduced.std(axis=0) + 1e-6
    svr = LinearSVR(epsilon=margin, C=0.3, tol=0.03, max_iter=300, random_state=0)
    with _ONE_AT_A_TIME:
        coefficients = svr.fit((reduced - mean) / deviation, target).coef_ / deviation
    weights = projection @ coefficients
    weights[-1] += svr.intercept_[0] - mean @ coefficients
    return weights


def _features(
    maps: np.ndarray,
    whole: np.ndarray,
    layout: np.ndarray,
    places: np.ndarray,
    rows: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """What the regressors read at one place in each crop of `rows`, and that patch's centre."""
    rows = np.arange(len(maps)) if rows is None else rows
    patches = ((places + 0.5) // STRIDE).clip(0, PATCHES - 1).astype(np.int64)
    local = layout.shape[0] * maps.shape[-1] + 2
    features = np.ones((len(rows), local + whole.shape[1] + 1), np.float32)
    _gather_all(maps, layout, rows, patches, features)
    features[:, : local - 2] *= np.float32(1 / LEVELS)
    features[:, local:-1] = whole[rows]
    return features, (patches * STRIDE + (STRIDE - 1) / 2).astype(np.float32)


@kernel
def _gather_all(
    maps: np.ndarray,
    layout: np.ndarray,
    rows: np.ndarray,
    patches: np.ndarray,
    features: np.ndarray,
) -> None:
    for i in range(len(rows)):
        gather(maps[rows[i]], layout, patches[i, 0], patches[i, 1], features[i])
