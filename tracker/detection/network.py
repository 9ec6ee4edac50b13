"""The default detector: one pass of a small grey net gives each face's box, score and roll."""

import math
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tracker.detection import layout, nms, pyramid
from tracker.detection.detector import Candidate, Search
from tracker.detection.face_odds import PLAIN_CALIBRATION
from tracker.errors import ModelError
from tracker.face import Box
from tracker.inference import open_session
from tracker.kernel import kernel
from tracker.model_file import read_model_file
from tracker.picture import Picture


class Effort(NamedTuple):
    net_face: int
    """The picture is scaled until the smallest face has this many pixels."""
    step: int
    """Each level is this many times smaller than the last. With 2, a face gets several chances."""
    least_face: int
    """The smallest face that counts on the later levels, in their pixels."""
    least_score: float
    """Low, because the landmark model checks every box."""


FULL, QUICK = Effort(18, 2, 18, 0.25), Effort(15, 4, 45, 0.4)
# A roll whose vector is shorter than this may be off by half a turn, or be no guide at all.
SURE_ROLL = 0.8
# So upright is tried too, unless a roll has this cosine; and the opposite, for a box this sure.
UPRIGHT, WORTH_INVERTING = 0.8, 0.5


class NetFinder:
    keeps_to_window = True
    calibration = PLAIN_CALIBRATION

    def __init__(self, path: Path) -> None:
        file = read_model_file(path)
        try:
            if file.method != "detector":
                raise ModelError(f"its method is {file.method!r}")
            self._units = file.array("units", np.float32, layout.OUTPUTS)
            self._session = open_session(file.array("graph", np.uint8, None).tobytes())
            if "calibration" in file.arrays:
                self.calibration = file.array("calibration", np.float32, len(PLAIN_CALIBRATION))
            self._check_net()
        except ModelError as error:
            raise ModelError(f"{path}: not a usable detector: {error}") from error

    def _check_net(self) -> None:
        side = layout.MULTIPLE
        try:
            heads = self._run(np.zeros((side, side), np.uint8))
        except Exception as error:  # ONNX Runtime's errors share no base
            raise ModelError("its net is damaged") from error
        shapes = [(1, side // stride, side // stride, layout.OUTPUTS) for stride in layout.STRIDES]
        if [head.shape for head in heads] != shapes or not all(np.isfinite(h).all() for h in heads):
            raise ModelError("its net is damaged")

    def _run(self, grey: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, {"tiles": pyramid.tiled(grey)[None]})

    def find(self, picture: Picture, search: Search) -> list[Candidate]:
        left, top, right, bottom = search.window or (0, 0, *picture.size)
        pixels, aspect = picture.pixels[top:bottom, left:right], picture.pixel_aspect
        effort, found = QUICK if search.quick else FULL, []
        scale = effort.net_face / search.min_face
        for number, grey in enumerate(pyramid.levels(pixels, scale * aspect, scale, effort.step)):
            boxes = self._boxes(grey, effort.least_score)
            if number:
                boxes = boxes[boxes[:, nms.SIZE] > effort.least_face]
            # To square pixels of the picture's height, from the window's corner.
            boxes[:, nms.X] *= (right - left) * aspect / grey.shape[1]
            boxes[:, nms.Y : nms.SIZE + 1] *= (bottom - top) / len(grey)
            found.append(boxes)
        boxes = np.concatenate(found)
        merged = nms.weighted_nms(boxes[np.argsort(-boxes[:, nms.SCORE], kind="stable")])
        return [_candidate(box, left, top, aspect) for box in merged.tolist()]

    def _boxes(self, grey: np.ndarray, least_score: float) -> np.ndarray:
        """(n, 6): the box of every cell that fires, measured from the picture's corner."""
        return np.concatenate(
            [
                _decode(head[0], self._units, stride, columns.start, rows.start, least_score)
                for rows, columns in product(*map(pyramid.spans, grey.shape))
                for head, stride in zip(self._run(grey[rows, columns]), layout.STRIDES, strict=True)
            ]
        )


@kernel
def _decode(
    head: np.ndarray, units: np.ndarray, stride: int, left: int, top: int, least_score: float
) -> np.ndarray:
    """The boxes (n, 6) of the cells of a `head` (rows, columns, 6) that reach `least_score`."""
    rows, columns, _ = head.shape
    least_logit = math.log(least_score / (1 - least_score))
    boxes, count = np.empty((rows * columns, 6), np.float32), 0
    for row in range(rows):
        for column in range(columns):
            logit = head[row, column, layout.LOGIT] * units[layout.LOGIT]
            if logit > least_logit:
                cell, box = head[row, column], boxes[count]
                box[nms.SCORE] = 1 / (1 + math.exp(-logit))
                box[nms.X] = left + stride * (column + 0.5 + cell[layout.DX] * units[layout.DX])
                box[nms.Y] = top + stride * (row + 0.5 + cell[layout.DY] * units[layout.DY])
                box[nms.SIZE] = stride * math.exp(cell[layout.LOG_SIZE] * units[layout.LOG_SIZE])
                box[nms.COS] = cell[layout.COS] * units[layout.COS]
                box[nms.SIN] = cell[layout.SIN] * units[layout.SIN]
                count += 1
    return boxes[:count]


def _candidate(box: list[float], left: int, top: int, aspect: float) -> Candidate:
    score, x, y, size, cos, sin = box
    x, y, half, roll = left + x / aspect - 0.5, top + y - 0.5, size / 2, math.atan2(sin, cos)
    rolls = [roll]
    if math.hypot(cos, sin) < SURE_ROLL:
        if score > WORTH_INVERTING:
            rolls.append(roll + math.pi)
        if max(map(math.cos, rolls)) < UPRIGHT:
            rolls.append(0.0)
    return Candidate(
        Box(x - half / aspect, y - half, x + half / aspect, y + half), score, tuple(rolls)
    )
