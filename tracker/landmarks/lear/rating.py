"""From the evidence's raw measures to calibrated confidence, visibility and score."""

import math

import numpy as np

from tracker.kernel import single, subkernel
from tracker.landmarks.confidence import probability
from tracker.landmarks.lear.evidence import DOUBT, SPREAD, VISIBLE, X, Y
from tracker.markup import POINTS

POINT_FEATURES = 7
FACE_FEATURES = 4


@subkernel
def features_of(
    estimates: np.ndarray, strains: np.ndarray, face_margin: float
) -> tuple[np.ndarray, np.ndarray]:
    """What the calibrations read: (68, 7) for the points and (4,) for the face."""
    points = np.empty((POINTS, POINT_FEATURES), np.float32)
    doubt = hidden = strain = 0.0
    for i in range(POINTS):
        visible = estimates[i, VISIBLE]
        points[i, 0] = math.log(max(estimates[i, DOUBT], single(0.1)))
        points[i, 1] = math.log(estimates[i, SPREAD] + single(0.1))
        points[i, 2] = 0 if math.isnan(visible) else 1 / (1 + math.exp(visible))
        points[i, 3] = min(strains[i], single(2))
        doubt, hidden = doubt + points[i, 0] / POINTS, hidden + points[i, 2] / POINTS
        strain += points[i, 3] / POINTS
    eyes = math.hypot(estimates[45, X] - estimates[36, X], estimates[45, Y] - estimates[36, Y])
    for i in range(POINTS):
        points[i, 4], points[i, 5], points[i, 6] = doubt, math.log(eyes + 1), strain
    face = np.empty(FACE_FEATURES, np.float32)
    face[0], face[1], face[2], face[3] = min(max(face_margin, -6.0), 6.0), doubt, hidden, strain
    return points, face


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
