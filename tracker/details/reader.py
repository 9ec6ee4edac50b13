"""Runs the nets on a fitted face, and turns their reading into a `Face`'s details."""

import copy
from collections.abc import Container
from typing import Self

import numpy as np

from tracker.details.expression import ExpressionNet
from tracker.details.eyes import EyeNet
from tracker.details.gaze import irises_and_gaze, looks
from tracker.details.lips import LipCalibration, blend_lips
from tracker.details.mouth import MouthNet
from tracker.details.reading import BLINK, FIRST_LEARNT, ROWS
from tracker.details.refinement import PARTS
from tracker.details.shapes import LOOKS, MIDDLE, MOUTH, SHAPES, SIDED, both_sides
from tracker.face import Expression, Gaze, Pose
from tracker.kernel import kernel
from tracker.landmarks.model import Fit, Measures
from tracker.model_file import read_model_file, shipped_file
from tracker.picture import Picture

NETS = ("eyes", "expression", "mouth")
_FIRST_MIDDLE, _SHAPE_COUNT = FIRST_LEARNT + len(SIDED), len(SHAPES)
_VALUES = (*both_sides("eyeBlink", *SIDED), *MIDDLE, *MOUTH, *both_sides(*LOOKS))
_PLACES = {name: _VALUES.index(name) for name in SHAPES}


class DetailReader:
    """It moves the points of the `refined` parts. Its buffers serve one call at a time."""

    def __init__(self, refined: Container[str] = PARTS) -> None:
        eyes, expression, mouth = (read_model_file(shipped_file(f"{name}.npz")) for name in NETS)
        self._eyes, self._expression = EyeNet(eyes, "eyes" in refined), ExpressionNet(expression)
        self._mouth, self._calibration = MouthNet(mouth), LipCalibration.read(mouth)
        self._moves_lips = "lips" in refined

    def clone(self) -> Self:
        """A reader for another thread, which shares the weights."""
        twin = copy.copy(self)
        twin._eyes, twin._expression = self._eyes.clone(), self._expression.clone()
        twin._mouth = self._mouth.clone()
        return twin

    def read(self, picture: Picture, fit: Fit) -> None:
        """Set the fit's `measures`, with eyes and lips placed anew, and `reported_confidence`."""
        pixels, points, reading = picture.pixels, fit.points.copy(), np.empty((ROWS, 2), np.float32)
        self._eyes.read(pixels, picture.pixel_aspect, points, reading)
        # It was trained on the landmark model's lips, so it comes before they move.
        self._expression.read(pixels, picture.pixel_aspect, points, reading)
        outputs, placement = self._mouth.read(picture, points, reading)
        if self._moves_lips:
            fit.reported_confidence, _ = blend_lips(
                outputs, placement, points, fit.confidence, fit.visibility, *self._calibration
            )
        fit.measures = Measures(points, reading)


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
    """The irises, the gaze's direction and confidence, and the values of `_VALUES`."""
    irises, direction, confidence, look = irises_and_gaze(
        reading, points, pixel_aspect, rotation, points_3d
    )
    values, filled = np.empty(_SHAPE_COUNT), 0
    for row in range(BLINK, ROWS):
        for side in range(2 if row < _FIRST_MIDDLE else 1):
            values[filled] = reading[row, side]
            filled += 1
    for i, value in enumerate(looks(look, rotation)):
        values[filled + i] = value
    return irises, direction, confidence, values
