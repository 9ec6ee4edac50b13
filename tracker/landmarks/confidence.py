"""Calibrated probabilities from a model's raw features, by logistic regression.

A calibration is one float32 array (rows, features + 1): each row holds the weights, then the
bias. A point's `confidence` has a row for each landmark, and a face's `score` has one row.
`tracker.training.calibration` fits them.
"""

import math

import numpy as np

from tracker.kernel import subkernel
from tracker.model_file import ModelFile


def read_calibration(file: ModelFile, name: str, rows: int, features: int) -> np.ndarray:
    return file.array(name, np.float32, rows, features + 1)


@subkernel
def probability(row: np.ndarray, features: np.ndarray) -> float:
    """The probability that one row of a calibration gives to `features`; 0 if any is NaN."""
    logit = row[len(features)]
    for index in range(len(features)):
        logit += row[index] * features[index]
    return 1 / (1 + math.exp(-logit)) if logit > -60 else 0.0
