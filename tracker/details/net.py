"""An 8-bit net that turns crops into features. The layers after it are in floats."""

import copy
import math
from typing import Self

import numpy as np

from tracker.details.crops import TILE
from tracker.errors import ModelError
from tracker.inference import bound, open_session
from tracker.kernel import subkernel
from tracker.model_file import ModelFile

FEATURES = 96


class Net:
    """Reads `_tiles` and writes `_features`, in place."""

    def __init__(self, file: ModelFile, shape: tuple[int, ...], features: int = FEATURES) -> None:
        """`shape` is that of one face's input: crops, planes, height and width."""
        graph = file.array("graph", np.uint8, None).tobytes()
        crops, planes, height, width = shape
        self._tiles = np.zeros((crops, height // TILE, width // TILE, planes * TILE**2), np.float32)
        self._features = np.zeros((crops, features), np.float32)
        try:
            self._session = open_session(graph)
            self._bind_buffers()
            self._run()
        except Exception as error:  # ONNX Runtime's errors share no base
            raise ModelError(f"the {file.method} net is damaged") from error

    def clone(self) -> Self:
        """A net for another thread, which shares the weights."""
        twin = copy.copy(self)
        twin._tiles, twin._features = self._tiles.copy(), self._features.copy()
        twin._bind_buffers()
        return twin

    def _bind_buffers(self) -> None:
        self._binding = bound(
            self._session, {"tiles": self._tiles}, {"features": self._features[:, None, None]}
        )

    def _run(self) -> None:
        self._session.run_with_iobinding(self._binding)


@subkernel
def dense(layer: np.ndarray, inputs: np.ndarray, outputs: np.ndarray) -> None:
    """Each row of `layer` holds one output's weights, then its bias."""
    for i in range(len(outputs)):
        total = layer[i, len(inputs)]
        for k in range(len(inputs)):
            total += layer[i, k] * inputs[k]
        outputs[i] = total


@subkernel
def sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))
