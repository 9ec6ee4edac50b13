"""The eye net: irises, blinks, and lids that close."""

import math

import numpy as np

from tracker.details import eye_layout as net
from tracker.details.crops import (
    EYE_SIZE,
    SIDES,
    facing,
    place_on_eye,
    ramp,
    tile,
)
from tracker.details.net import FEATURES, Net, dense, sigmoid
from tracker.details.reading import BLINK, CLEAR, IRISES, OFFSETS, SEEN
from tracker.kernel import kernel, subkernel
from tracker.landmarks import crop
from tracker.model_file import ModelFile

# The net's share in the points of an open eye. It has all of a shut eye's.
OPEN_SHARE = 0.7
# A crop's pixel covers this many of the picture's when the eye is 4 px wide, and 16.
TINY, LARGE = 0.16, 0.64
# Of an open eye and of one all but shut: the lids' gap in crop pixels, and the `SHUT` logit.
OPEN_GAP, SHUT_GAP = 7.5, 1.0
OPEN_LOGIT, SHUT_LOGIT = -6.0, 1.5


class EyeNet(Net):
    def __init__(self, file: ModelFile, moves_points: bool = True) -> None:
        super().__init__(file, (2, 1, EYE_SIZE, EYE_SIZE))
        self._head = file.array("head", np.float32, net.OUTPUTS, FEATURES + 1)
        self._moves_points = moves_points

    def read(
        self, pixels: np.ndarray, pixel_aspect: float, points: np.ndarray, reading: np.ndarray
    ) -> None:
        """Fill the eyes' rows of `reading`, and move the eyes' `points` in place."""
        _show(pixels, pixel_aspect, points, self._tiles)
        self._run()
        _interpret(self._features, self._head, self._moves_points, pixel_aspect, points, reading)


@kernel
def _show(pixels: np.ndarray, pixel_aspect: float, points: np.ndarray, tiles: np.ndarray) -> None:
    eye = np.empty((EYE_SIZE, EYE_SIZE), np.float32)
    for side in range(2):
        crop.cut(pixels, place_on_eye(points, side, pixel_aspect), eye)
        crop.normalise(eye)
        tile(eye, tiles[side], 0, False)


@kernel
def _interpret(
    features: np.ndarray,
    head: np.ndarray,
    moves_points: bool,
    pixel_aspect: float,
    points: np.ndarray,
    reading: np.ndarray,
) -> None:
    outputs, places = np.empty(net.OUTPUTS, np.float32), np.empty((net.PLACES, 2), np.float32)
    right, left = range(2)  # a kernel is compiled anew for each literal that it is given
    placements = place_on_eye(points, right, pixel_aspect), place_on_eye(points, left, pixel_aspect)
    for side, placement in enumerate(placements):
        dense(head, features[side], outputs)
        for i in range(net.PLACES):
            x = outputs[2 * i] * net.UNIT + (EYE_SIZE - 1) / 2
            y = outputs[2 * i + 1] * net.UNIT + (EYE_SIZE - 1) / 2
            for axis in range(2):
                places[i, axis] = (
                    placement[axis, 0] * x + placement[axis, 1] * y + placement[axis, 2]
                )
        scale = math.hypot(placement[0, 0] * pixel_aspect, placement[1, 0])
        shut, shown = sigmoid(outputs[net.SHUT]), sigmoid(-outputs[net.HIDDEN])

        share = ramp(shown, 0.3, 0.9) * (OPEN_SHARE + (1 - OPEN_SHARE) * ramp(shut, 0.1, 0.6))
        share, eye = share * moves_points, SIDES[side, 36:42]
        for axis in range(2):
            for i in range(6):
                points[eye[i], axis] += share * (
                    places[net.OUTLINE + i, axis] - points[eye[i], axis]
                )
            iris, corners = (
                places[net.IRIS, axis],
                (points[eye[0], axis] + points[eye[3], axis]) / 2,
            )
            reading[IRISES + side, axis] = (iris - corners) / scale
            reading[OFFSETS + side, axis] = (iris - places[net.SOCKET, axis]) / scale
        reading[SEEN, side], reading[BLINK, side] = shown, max(shut, shown * _lowered(outputs))
        reading[CLEAR, side] = sigmoid(outputs[net.CLEAR]) * ramp(scale, TINY, LARGE)

    for side in range(2):
        faced = facing(points, side)
        reading[CLEAR, side] *= 0.25 + 0.75 * faced
        # An eye that is turned away is taken to blink with the other.
        reading[BLINK, side] += (1 - faced) * (reading[BLINK, 1 - side] - reading[BLINK, side])


@subkernel
def _lowered(outputs: np.ndarray) -> float:
    """How far the lids have closed. The chance that an eye is shut stays near 0 until half way.

    Both signs must agree: narrow eyes have a small gap, and blurred ones a logit nearer to 0.
    """
    gap = 0.0
    for i in range(2):
        upper, lower = outputs[2 * net.UPPER_LID[i] + 1], outputs[2 * net.LOWER_LID[i] + 1]
        gap += net.UNIT * (lower - upper) / 2
    return min(ramp(gap, OPEN_GAP, SHUT_GAP), ramp(outputs[net.SHUT], OPEN_LOGIT, SHUT_LOGIT))
