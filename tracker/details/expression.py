"""The expression net: each half of the face, from its pixels and its points."""

import numpy as np

from tracker.details.crops import (
    FACE_SIZE,
    HALF_START,
    HALF_WIDTH,
    SIDES,
    facing,
    place_on_face,
    tile,
)
from tracker.details.net import FEATURES, Net, dense, sigmoid
from tracker.details.reading import FIRST_LEARNT
from tracker.details.shapes import LEARNT, SIDED
from tracker.geometry import inverse, transform
from tracker.kernel import kernel
from tracker.landmarks import crop
from tracker.model_file import ModelFile

# The points that a half is given: chin, brow, nose, eye and lips.
HALF_POINTS = np.array(
    [6, 8, *range(17, 22), 30, 31, 33, *range(36, 42), *range(48, 52), 54, *range(57, 63), 66, 67]
)
INPUTS, HIDDEN = FEATURES + 2 * len(HALF_POINTS), 64
SIDED_COUNT, LEARNT_COUNT = len(SIDED), len(LEARNT)


class ExpressionNet(Net):
    def __init__(self, file: ModelFile) -> None:
        super().__init__(file, (2, 1, FACE_SIZE, HALF_WIDTH))
        self._hidden = file.array("hidden", np.float32, HIDDEN, INPUTS + 1)
        self._head = file.array("head", np.float32, LEARNT_COUNT, HIDDEN + 1)

    def read(
        self, pixels: np.ndarray, pixel_aspect: float, points: np.ndarray, reading: np.ndarray
    ) -> None:
        """Fill the learnt shapes' rows of `reading`."""
        _show(pixels, pixel_aspect, points, self._tiles)
        self._run()
        _interpret(self._features, self._hidden, self._head, pixel_aspect, points, reading)


@kernel
def half_points(points: np.ndarray, pixel_aspect: float) -> np.ndarray:
    """(2, n, 2): each half's points in the face's crop, from its middle; the left's mirrored."""
    placed = transform(inverse(place_on_face(points, pixel_aspect)), points)
    halves, middle = np.empty((2, len(HALF_POINTS), 2), np.float32), (FACE_SIZE - 1) / 2
    for side in range(2):
        for i, point in enumerate(HALF_POINTS):
            halves[side, i, 0] = (placed[SIDES[side, point], 0] - middle) * (1 - 2 * side)
            halves[side, i, 1] = placed[SIDES[side, point], 1] - middle
    return halves


@kernel
def _show(pixels: np.ndarray, pixel_aspect: float, points: np.ndarray, tiles: np.ndarray) -> None:
    # Only the columns that a half covers are cut.
    face = np.empty((FACE_SIZE, FACE_SIZE - 2 * HALF_START), np.float32)
    placement = place_on_face(points, pixel_aspect)
    for axis in range(2):
        placement[axis, 2] += HALF_START * placement[axis, 0]
    crop.cut(pixels, placement, face)
    crop.normalise(face)
    tile(face, tiles[0], 0, False)
    tile(face, tiles[1], 0, True)


@kernel
def _interpret(
    features: np.ndarray,
    hidden_layer: np.ndarray,
    head: np.ndarray,
    pixel_aspect: float,
    points: np.ndarray,
    reading: np.ndarray,
) -> None:
    halves = half_points(points, pixel_aspect).reshape(2, -1)
    inputs, hidden = np.empty(INPUTS, np.float32), np.empty(HIDDEN, np.float32)
    logits = np.empty((2, LEARNT_COUNT), np.float32)
    for side in range(2):
        for i in range(INPUTS):
            inputs[i] = features[side, i] if i < FEATURES else halves[side, i - FEATURES]
        dense(hidden_layer, inputs, hidden)
        for i in range(HIDDEN):
            hidden[i] = max(hidden[i], 0)
        dense(head, hidden, logits[side])
    for side in range(2):
        # A half that is turned away is taken to do as the other does.
        own, other = facing(points, side), facing(points, 1 - side)
        for i in range(LEARNT_COUNT):
            share = own if i < SIDED_COUNT else own / (own + other)
            logit = share * logits[side, i] + (1 - share) * logits[1 - side, i]
            reading[FIRST_LEARNT + i, side] = sigmoid(logit)
