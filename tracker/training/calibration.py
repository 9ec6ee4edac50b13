"""Fits the calibrations that `landmarks.confidence` applies. Use faces held out from training."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from tracker.markup import TOLERANCE, eye_distance
from tracker.training.evaluation.metrics import FAILURE, point_errors


def calibrate_points(features: np.ndarray, points: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The calibration of `confidence`, from features (n, 68, f) of fitted points (n, 68, 2)."""
    return fit_calibration(features, point_errors(points, truth) <= TOLERANCE)


def calibrate_score(
    features: np.ndarray, points: np.ndarray, truth: np.ndarray, background: np.ndarray
) -> np.ndarray:
    """The calibration of `score`, from features (n, f) of fits to faces and (m, f) to none."""
    right = np.concatenate([is_well_fitted(points, truth), np.zeros(len(background), bool)])
    return fit_calibration(np.concatenate([features, background])[:, None], right[:, None])


def is_well_fitted(points: np.ndarray, truth: np.ndarray, slack: float = 1.0) -> np.ndarray:
    """What `score` is the probability of, for shapes (n, 68, 2)."""
    # A profile's eye distance is next to nothing, so a frontal face's stands in for it.
    unit = np.maximum(eye_distance(truth), 0.55 * np.ptp(truth, axis=1).max(axis=1))
    return np.linalg.norm(points - truth, axis=-1).mean(axis=1) <= slack * FAILURE * unit


def fit_calibration(features: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Shared weights and a bias for each row, from features (n, rows, f) and outcomes (n, rows)."""
    count, rows, width = features.shape
    flat = features.reshape(-1, width).astype(np.float64)
    mean, deviation = flat.mean(axis=0), flat.std(axis=0) + 1e-6
    row_of_case = sparse.vstack([sparse.identity(rows)] * count)
    cases = sparse.hstack([(flat - mean) / deviation, row_of_case])
    # One imagined case of each outcome keeps the fit finite when all real ones agree.
    cases = sparse.vstack([cases, sparse.csr_matrix((2, width + rows))], format="csr")
    fitted = LogisticRegression(max_iter=1000).fit(cases, [*right.ravel(), False, True])
    weights = fitted.coef_[0, :width] / deviation
    biases = fitted.coef_[0, width:] + fitted.intercept_ - weights @ mean
    return np.column_stack([np.tile(weights, (rows, 1)), biases]).astype(np.float32)
