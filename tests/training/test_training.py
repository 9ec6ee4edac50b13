"""`lear train`, on a few warped copies of the portrait."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from tracker import InputError, Landmarker, head_pose
from tracker.cli.main import app
from tracker.markup import LOWER_LIP, RIGHT_MOUTH_CORNER, UPPER_LIP, lid_opening, lip_opening
from tracker.model_file import locate, read_model_file
from tracker.training import job
from tracker.training.data.labels import read_boxes
from tracker.training.data.views import CANVAS, View, in_crop
from tracker.training.evaluation.metrics import point_errors
from tracker.training.lear.modes import assign_modes, head_turn, learn_modes
from tracker.training.run import Run
from tracker.training.synthetic.expressions import _pucker, with_expression
from tracker.training.synthetic.turning import Head

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="needs the train extra")


def train(*arguments):
    return CliRunner().invoke(app, ["train", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("model", "effort", "most"),
    [("lgbp", 1, 0.04), pytest.param("default", 0.001, 0.09, marks=needs_torch)],
)
def test_a_trained_model_fits_its_kind_of_face(labelled, view, tmp_path, model, effort, most):
    assert (
        train(labelled, "--model", model, "--effort", effort, "-o", tmp_path / "own.npz").exit_code
        == 0
    )
    face = Landmarker(tmp_path / "own.npz").fit(view.picture, (36, 40, 140, 140))
    assert point_errors(face.points, view.points).mean() < most
    assert not (tmp_path / "own.npz.checkpoints").exists()


@pytest.mark.parametrize(
    ("model", "stop_at"),
    [("lgbp", "regressors-34"), pytest.param("default", "net-2", marks=needs_torch)],
)
def test_an_interrupted_run_goes_on_to_the_same_model(
    labelled, tmp_path, monkeypatch, model, stop_at
):
    def interrupting(run, name, compute):
        def counted():
            computed.append(name)
            if computed.count(name) == 2 and name == stop_at:
                raise KeyboardInterrupt
            return compute()

        return step(run, name, counted)

    step, computed = Run.step, []
    monkeypatch.setattr(Run, "step", interrupting)
    for name in ("whole", "resumed", "resumed"):
        train(labelled, "--model", model, "--effort", 0.0001, "--seed", 3, "-o", tmp_path / name)
    assert (computed.count("modes"), computed.count(stop_at)) == (2, 3)
    whole, resumed = (read_model_file(tmp_path / name).arrays for name in ("whole", "resumed"))
    assert [name for name in whole if not np.array_equal(whole[name], resumed[name])] == []


def test_a_wrong_folder_of_negatives_is_named(labelled, tmp_path):
    with pytest.raises(InputError, match="nothing: no pictures"):
        train(
            labelled, "--model", "lgbp", "--negatives", tmp_path / "nothing", "-o", tmp_path / "a"
        )


@pytest.mark.parametrize(
    ("row", "words"),
    [("", "no rows"), ("0.png,5,5,1,9", "line 2.*left < right"), ("x.png,1,1,9,9", "x.png")],
)
def test_a_wrong_table_of_boxes_is_named(labelled, row, words):
    (labelled / "boxes.csv").write_text(f"file,left,top,right,bottom\n{row}")
    with pytest.raises(InputError, match=words):
        read_boxes(labelled / "boxes.csv")


@pytest.mark.parametrize("yaw", [-50, 30])
def test_a_turned_face_shows_what_its_points_say(view, yaw):
    turned = Head(view.points).turned(view, yaw, 0, np.full_like(view.picture, 200))
    before, after = (head_pose(v.points, (CANVAS, CANVAS)).yaw for v in (view, turned))
    assert after - before == pytest.approx(yaw, abs=12)
    found = Landmarker().fit(turned.picture, (38, 38, 138, 138)).points
    assert np.linalg.norm(found - turned.points, axis=1).mean() < 3.5


def test_ward_clustering_finds_poses_and_expressions_unaided(view):
    rng, head = np.random.default_rng(0), Head(view.points)
    faces = [
        head.turned(with_expression(view, rng), yaw, 0, view.picture) for yaw in (30, 0.1, -30) * 30
    ]
    shapes = in_crop(np.array([face.points for face in faces]))
    modes = assign_modes(shapes, learn_modes(shapes, 3, rng))
    assert modes[:, 0].tolist() == [0, 1, 2] * 30
    assert head_turn(shapes)[0] < 0 < head_turn(shapes)[2]
    for opening, part in ((lid_opening, 1), (lip_opening, 3)):
        assert (
            opening(shapes[modes[:, part] == 1]).mean()
            > 1.5 * opening(shapes[modes[:, part] == 0]).mean()
        )


@pytest.mark.parametrize("seed", range(8))
def test_a_pucker_is_narrow_and_shut_and_its_points_follow_the_picture(view, seed):
    points = view.points.copy()
    points[LOWER_LIP] = points[UPPER_LIP]
    picture = np.zeros_like(view.picture)
    cv2.circle(picture, points[RIGHT_MOUTH_CORNER].round().astype(int), 2, 200, -1)
    puckered = _pucker(View(picture, points, view.visible), np.random.default_rng(seed))
    assert np.ptp(puckered.points[48:, 0]) < 0.9 * np.ptp(points[48:, 0])
    assert lip_opening(puckered.points) < 0.01
    spot = np.argwhere(puckered.picture > 50).mean(axis=0)[::-1]
    assert spot == pytest.approx(puckered.points[RIGHT_MOUTH_CORNER], abs=1.5)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--model lgbp --from lgbp", "cannot be fine-tuned"),
        ("--model score", "needs --from"),
        ("--model ferns --teacher any", "go with"),
        ("--unlabelled boxes.csv", "to label them"),
        ("--portraits photos --model large", "to label them"),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, words):
    result = train("faces", *options.split())
    assert result.exit_code == 2
    assert words in " ".join(result.output.replace("│", " ").split())


@pytest.mark.parametrize("options", ["--model ferns", "--model detector", "--from default"])
def test_a_model_in_the_way_is_refused_before_any_data_is_read(tmp_path, options):
    (out := tmp_path / "mine.npz").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"will not overwrite .*mine\.npz"):
        train(tmp_path / "absent", *options.split(), "-o", out)
    assert list(tmp_path.iterdir()) == [out] and out.read_bytes() == b"mine"


@pytest.fixture
def quick_trainer(monkeypatch):
    """Training gives the shipped ferns at once, after calling this mock."""
    trainer = mock.Mock(return_value=read_model_file(locate("ferns")))
    monkeypatch.setattr(job, "_trained", trainer)
    monkeypatch.setattr(job, "learn_score", lambda file, *_: file)
    return trainer


def test_a_model_that_is_improved_in_place_is_kept(labelled, tmp_path, quick_trainer):
    out = Path(shutil.copy(locate("default"), tmp_path / "mine.npz"))
    result = train(labelled, "--model", "score", "--from", out, "-o", out)
    assert "will be kept" in result.output.splitlines()[0]
    assert (tmp_path / "earlier-1/mine.npz").read_bytes() == locate("default").read_bytes()
    assert read_model_file(out).method == quick_trainer.return_value.method


def test_a_model_that_appears_during_training_is_kept(labelled, tmp_path, quick_trainer):
    out = tmp_path / "mine.npz"
    quick_trainer.side_effect = lambda *_: out.write_bytes(b"another run's") and mock.DEFAULT
    assert "Earlier model kept" in train(labelled, "--model", "ferns", "-o", out).output
    assert (tmp_path / "earlier-1/mine.npz").read_bytes() == b"another run's"
