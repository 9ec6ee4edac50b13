"""An 8-bit net that turns both sides' crops into features. The layers after it are in floats."""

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

    def __init__(self, file: ModelFile, height: int, width: int) -> None:
        graph = file.array("graph", np.uint8, None).tobytes()
        try:
            self._session = open_session(graph)
            self._bind_buffers((2, height // TILE, width // TILE, TILE * TILE))
            self._run()
        except Exception as error:  # ONNX Runtime's errors share no base
            raise ModelError(f"the {file.method} net is damaged") from error

    def clone(self) -> Self:
        """A net for another thread, which shares the weights."""
        twin = copy.copy(self)
        twin._bind_buffers(self._tiles.shape)
        return twin

    def _bind_buffers(self, shape: tuple[int, ...]) -> None:
        self._tiles = np.zeros(shape, np.float32)
        self._features = np.zeros((2, FEATURES), np.float32)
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
