import cv2
import numpy as np
import pytest

from tracker.face import Box, bounds
from tracker.landmarks.ferns.model import FernModel
from tracker.landmarks.loading import load_model
from tracker.picture import ArrayPicture
from tracker.training.data.datasets import Sample
from tracker.training.evaluation.metrics import point_errors
from tracker.training.ferns import trainer
from tracker.training.run import Run


@pytest.fixture
def sample(portrait, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), portrait)
    fit = load_model("ferns").start(ArrayPicture(portrait), Box(172, 165, 352, 335))
    return Sample(tmp_path / "a.png", fit.points)


def test_a_run_learns_and_resumes_to_the_same_model(sample, tmp_path, monkeypatch):
    def train(run):
        return trainer.train_ferns([sample] * 4, [sample], run)

    def boost(*arguments):
        boosted.append(None)
        if len(boosted) == 6:
            raise KeyboardInterrupt
        return boost_stage(*arguments)

    whole = train(Run(seed=3, effort=0.001))
    fit = FernModel(whole).start(ArrayPicture(sample.image()), bounds(sample.points))
    assert point_errors(fit.points, sample.points).mean() < 0.05

    boosted, boost_stage = [], trainer.boost_stage
    monkeypatch.setattr(trainer, "boost_stage", boost)
    run = Run(seed=3, effort=0.001).resumable(tmp_path, [sample])
    with pytest.raises(KeyboardInterrupt):
        train(run)
    resumed = train(run)
    assert len(boosted) == len(whole.arrays["anchors"]) + 1
    assert all(np.array_equal(whole.arrays[name], resumed.arrays[name]) for name in whole.arrays)


def test_other_data_or_settings_do_not_share_checkpoints(sample, tmp_path):
    moved = Sample(sample.picture, sample.points + 1)
    cases = [(Run(), sample), (Run(seed=1), sample), (Run(effort=2), sample), (Run(), moved)]
    assert len({run.resumable(tmp_path, [face]).checkpoints for run, face in cases}) == 4
