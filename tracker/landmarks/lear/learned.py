"""The `default` descriptor: a small net, run once per crop, gives a map of local descriptors."""

import math
from typing import NamedTuple

import numpy as np

from tracker.errors import ModelError
from tracker.inference import open_session
from tracker.kernel import kernel
from tracker.landmarks import crop
from tracker.landmarks.lear.evidence import AT_X, AT_Y, FOR_X, FOR_Y, RATED, SEEN
from tracker.landmarks.lear.lattice import CELL, CELLS, OUTPUTS, TILE, TILED
from tracker.markup import POINTS
from tracker.model_file import ModelFile


class LearnedAppearance(NamedTuple):
    descriptors: np.ndarray
    """(12, 12, length)."""
    weights: np.ndarray
    """(variants, 68, 4, length): linear regressors, the same at every stage."""
    biases: np.ndarray

    def regress(self, point: int, variant: int, stage: int, votes: np.ndarray) -> None:
        weights, bias = self.weights[variant, point], self.biases[variant, point]
        for i in range(len(votes)):
            x, y = votes[i, AT_X], votes[i, AT_Y]
            descriptor = self.descriptors[int(y) // CELL, int(x) // CELL]
            dx, dy, rated, seen = bias[0], bias[1], bias[2], bias[3]
            for k in range(len(descriptor)):
                dx, dy = dx + weights[0, k] * descriptor[k], dy + weights[1, k] * descriptor[k]
                rated += weights[2, k] * descriptor[k]
                seen += weights[3, k] * descriptor[k]
            votes[i, FOR_X], votes[i, FOR_Y] = x + CELL * dx, y + CELL * dy
            votes[i, RATED], votes[i, SEEN] = math.exp(rated), seen


@kernel
def tile(picture: np.ndarray, tiles: np.ndarray) -> None:
    """Write a crop into zeroed `tiles`, with a channel for each place in a tile of 4 x 4.

    The first convolution is several times faster on many channels than on one.
    """
    for y in range(TILE // 2, crop.SIZE + TILE // 2):
        for x in range(TILE // 2, crop.SIZE + TILE // 2):
            channel = y % TILE * TILE + x % TILE
            tiles[channel, y // TILE, x // TILE] = picture[y - TILE // 2, x - TILE // 2]


class LearnedDescriptor:
    def __init__(self, file: ModelFile, variants: int, whole: int) -> None:
        weights = file.array("weights", np.float32, variants, POINTS, OUTPUTS, None)
        biases = file.array("biases", np.float32, variants, POINTS, OUTPUTS)
        self._crop = np.zeros((crop.SIZE, crop.SIZE), np.float32)
        self._tiles = np.zeros(TILED, np.float32)
        self._whole = np.zeros(whole, np.float32)
        local = np.zeros((CELLS, CELLS, weights.shape[3]), np.float32)
        self._appearance = LearnedAppearance(local, weights, biases)
        graph = file.array("graph", np.uint8, None).tobytes()
        try:
            self._session = open_session(graph)
            # The net reads and writes these arrays in place.
            self._arrays = self._session.io_binding()
            for bind, name, array in (
                (self._arrays.bind_input, "tiles", self._tiles[None]),
                (self._arrays.bind_output, "local", local[None]),
                (self._arrays.bind_output, "whole", self._whole[None]),
            ):
                bind(name, "cpu", 0, np.float32, array.shape, array.ctypes.data)
            self._session.run_with_iobinding(self._arrays)
        except Exception as error:  # ONNX Runtime's errors share no base
            raise ModelError("its net is damaged") from error

    def describe(
        self, pixels: np.ndarray, placement: np.ndarray
    ) -> tuple[LearnedAppearance, np.ndarray]:
        crop.cut(pixels, placement, self._crop)
        crop.normalise(self._crop)
        tile(self._crop, self._tiles)
        self._session.run_with_iobinding(self._arrays)
        return self._appearance, self._whole
