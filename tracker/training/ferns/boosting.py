"""Boosts one stage of ferns: features chosen by correlation, then each pattern's answer."""

import numpy as np

from tracker.geometry import similarity
from tracker.kernel import kernel
from tracker.landmarks.ferns.stages import DEPTH, WIDTH, Stages, read_pool
from tracker.markup import POINTS

POOL = 320
# Each pixel is compared with this many others, mostly near ones: light varies across a face.
PARTNERS = 24
# The share of what is left that a fern corrects: when it is chosen, and once all have been.
RATE, SECOND_RATE = 0.25, 0.45
# A pattern that fewer examples than this show gets a cautious answer.
RARE = 1000
# How many ferns are chosen from one measurement of the correlations.
ROUND = 16


def boost_stage(
    crops: np.ndarray,
    shapes: np.ndarray,
    wanted: np.ndarray,
    mean: np.ndarray,
    reach: float,
    ferns: int,
    rng: np.random.Generator,
) -> Stages:
    """One stage, whose answers at `shapes` in `crops` come near `wanted` (n, WIDTH).

    Its pixels lie about `reach` from the points, measured on the `mean` shape.
    """
    anchors, places, first, second = _draw_pool(mean, reach, rng)
    pixels = np.empty((POOL, len(crops)), np.float32)
    for i, (crop, shape) in enumerate(zip(crops, shapes, strict=True)):
        pixels[:, i] = read_pool(crop, shape, similarity(mean, shape), anchors, places)
    glimpse = pixels[:, :2000]
    deviations = (glimpse[first] - glimpse[second]).std(axis=1, keepdims=True) + 1e-3

    residual = wanted.astype(np.float32)
    pairs = np.empty((ferns, DEPTH, 2), np.uint16)
    thresholds = np.empty((ferns, DEPTH), np.float32)
    answers = np.empty((ferns, 2**DEPTH, WIDTH), np.float32)
    patterns = np.zeros((ferns, len(crops)), np.uint8)
    for fern in range(ferns):
        if fern % ROUND == 0:
            # A difference's covariance is the difference of its two pixels' covariances.
            covariances = pixels @ residual - np.outer(pixels.mean(axis=1), residual.sum(axis=0))
            correlations = (covariances[first] - covariances[second]) / deviations
        for bit, pair in enumerate(_choose_pairs(correlations, rng)):
            pairs[fern, bit] = first[pair], second[pair]
            differences = pixels[first[pair]] - pixels[second[pair]]
            thresholds[fern, bit] = np.quantile(differences[:500], rng.uniform(0.2, 0.8))
            patterns[fern] = 2 * patterns[fern] + (differences > thresholds[fern, bit])
        answers[fern] = _fit_answers(patterns[fern], residual, RATE)
    for fern in range(ferns):
        answers[fern] += _fit_answers(patterns[fern], residual, SECOND_RATE)
    units = np.abs(answers).max(axis=(0, 1)) / 127 + 1e-12
    stage = anchors, places, pairs, thresholds, (answers / units).round().astype(np.int8), units
    return Stages(*(array[None] for array in stage))


def _draw_pool(mean: np.ndarray, reach: float, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """The pixels' anchors and places, and the first and second pixel of each candidate pair."""
    point = rng.integers(POINTS, size=POOL)
    neighbour = _distances(mean).argsort()[point, rng.integers(1, 12, POOL)]
    along, offsets = rng.random((2, POOL, 1)).prod(axis=0) / 2, rng.normal(0, reach, (POOL, 2))
    apart = _distances(mean[point] + along * (mean[neighbour] - mean[point]) + offsets)
    partners = (apart * rng.exponential(size=apart.shape) ** 0.3).argsort()[:, 1 : PARTNERS + 1]
    return (
        np.column_stack([point, neighbour]).astype(np.uint8),
        np.column_stack([along, offsets]).astype(np.float32),
        np.repeat(np.arange(POOL), PARTNERS),
        partners.ravel(),
    )


def _distances(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points[:, None] - points, axis=-1)


def _choose_pairs(correlations: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One fern's pairs: those most correlated with one motion. They are then used up."""
    some = correlations[rng.integers(len(correlations), size=40)]
    motion = some[np.linalg.norm(some, axis=1).argmax()]
    strength = np.abs(correlations @ motion)
    # Each from its own part of the candidates, or all would be nearly the same pair.
    parts = rng.integers(len(correlations), size=(DEPTH, 600))
    chosen = parts[np.arange(DEPTH), strength[parts].argmax(axis=1)]
    correlations[chosen] = 0
    return chosen


@kernel
def _fit_answers(patterns: np.ndarray, residual: np.ndarray, rate: float) -> np.ndarray:
    """Each pattern's mean residual (the paper's equation 3), shrunk, and taken off `residual`."""
    answers, counts = np.zeros((2**DEPTH, WIDTH), np.float32), np.zeros(2**DEPTH)
    for i in range(len(patterns)):
        answer, row = answers[patterns[i]], residual[i]
        counts[patterns[i]] += 1
        for k in range(len(row)):
            answer[k] += row[k]
    for pattern in range(2**DEPTH):
        for k in range(WIDTH):
            answers[pattern, k] *= rate / (counts[pattern] + RARE)
    for i in range(len(patterns)):
        answer, row = answers[patterns[i]], residual[i]
        for k in range(len(row)):
            row[k] -= answer[k]
    return answers
