"""Fits each mode's sampling priors and shape models (Jaiswal et al., section 5.4)."""

import numpy as np

from tracker.kernel import kernel
from tracker.landmarks.lear.hierarchy import GROUPS, LARGEST, WITH_COMPOSITE, add_composites
from tracker.landmarks.lear.modes import variants_of
from tracker.landmarks.lear.shape import FIRST_PAIR, relate
from tracker.markup import POINTS

# A mode with fewer faces than this borrows those of its pose, or else all of them.
FEWEST = 100
MOST = 2500
# The share of training faces that falls outside each end of a range: labels have outliers too.
OUTSIDE = 0.002


def fit_shapes(shapes: np.ndarray, modes: np.ndarray, poses: int) -> dict[str, np.ndarray]:
    """The arrays of `Shapes`, from shapes (n, 68, 2) in crop units and their modes (n, 4)."""
    variants = variants_of(modes)
    points = np.zeros((len(shapes), WITH_COMPOSITE, 2), np.float32)
    points[:, :POINTS] = shapes
    for face in points:
        add_composites(face)
    places = points.view(np.complex64)[..., 0]

    def partition(point: int, variant: int) -> np.ndarray:
        choices = (variants[:, point] == variant, modes[:, 0] == variant // 2, modes[:, 0] >= 0)
        return np.flatnonzero(next((c for c in choices if c.sum() >= FEWEST), choices[-1]))[:MOST]

    priors, limits = np.empty((2 * poses, POINTS, 2), "f4"), np.empty((2 * poses, POINTS), "f4")
    ranges = np.empty((2 * poses, FIRST_PAIR[-1], 4), np.float16)
    precisions = np.zeros((2 * poses, len(GROUPS), LARGEST, LARGEST), np.complex64)
    for variant in range(2 * poses):
        priors[variant] = [shapes[partition(p, variant), p].mean(axis=0) for p in range(POINTS)]
        for number, (own, parents) in enumerate(GROUPS):
            group = np.ascontiguousarray(places[partition(own[0], variant)][:, [*own, *parents]])
            ranges[variant, FIRST_PAIR[number] : FIRST_PAIR[number + 1]] = _ranges(
                _relations(group)
            )
            precision = _precision(group)
            precisions[variant, number, : len(precision), : len(precision)] = precision
            misplaced = np.abs(group @ precision.T) / precision.diagonal().real
            limits[variant, list(own)] = np.quantile(misplaced, 0.99, axis=0)[: len(own)] + 0.3
    pairs = np.stack([precisions.real, precisions.imag], axis=-1)
    return {"priors": priors, "ranges": ranges, "precisions": pairs, "limits": limits}


@kernel
def _relations(groups: np.ndarray) -> np.ndarray:
    """(n, pairs, 2): every pair's angle and log ratio, in the order that `find_outliers` reads."""
    count, size = groups.shape
    found = np.empty((count, size * (size - 1) * (size - 2) // 2, 2))
    for face in range(count):
        group, pair = groups[face], 0
        for centre in range(size):
            for a in range(size):
                for b in range(a):
                    if centre not in (a, b):
                        angle, ratio = relate(group[centre], group[a], group[b])
                        found[face, pair, 0], found[face, pair, 1] = angle, ratio
                        pair += 1
    return found


def _ranges(relations: np.ndarray) -> np.ndarray:
    usual = np.angle(np.exp(1j * relations[..., 0]).mean(axis=0))
    relations[..., 0] = (relations[..., 0] - usual + np.pi) % (2 * np.pi) - np.pi + usual
    low, high = np.quantile(relations, [OUTSIDE, 1 - OUTSIDE], axis=0)
    middle, half = (low + high) / 2, (high - low) / 2
    middle[:, 0] = (middle[:, 0] + np.pi) % (2 * np.pi) - np.pi
    return np.stack([middle, half], axis=-1).reshape(-1, 4)


def _precision(groups: np.ndarray) -> np.ndarray:
    """The inverse second moment of centred groups; moving a whole group costs nothing."""
    size = groups.shape[1]
    centring = np.eye(size) - 1 / size
    centred = groups @ centring
    moment = centred.T @ centred.conj() / len(groups) + 0.02 * np.eye(size)
    return centring @ np.linalg.inv(moment) @ centring
