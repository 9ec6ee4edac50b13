"""The details move a trained model's eyes and lips only where they place them better."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest

from tracker import Landmarker, ModelError
from tracker.details.refinement import PARTS, refined_parts
from tracker.model_file import locate, read_model_file
from tracker.training.data.datasets import Sample
from tracker.training.details.refinement import with_refined_parts
from tracker.training.run import Run


@pytest.fixture(scope="module")
def default():
    return read_model_file(locate("default"))


@pytest.mark.parametrize("own", [["eyes"], ["lips"], ["eyes", "lips"], []])
def test_training_records_the_parts_that_the_model_places_better(default, astronaut, tmp_path, own):
    bare, whole = (Landmarker(details=d).detect(astronaut)[0] for d in (False, True))
    kept = np.isin(range(68), [point for part in own for point in PARTS[part]])
    # Far enough that way that the fit's own noise cannot decide.
    labels = whole.points + np.where(kept[:, None], -3, 2) * (whole.points - bare.points)
    cv2.imwrite(str(tmp_path / "face.png"), astronaut)
    faces = 4 * [Sample(tmp_path / "face.png", labels.astype(np.float32))]
    with_refined_parts(default, faces, Run()).write(tmp_path / "mine.npz")

    face = Landmarker(tmp_path / "mine.npz").detect(astronaut)[0]
    assert np.array_equal(face.points[kept], bare.points[kept])
    assert np.abs(face.points - whole.points)[~kept].max() < 0.1
    assert np.array_equal(face.confidence, bare.confidence) == ("lips" in own)
    assert np.abs(face.irises - whole.irises).max() < 0.1
    assert dict(face.expression) == pytest.approx(dict(whole.expression), abs=0.1)


def test_a_net_from_before_the_record_keeps_its_points_unless_it_is_ours(default, tmp_path):
    default.with_arrays({"biases": default.arrays["biases"] + 0.01}).write(tmp_path / "tuned.npz")
    assert not refined_parts(tmp_path / "tuned.npz")
    for name in ("default", "ferns"):
        assert list(refined_parts(shutil.copy(locate(name), tmp_path))) == list(PARTS)


def test_a_damaged_record_is_refused(default, tmp_path):
    replace(default, settings={**default.settings, "refined": 3}).write(tmp_path / "a.npz")
    with pytest.raises(ModelError, match="'refined' is not a list"):
        Landmarker(tmp_path / "a.npz")
