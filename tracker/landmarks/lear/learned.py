"""The `default` descriptor: a small net, run once per crop, gives a map of local descriptors."""

import copy
import math
from typing import ClassVar, NamedTuple, Self

import numpy as np

from tracker.errors import ModelError
from tracker.inference import bound, open_session
from tracker.kernel import kernel
from tracker.kernel_memory import aligned
from tracker.landmarks import crop
from tracker.landmarks.lear.evidence import AT_X, AT_Y, FOR_X, FOR_Y, RATED, SEEN
from tracker.landmarks.lear.lattice import OUTPUTS, Lattice
from tracker.markup import POINTS
from tracker.model_file import ModelFile


class LearnedAppearance(NamedTuple):
    descriptors: np.ndarray
    """(cells, cells, length)."""
    cell: float
    """Crop units between neighbouring descriptors."""
    weights: np.ndarray
    """(variants, 68, 4, length): linear regressors, the same at every stage."""
    biases: np.ndarray
    """(variants, 68, 4)."""

    def regress(self, point: int, variant: int, stage: int, votes: np.ndarray) -> None:
        weights, bias = self.weights[variant, point], self.biases[variant, point]
        for i in range(len(votes)):
            x, y = votes[i, AT_X], votes[i, AT_Y]
            descriptor = self.descriptors[int(y / self.cell), int(x / self.cell)]
            dx, dy, rated, seen = bias[0], bias[1], bias[2], bias[3]
            for k in range(len(descriptor)):
                dx, dy = dx + weights[0, k] * descriptor[k], dy + weights[1, k] * descriptor[k]
                rated += weights[2, k] * descriptor[k]
                seen += weights[3, k] * descriptor[k]
            votes[i, FOR_X], votes[i, FOR_Y] = x + self.cell * dx, y + self.cell * dy
            votes[i, RATED], votes[i, SEEN] = math.exp(rated), seen


@kernel
def space_to_depth(grey: np.ndarray, tile: int, tiles: np.ndarray) -> None:
    """Write a crop (s, s), padded by half a tile, into `tiles` (tile², s/tile + 1, s/tile + 1).

    Each place in a tile gets a channel: a convolution is several times faster on many than on one.
    """
    for channel in range(tile * tile):
        down, across = channel // tile - tile // 2, channel % tile - tile // 2
        top, left = int(down < 0), int(across < 0)
        for row in range(top, top + len(grey) // tile):
            source, target = grey[row * tile + down, left * tile + across :], tiles[channel, row]
            for column in range(len(grey) // tile):
                target[np.uint64(left + column)] = source[np.uint64(column * tile)]


class LearnedDescriptor:
    resolves_lips: ClassVar[bool] = True

    def __init__(self, file: ModelFile, variants: int, whole: int) -> None:
        self.lattice = Lattice.read(file)
        self._weights = aligned(file.array("weights", np.float32, variants, POINTS, OUTPUTS, None))
        self._biases = file.array("biases", np.float32, variants, POINTS, OUTPUTS)
        graph = file.array("graph", np.uint8, None).tobytes()
        try:
            self._session = open_session(graph)
            self._bind_buffers(whole)
            self._session.run_with_iobinding(self._binding)
        except Exception as error:  # ONNX Runtime's errors share no base
            raise ModelError("its net is damaged") from error

    def clone(self) -> Self:
        twin = copy.copy(self)
        twin._bind_buffers(len(self._whole))
        return twin

    def describe(
        self, pixels: np.ndarray, placement: np.ndarray
    ) -> tuple[LearnedAppearance, np.ndarray]:
        if len(self._crop) != crop.SIZE:
            placement = crop.rescaled(placement, len(self._crop))
        crop.cut(pixels, placement, self._crop)
        crop.normalise(self._crop)
        space_to_depth(self._crop, self.lattice.tile, self._tiles)
        self._session.run_with_iobinding(self._binding)
        return self._appearance, self._whole

    def _bind_buffers(self, whole: int) -> None:
        """Make the arrays that the net reads and writes in place."""
        lattice = self.lattice
        self._crop = np.zeros((lattice.crop_size, lattice.crop_size), np.float32)
        self._tiles = lattice.empty_tiles()
        self._whole = np.zeros(whole, np.float32)
        length = self._weights.shape[3]
        local = aligned(np.zeros((lattice.cells, lattice.cells, length), np.float32))
        self._appearance = LearnedAppearance(
            local, float(lattice.cell), self._weights, self._biases
        )
        outputs = {"local": local[None], "whole": self._whole[None]}
        self._binding = bound(self._session, {"tiles": self._tiles[None]}, outputs)
