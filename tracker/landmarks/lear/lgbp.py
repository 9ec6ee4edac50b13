"""The `lgbp` descriptor: the first paper's appearance model (its sections 4.1 and 5.3)."""

import copy
import math
from typing import ClassVar, NamedTuple, Self

import numpy as np

from tracker.errors import ModelError
from tracker.kernel import inner, single
from tracker.landmarks.crop import SIZE
from tracker.landmarks.lear.evidence import AT_X, AT_Y, FOR_X, FOR_Y, RATED, SEEN
from tracker.landmarks.lear.patterns import BINS, PATCHES, STRIDE, WINDOWS, Patterns
from tracker.markup import POINTS
from tracker.model_file import ModelFile

# The whole face's histograms: 8 x 8 of the wide patches.
WHOLE_FACE = (len(WINDOWS) - 1, slice(2, None, 4), slice(2, None, 4))


@inner
def patch_of(place: float) -> int:
    return int(min(place + 0.5, SIZE - 1.0) / STRIDE) if place > 0 else 0


@inner
def gather(maps: np.ndarray, layout: np.ndarray, column: int, row: int, out: np.ndarray) -> None:
    """A test location's descriptor: the patches of `layout` (n, 3) about it, then its place."""
    length = maps.shape[3]
    for i in range(len(layout)):
        y, x = (
            min(max(row + layout[i, 2], 0), PATCHES - 1),
            min(max(column + layout[i, 1], 0), PATCHES - 1),
        )
        patch, part = maps[layout[i, 0], y, x], out[i * length :]
        for k in range(length):
            part[k] = patch[k]
    out[len(layout) * length], out[len(layout) * length + 1] = (
        column - PATCHES / 2,
        row - PATCHES / 2,
    )


@inner
def _dot(weights: np.ndarray, features: np.ndarray) -> float:
    total = single(0)
    for k in range(len(features)):
        total += weights[k] * features[k]
    return total


class GaborAppearance(NamedTuple):
    maps: np.ndarray
    whole: np.ndarray
    """The whole face's descriptor, which every regressor reads as context."""
    layouts: np.ndarray
    """(stages, patches, 3): each patch's level, and its offset in strides."""
    regressors: np.ndarray
    """(stages, variants, 68, 3, local + whole + 1): the SVRs for dx, dy and log distance."""
    local: np.ndarray
    """Room for one test location's descriptor."""

    def regress(self, point: int, variant: int, stage: int, votes: np.ndarray) -> None:
        svrs, layout, local = (
            self.regressors[stage, variant, point],
            self.layouts[stage],
            self.local,
        )
        across = _dot(svrs[0, len(local) :], self.whole) + svrs[0, -1]
        down = _dot(svrs[1, len(local) :], self.whole) + svrs[1, -1]
        rated = _dot(svrs[2, len(local) :], self.whole) + svrs[2, -1]
        for i in range(len(votes)):
            column, row = patch_of(votes[i, AT_X]), patch_of(votes[i, AT_Y])
            gather(self.maps, layout, column, row, local)
            x = column * STRIDE + (STRIDE - 1) / 2 + across + _dot(svrs[0], local)
            y = row * STRIDE + (STRIDE - 1) / 2 + down + _dot(svrs[1], local)
            gather(self.maps, layout, patch_of(x), patch_of(y), local)
            votes[i, FOR_X], votes[i, FOR_Y] = x, y
            votes[i, RATED], votes[i, SEEN] = math.exp(rated + _dot(svrs[2], local)), math.nan


class GaborDescriptor:
    # The wide patches are 12 units apart, and open lips only about 4.
    resolves_lips: ClassVar[bool] = False

    def __init__(self, file: ModelFile, variants: int, whole: int) -> None:
        table = file.array("table", np.float32, None, BINS, None)
        plain = len(table) == 1
        filters = (
            np.empty((0, 2)) if plain else file.array("filters", np.float64, len(table) - 1, 2)
        )
        stages = len(file.array("radii", np.float64, None))
        layouts = file.array("layouts", np.int64, stages, None, 3)
        levels_known = ((layouts[..., 0] >= 0) & (layouts[..., 0] < len(WINDOWS))).all()
        if not (levels_known and ((filters[:, 0] >= 2) & (filters[:, 0] <= SIZE)).all()):
            raise ModelError("its patches or filters are out of range")
        local = layouts.shape[1] * table.shape[2] + 2
        regressors = file.array(
            "regressors", np.float32, stages, variants, POINTS, 3, local + whole + 1
        )
        self._layouts, self._regressors = layouts, regressors
        self._local = np.empty(local, np.float32)
        self._to_whole = file.array("to_whole", np.float32, whole, 64 * table.shape[2])
        self._patterns = Patterns(filters, table)

    def clone(self) -> Self:
        twin = copy.copy(self)
        twin._local, twin._patterns = np.empty_like(self._local), copy.deepcopy(self._patterns)
        return twin

    def describe(
        self, pixels: np.ndarray, placement: np.ndarray
    ) -> tuple[GaborAppearance, np.ndarray]:
        maps = self._patterns.maps(pixels, placement)
        whole = np.einsum("ij,j", self._to_whole, maps[WHOLE_FACE].ravel())
        return GaborAppearance(maps, whole, self._layouts, self._regressors, self._local), whole
