"""Blends the mouth net's lips with the landmark model's, and rates the result.

On a plain mouth their mean beats either. The net should win where they differ much and it is
sure, and the model in profile or behind a hand. `training.details.mouth_calibration` fits how much.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from tracker.details import mouth_layout as net
from tracker.details.crops import MOUTH_SIZE, SIDES, facing
from tracker.details.mouth_layout import FIRST_LIP, LIPS
from tracker.details.net import sigmoid
from tracker.geometry import inverse, transform
from tracker.kernel import inner, kernel
from tracker.landmarks.confidence import probability, read_calibration
from tracker.markup import LOWER_LIP, UPPER_LIP
from tracker.model_file import ModelFile

MOUTH_CUES, POINT_CUES = 6, 8
# The net is far better at the gap between the lips, so its odds there are this many times higher.
GAP_ODDS = 5.0
# The points of the inner lips that face each other, counted from the first of the lips.
UPPER, LOWER = np.array(UPPER_LIP) - FIRST_LIP, np.array(LOWER_LIP) - FIRST_LIP


class LipCalibration(NamedTuple):
    """Logistic regressions, as `landmarks.confidence` lays them out."""

    share: np.ndarray
    """The net's share in the points."""
    confidence: np.ndarray

    @classmethod
    def read(cls, file: ModelFile) -> Self:
        return cls(
            read_calibration(file, "share", 1, MOUTH_CUES)[0],
            read_calibration(file, "confidence", LIPS, POINT_CUES),
        )


@kernel
def compare_lips(
    outputs: np.ndarray,
    placement: np.ndarray,
    points: np.ndarray,
    confidence: np.ndarray,
    visibility: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The way (20, 2) from each of the model's points to the net's, in the crop; and the cues."""
    moves = transform(inverse(placement), points[FIRST_LIP:])
    error = doubt = apart = covered = 0.0
    for i in range(LIPS):
        for axis in range(2):
            place = outputs[2 * i + axis] * net.UNIT + (MOUTH_SIZE - 1) / 2
            moves[i, axis] = place - moves[i, axis]
        error += outputs[net.ERRORS + i] / LIPS
        doubt += math.log(1.001 - confidence[FIRST_LIP + i]) / LIPS
        apart += math.hypot(moves[i, 0], moves[i, 1]) / LIPS
        covered += _covered(visibility[FIRST_LIP + i]) / LIPS
    turned = 0.0
    for side in range(len(SIDES)):
        turned = max(turned, 1 - facing(points, side))
    cues = np.empty(MOUTH_CUES, np.float32)
    cues[0], cues[1], cues[2] = error, doubt, math.log(apart + 0.1)
    cues[3], cues[4], cues[5] = turned, sigmoid(outputs[net.HIDDEN]), covered
    return moves, cues


@kernel
def blend_lips(
    outputs: np.ndarray,
    placement: np.ndarray,
    points: np.ndarray,
    confidence: np.ndarray,
    visibility: np.ndarray,
    weights: np.ndarray,
    calibration: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Move the lips' `points` in place. Gives all points' confidence, and the lips' cues for it."""
    moves, mouth = compare_lips(outputs, placement, points, confidence, visibility)
    share = probability(weights, mouth)
    gap_share = GAP_ODDS * share / (GAP_ODDS * share + 1 - share)
    rated, cues = confidence.copy(), np.empty((LIPS, POINT_CUES), np.float32)
    for i in range(LIPS):
        sure, error = confidence[FIRST_LIP + i], outputs[net.ERRORS + i]
        odds = math.log((sure + 1e-3) / (1.001 - sure))
        cues[i, 0], cues[i, 1], cues[i, 2] = odds, error, share
        cues[i, 3], cues[i, 4] = share * odds, share * error
        cues[i, 5] = math.log(math.hypot(moves[i, 0], moves[i, 1]) + 1)
        cues[i, 6], cues[i, 7] = _covered(visibility[FIRST_LIP + i]), share * mouth[5]
        rated[FIRST_LIP + i] = probability(calibration[i], cues[i])

    for axis in range(2):
        for i in range(len(UPPER)):
            opening = (gap_share - share) * (moves[LOWER[i], axis] - moves[UPPER[i], axis]) / 2
            _move(points[FIRST_LIP + LOWER[i]], placement, axis, opening)
            _move(points[FIRST_LIP + UPPER[i]], placement, axis, -opening)
        for i in range(LIPS):
            _move(points[FIRST_LIP + i], placement, axis, share * moves[i, axis])
    return rated, cues


@inner
def _covered(visibility: float) -> float:
    """0 from a model that cannot tell."""
    return 0.0 if math.isnan(visibility) else 1.0 - visibility


@inner
def _move(point: np.ndarray, placement: np.ndarray, axis: int, pixels: float) -> None:
    """Along one of the crop's axes."""
    point[0] += pixels * placement[0, axis]
    point[1] += pixels * placement[1, axis]
