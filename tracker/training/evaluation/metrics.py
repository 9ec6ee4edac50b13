"""The field's measures of a fit. Errors are shares of the true outer eye-corner distance."""

from typing import NamedTuple

import numpy as np

from tracker.face import Box, bounds
from tracker.markup import TOLERANCE, eye_distance, tolerance_scale

NORMALISER = "outer eye-corner distance"
# A face whose mean error is over this has failed.
FAILURE = 0.10


class Summary(NamedTuple):
    """Over a set of faces, in percent."""

    nme: float
    auc: float
    """The area under the cumulative error distribution, up to `FAILURE`."""
    failure_rate: float


class Reliability(NamedTuple):
    """Probabilities against outcomes, in bins; the empty bins are left out."""

    stated: np.ndarray
    observed: np.ndarray
    cases: np.ndarray

    @property
    def error(self) -> float:
        """The expected calibration error."""
        return float(np.average(np.abs(self.stated - self.observed), weights=self.cases))


def starting_box(points: np.ndarray, rng: np.random.Generator, slack: float = 0.05) -> Box:
    """The bounds of the true points, with each side moved at random by up to `slack` of them."""
    box = np.array(bounds(points))
    return Box(*(box + rng.uniform(-slack, slack, 4) * np.tile(box[2:] - box[:2], 2)).tolist())


def point_errors(points: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The error (..., 68) of each point of shapes (..., 68, 2). A face's NME is their mean."""
    return np.linalg.norm(points - truth, axis=-1) / eye_distance(truth)[..., None]


def within_tolerance(points: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """What `confidence` is the probability of: (..., 68) for shapes (..., 68, 2)."""
    return np.linalg.norm(points - truth, axis=-1) <= TOLERANCE * tolerance_scale(truth)[..., None]


def is_well_fitted(points: np.ndarray, truth: np.ndarray, slack: float = 1.0) -> np.ndarray:
    """What `score` is the probability of, for shapes (..., 68, 2)."""
    errors = np.linalg.norm(points - truth, axis=-1).mean(axis=-1)
    return errors <= slack * FAILURE * tolerance_scale(truth)


def summarise(face_errors: np.ndarray) -> Summary:
    return Summary(
        nme=100 * float(face_errors.mean()),
        auc=100 * float(np.maximum(1 - face_errors / FAILURE, 0).mean()),
        failure_rate=100 * float((face_errors > FAILURE).mean()),
    )


def reliability(probabilities: np.ndarray, right: np.ndarray, bins: int = 10) -> Reliability:
    index = np.minimum(probabilities.ravel() * bins, bins - 1).astype(int)
    cases = np.bincount(index)
    used = cases > 0
    stated, observed = (
        np.bincount(index, values.ravel())[used] / cases[used] for values in (probabilities, right)
    )
    return Reliability(stated, observed, cases[used])
