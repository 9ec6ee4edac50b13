"""The crops that `lgbp` learns from, and their descriptors."""

from typing import NamedTuple

import numpy as np
from sklearn.decomposition import PCA

from tracker.landmarks.lear.lgbp import WHOLE_FACE
from tracker.landmarks.lear.patterns import BINS, PATCHES, WINDOWS, Patterns
from tracker.training.run import Run

PATCH_LENGTH = 32
WHOLE_LENGTH = 160
# Maps are kept as bytes, with this many levels to one unit.
LEVELS = 28
_AS_IT_IS = np.eye(2, 3, dtype=np.float32)


class Crops(NamedTuple):
    maps: np.ndarray
    """int8 (n, levels, 32, 32, length)."""
    points: np.ndarray
    """(n, 68, 2) in each crop."""


def learn_table(filters: np.ndarray, crops: np.ndarray) -> np.ndarray:
    """The principal components of patch histograms, as the `table` of `Patterns`."""
    bins = (len(filters) + 1) * BINS
    whole = Patterns(filters, np.eye(bins, dtype=np.float32).reshape(-1, BINS, bins))
    patches = [whole.maps(crop[..., None], _AS_IT_IS)[0, 3:-3:2, 3:-3:2].copy() for crop in crops]
    histograms = np.reshape(patches, (-1, bins))
    pca = PCA(PATCH_LENGTH, svd_solver="covariance_eigh").fit(histograms)
    table = pca.components_.T / (pca.explained_variance_ * pca.explained_variance_[0]) ** 0.25
    # Every patch has about the same total weight, so the mean can be taken out of the rows.
    table -= pca.mean_ @ table / pca.mean_.sum()
    return table.reshape(-1, BINS, PATCH_LENGTH).astype(np.float32)


def describe(patterns: Patterns, crops: np.ndarray, run: Run) -> np.ndarray:
    """The `maps` of uint8 crops (n, 96, 96)."""
    maps = np.empty((len(crops), len(WINDOWS), PATCHES, PATCHES, PATCH_LENGTH), np.int8)
    for number, crop in enumerate(run.progress(crops, "Describing crops")):
        maps[number] = (LEVELS * patterns.maps(crop[..., None], _AS_IT_IS)).round().clip(-127, 127)
    return maps


def whole_faces(maps: np.ndarray) -> np.ndarray:
    """The whole-face histograms of a stack of maps."""
    return maps[(slice(None), *WHOLE_FACE)].reshape(len(maps), -1) / np.float32(LEVELS)


def learn_whole(faces: np.ndarray) -> np.ndarray:
    """The projection from whole-face histograms to the face's descriptor."""
    pca = PCA(min(WHOLE_LENGTH, len(faces) - 1), random_state=0).fit(faces)
    return (pca.components_ / (pca.explained_variance_[:, None] + 1e-6) ** 0.5).astype(np.float32)
