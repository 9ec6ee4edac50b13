"""Runs both nets on a fitted face, and turns their reading into a `Face`'s details."""

import copy
from typing import Self

import numpy as np

from tracker.details.expression import ExpressionNet
from tracker.details.eyes import EyeNet
from tracker.details.gaze import irises_and_gaze, looks
from tracker.details.reading import BLINK, FIRST_LEARNT, ROWS
from tracker.details.shapes import SHAPES, SIDED
from tracker.face import Expression, Gaze, Pose
from tracker.kernel import kernel
from tracker.landmarks.model import Measures
from tracker.model_file import read_model_file, shipped_file
from tracker.picture import Picture

_FIRST_MIDDLE, _SHAPE_COUNT = FIRST_LEARNT + len(SIDED), len(SHAPES)
_PLACES = {name: place for place, name in enumerate(SHAPES)}


class DetailReader:
    """Its buffers serve one call at a time."""

    def __init__(self) -> None:
        self._nets: list[EyeNet | ExpressionNet] = [
            EyeNet(read_model_file(shipped_file("eyes.npz"))),
            ExpressionNet(read_model_file(shipped_file("expression.npz"))),
        ]

    def clone(self) -> Self:
        """A reader for another thread, which shares the weights."""
        twin = copy.copy(self)
        twin._nets = [net.clone() for net in self._nets]
        return twin

    def read(self, picture: Picture, points: np.ndarray) -> Measures:
        """The reading of the face at `points`, and those points with the eyes placed anew."""
        pixels, points, reading = picture.pixels, points.copy(), np.empty((ROWS, 2), np.float32)
        for net in self._nets:
            net.read(pixels, picture.pixel_aspect, points, reading)
        return Measures(points, reading)


def details_of(
    reading: np.ndarray, points: np.ndarray, pixel_aspect: float, pose: Pose, points_3d: np.ndarray
) -> tuple[np.ndarray, Gaze, Expression]:
    irises, direction, confidence, values = _interpret(
        reading, points, pixel_aspect, pose.rotation, points_3d
    )
    return irises, Gaze(direction, confidence), Expression(_PLACES, values.tolist())


@kernel
def _interpret(
    reading: np.ndarray,
    points: np.ndarray,
    pixel_aspect: float,
    rotation: np.ndarray,
    points_3d: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, float, np.ndarray]:
    """The irises, the gaze's direction and confidence, and the values of `SHAPES`."""
    irises, direction, confidence = irises_and_gaze(
        reading, points, pixel_aspect, rotation, points_3d
    )
    values, filled = np.empty(_SHAPE_COUNT), 0
    for row in range(BLINK, ROWS):
        for side in range(2 if row < _FIRST_MIDDLE else 1):
            values[filled] = reading[row, side]
            filled += 1
    for i, look in enumerate(looks(direction, rotation)):
        values[filled + i] = look
    return irises, direction, confidence, values
