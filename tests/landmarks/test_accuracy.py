"""Every shipped model stays near its figures in docs/benchmarks.md."""

import numpy as np
import pytest

from tracker import Landmarker
from tracker.shipped import LANDMARK_MODELS
from tracker.training.data.datasets import read_dataset
from tracker.training.evaluation.scoring import Evaluation
from tracker.training.run import Run

# NME on 300-W's common and challenging sets, and the calibration error of `confidence`.
MEASURED = {
    "default": (3.11, 5.14, 0.013),
    "lgbp": (4.09, 6.55, 0.012),
    "ferns": (3.60, 6.85, 0.013),
}


@pytest.mark.parametrize("model", LANDMARK_MODELS)
def test_accuracy_on_300w(data, model):
    common, challenging = (
        Evaluation.of(
            Landmarker(model, details=False),
            read_dataset([data / "300w" / "test" / name for name in sets]),
            Run(),
        )
        for sets in (("helen", "lfpw"), ("ibug",))
    )
    both = Evaluation(
        [*common.samples, *challenging.samples],
        [*common.faces, *challenging.faces],
        np.concatenate([common.errors, challenging.errors]),
        np.concatenate([common.right, challenging.right]),
    )
    *errors, calibration = MEASURED[model]
    assert [100 * part.errors.mean() for part in (common, challenging)] == pytest.approx(
        errors, rel=0.02
    )
    assert both.reliability.error < 1.1 * calibration
