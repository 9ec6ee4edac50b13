"""From the evidence's raw measures to calibrated confidence, visibility and score."""

import math
from typing import NamedTuple

import numpy as np

from tracker.kernel import single, subkernel
from tracker.landmarks.confidence import probability
from tracker.landmarks.lear.evidence import ERROR, SPREAD, VISIBLE, X, Y
from tracker.markup import LEAST_SCALE, LEFT_EYE_OUTER, POINTS, RIGHT_EYE_OUTER

POINT_FEATURES = 7
FACE_FEATURES = 4
# The first of those is the face classifier's margin, cut off here.
MARGIN, MOST_MARGIN = 0, 6.0


class Features(NamedTuple):
    """What the calibrations read."""

    points: np.ndarray
    """(68, POINT_FEATURES)."""
    face: np.ndarray
    """(FACE_FEATURES,)."""


@subkernel
def features_of(estimates: np.ndarray, residuals: np.ndarray, face_margin: float) -> Features:
    """From a `SearchResult`, and the margin of the classifier of faces."""
    points = np.empty((POINTS, POINT_FEATURES), np.float32)
    error = hidden = residual = 0.0
    for i in range(POINTS):
        visible = estimates[i, VISIBLE]
        points[i, 0] = math.log(max(estimates[i, ERROR], single(0.1)))
        points[i, 1] = math.log(estimates[i, SPREAD] + single(0.1))
        points[i, 2] = 0 if math.isnan(visible) else 1 / (1 + math.exp(visible))
        points[i, 3] = min(residuals[i], single(2))
        error, hidden = error + points[i, 0] / POINTS, hidden + points[i, 2] / POINTS
        residual += points[i, 3] / POINTS
    scale = math.log(_tolerance_scale(estimates) + 1)
    for i in range(POINTS):
        points[i, 4], points[i, 5], points[i, 6] = error, scale, residual
    face = np.empty(FACE_FEATURES, np.float32)
    face[MARGIN] = min(max(face_margin, -MOST_MARGIN), MOST_MARGIN)
    face[1], face[2], face[3] = error, hidden, residual
    return Features(points, face)


@subkernel
def _tolerance_scale(estimates: np.ndarray) -> float:
    """`markup.tolerance_scale`, of the estimated points."""
    left, right = estimates[LEFT_EYE_OUTER], estimates[RIGHT_EYE_OUTER]
    scale = math.hypot(left[X] - right[X], left[Y] - right[Y])
    for axis in (X, Y):
        low = high = estimates[0, axis]
        for i in range(1, POINTS):
            low, high = min(low, estimates[i, axis]), max(high, estimates[i, axis])
        scale = max(scale, LEAST_SCALE * (high - low))
    return scale


@subkernel
def confidence_of(features: np.ndarray, calibration: np.ndarray) -> np.ndarray:
    confidence = np.empty(POINTS, np.float32)
    for i in range(POINTS):
        confidence[i] = probability(calibration[i], features[i])
    return confidence


@subkernel
def visibility_of(estimates: np.ndarray, points: np.ndarray, width: int, height: int) -> np.ndarray:
    """NaN throughout from a model whose regressors cannot tell."""
    visibility = np.empty(POINTS, np.float32)
    for i in range(POINTS):
        inside = -0.5 <= points[i, 0] <= width - 0.5 and -0.5 <= points[i, 1] <= height - 0.5
        visibility[i] = inside / (1 + math.exp(-estimates[i, VISIBLE]))
    return visibility
