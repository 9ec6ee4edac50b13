"""Fits the calibrations that `landmarks.confidence` applies. Use faces held out from training."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from tracker.training.evaluation.metrics import is_well_fitted, within_tolerance


def calibrate_points(features: np.ndarray, points: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The calibration of `confidence`, from features (n, 68, f) of fitted points (n, 68, 2)."""
    return fit_calibration(features, within_tolerance(points, truth))


def calibrate_score(
    features: np.ndarray, points: np.ndarray, truth: np.ndarray, background: np.ndarray
) -> np.ndarray:
    """The calibration of `score`, from features (n, f) of fits to faces and (m, f) to none."""
    right = np.concatenate([is_well_fitted(points, truth), np.zeros(len(background), bool)])
    return fit_calibration(np.concatenate([features, background])[:, None], right[:, None])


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
