"""MediaPipe's BlazeFace detectors (Bazarevsky et al., 2019), run by LiteRT."""

import functools
import math
import os
import struct
import threading
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from tracker.detection.detector import Detection, roll_of
from tracker.errors import ModelError
from tracker.face import Box
from tracker.geometry import iou

# Low, because the landmarker checks every box.
LEAST_SCORE = 0.25
SAME_FACE = 0.3
# The side of the squares that the far net was trained on, and the smallest face that it finds.
FAR_SIDE, FAR_FACE = 192, 10
# Each shape takes up to 20 MB, and photos come in many.
KEPT_SHAPES = 6

_stderr = threading.Lock()


def model_path(far: bool) -> Path:
    name = f"face_detection_{'full_range_sparse' if far else 'short_range'}.tflite"
    path = Path(str(files("tracker.detection") / name))
    if not path.is_file():
        raise ModelError(f"{path} is missing: installing the package with pip puts it there")
    return path


class BlazeFace:
    """The short-range net finds faces from a sixth of the picture; the `far` one, from 10 px.

    Both take any shape, so a wide picture need not shrink into a square.
    """

    def __init__(self, far: bool) -> None:
        self._far = far
        self._net = functools.lru_cache(KEPT_SHAPES)(functools.partial(_Net, model_path(far), far))

    def side_for(self, width: int, height: int, smallest: float = math.inf) -> int:
        """The longer side at which the net should see a picture with faces of `smallest` pixels."""
        long, short = max(width, height), min(width, height)
        if self._far:
            return max(round(long * FAR_FACE / smallest), FAR_SIDE)
        return min(max(round(96 * long / short), 128), 320)

    def detect(self, image: np.ndarray, side: int = 0, mirrored: bool = False) -> list[Detection]:
        """With `mirrored` the net sees the mirror image, in which it misses other faces."""
        height, width = image.shape[:2]
        scale = (side or self.side_for(width, height)) / max(width, height)
        wide, high = max(round(width * scale), 1), max(round(height * scale), 1)
        unit = 32 if self._far else 16
        shape = (-(-high // unit) * unit, -(-wide // unit) * unit)
        left, top = (shape[1] - wide) // 2, (shape[0] - high) // 2
        small = cv2.resize(image, (wide, high))
        scores, found = self._net(shape).run(cv2.flip(small, 1) if mirrored else small, left, top)
        found -= (left, top)
        if mirrored:  # a box's sides change places, and so do the eyes
            found[..., 0] = wide - found[:, [1, 0, 3, 2], 0]
            found[:, 2:, 1] = found[:, [3, 2], 1]
        return _merged(scores, found * (width / wide, height / high) - 0.5)


class _Net:
    def __init__(self, path: Path, far: bool, shape: tuple[int, int]) -> None:
        graph = _reshaped(path.read_bytes(), *shape) if far else path.read_bytes()
        # Each output layer's stride, and its anchors per cell.
        layers = ((4, 1),) if far else ((8, 2), (16, 6))
        self._interpreter = Interpreter(model_content=graph, num_threads=1)
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._interpreter.resize_tensor_input(self._input, (1, *shape, 3))
        _allocate_quietly(self._interpreter)
        self._offsets, self._logits = (d["index"] for d in self._interpreter.get_output_details())
        self._anchors = np.concatenate(
            [
                (
                    np.mgrid[: shape[0] // stride, : shape[1] // stride][::-1].reshape(2, -1).T
                    + 0.5
                ).repeat(count, 0)
                * stride
                for stride, count in layers
            ]
        )

    def run(self, small: np.ndarray, left: int, top: int) -> tuple[np.ndarray, np.ndarray]:
        """The scores (n,) of the anchors that fire, and their box corners and eyes (n, 4, 2)."""
        self._write(small, left, top)
        self._interpreter.invoke()
        logits = self._interpreter.get_tensor(self._logits).ravel()
        firing = np.flatnonzero(logits > math.log(LEAST_SCORE / (1 - LEAST_SCORE)))
        offsets = self._interpreter.tensor(self._offsets)()[0, firing, :8].reshape(-1, 4, 2)
        centres, halves = offsets[:, 0].copy(), offsets[:, 1] / 2
        offsets[:, 0], offsets[:, 1] = centres - halves, centres + halves
        return 1 / (1 + np.exp(-logits[firing])), offsets + self._anchors[firing, None]

    def _write(self, small: np.ndarray, left: int, top: int) -> None:
        # BlazeFace misses faces in a dark picture, so one that is dark all over is brightened.
        white = min(max(1.6 * float(small[::3, ::3].max()), 24), 255)
        canvas = self._interpreter.tensor(self._input)()[0]
        canvas.fill(-1)
        inside = canvas[top : top + len(small), left : left + small.shape[1]]
        np.multiply(cv2.cvtColor(small, cv2.COLOR_BGR2RGB), np.float32(2 / white), out=inside)
        inside -= 1


def _reshaped(graph: bytes, height: int, width: int) -> bytes:
    """The far net for another shape. Only the output sizes of its three upsamplings are fixed."""
    patched = bytearray(graph)
    for stride in (16, 8, 4):
        # A size is stored as its length in bytes and two ints. The build checks the file's hash.
        at = graph.index(struct.pack("<3i", 8, FAR_SIDE // stride, FAR_SIDE // stride))
        struct.pack_into("<2i", patched, at + 4, height // stride, width // stride)
    return bytes(patched)


def _allocate_quietly(interpreter: Interpreter) -> None:
    """LiteRT announces itself on standard error, from C++, and has no switch for that."""
    with _stderr, Path(os.devnull).open("w") as nowhere:
        saved = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            interpreter.allocate_tensors()
        finally:
            os.dup2(saved, 2)
            os.close(saved)


def _merged(scores: np.ndarray, found: np.ndarray) -> list[Detection]:
    """BlazeFace's blending: each face is the weighted mean of the anchors that overlap its best."""
    boxes = [Box(*corners) for corners in found[:, :2].reshape(-1, 4).tolist()]
    waiting, detections = np.argsort(-scores).tolist(), []
    while waiting:
        best = waiting[0]
        same = [i for i in waiting if i == best or iou(boxes[i], boxes[best]) > SAME_FACE]
        waiting = [i for i in waiting if i not in same]
        # Faint anchors place a box badly, so they count only where there is nothing better.
        same = [i for i in same if scores[i] > min(0.5, 0.8 * scores[best])]
        blend = (scores[same] @ found[same].reshape(-1, 8) / scores[same].sum()).tolist()
        detections.append(
            Detection(Box(*blend[:4]), float(scores[best]), roll_of(blend[4:6], blend[6:]))
        )
    return detections
