import json

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from tracker import Landmarker
from tracker.cli.main import app
from tracker.errors import MediaError
from tracker.landmarks.confidence import probability
from tracker.training.calibration import fit_calibration
from tracker.training.evaluation.metrics import point_errors, reliability, starting_box, summarise
from tracker.training.run import Run

RNG = np.random.default_rng


def test_errors_are_shares_of_the_true_outer_eye_distance():
    truth = np.zeros((68, 2))
    truth[45] = 30, 40
    points = truth.copy()
    points[45] += 3, 4
    assert point_errors(points, truth).tolist() == [0.1 * (i == 45) for i in range(68)]


def test_the_summary_of_known_errors():
    assert summarise(np.array([0, 0.05, 0.1, 0.25])) == pytest.approx((10, 37.5, 25))


def test_the_calibration_error_weighs_bins_by_their_cases():
    bins = reliability(np.array([1, 1, 1, 0.25]), np.array([True, True, False, False]))
    assert bins.error == pytest.approx((3 / 3 + 0.25) / 4)


def test_a_starting_box_moves_each_side_by_up_to_a_twentieth():
    corners, rng = np.array([(0, 0), (100, 200)]), RNG(0)
    moves = np.array([starting_box(corners, rng) for _ in range(300)]) - corners.ravel()
    assert np.abs(moves).max(axis=0) == pytest.approx([5, 10, 5, 10], rel=0.03)


def test_calibration_recovers_known_weights_and_biases():
    known = np.array([(1, -0.5, -1), (1, -0.5, 2)])
    features = RNG(0).normal(1, 3, (4000, 2, 2))
    chances = 1 / (1 + np.exp(-(features @ known[0, :2] + known[:, 2])))
    fitted = fit_calibration(features, RNG(1).random(chances.shape) < chances)
    assert fitted == pytest.approx(known, abs=0.15)
    assert probability(known[1], features[0, 1]) == pytest.approx(chances[0, 1])
    assert probability(known[1], np.array([np.nan, 0])) == 0


@pytest.fixture
def labelled(tmp_path, portrait):
    """Two faces: one labelled where the model puts it, and one with its jaw askew."""
    points = Landmarker("ferns").fit(portrait, (172, 165, 352, 335)).points.copy()
    for name in ("right", "$wrong_{ 顔$"):
        cv2.imencode(".png", portrait)[1].tofile(tmp_path / f"{name}.png")
        np.savetxt(tmp_path / f"{name}.pts", points + 1)
        points[1:8], points[9:16] = points[9:16].copy(), points[1:8].copy()
    return tmp_path


def evaluate(*arguments):
    command = ["evaluate", "--model", "ferns", *map(str, arguments)]
    return CliRunner().invoke(app, command, catch_exceptions=False)


def test_evaluate_writes_figures_and_plots(labelled):
    out = labelled / "out"
    printed = evaluate(labelled, "-o", out).output
    figures = json.loads((out / "evaluation.json").read_text())
    wrong, right = figures["per_face"]
    assert right["picture"].endswith("right.png") and right["nme_68"] < 2.5
    assert wrong["nme_68"] > 10 > wrong["nme_51"]
    assert (figures["failure_rate_68"], figures["failure_rate_51"]) == (50, 0)
    assert figures["normaliser"] in printed and f"NME {figures['nme_68']:.2f}" in printed
    for name in ("ced", "calibration", "faces"):
        assert cv2.imread(str(out / f"{name}.png")).std() > 10


@pytest.mark.parametrize("option", ["--details", "--no-details"])
def test_evaluate_measures_the_points_that_tracking_gives(labelled, portrait, option):
    (labelled / "$wrong_{ 顔$.pts").unlink()
    evaluate(labelled, option, "-o", labelled / "out")
    truth = (np.loadtxt(labelled / "right.pts") - 1).astype(np.float32)
    box = starting_box(truth, Run().rng("boxes"))
    face = Landmarker("ferns", details=option == "--details").fit(portrait, box)
    figures = json.loads((labelled / "out" / "evaluation.json").read_text())
    assert figures["nme_68"] == pytest.approx(100 * point_errors(face.points, truth).mean(), 1e-3)


def test_evaluate_names_a_folder_that_it_cannot_write(labelled):
    with pytest.raises(MediaError, match=r"right\.png: cannot write"):
        evaluate(labelled, "-o", labelled / "right.png")


def test_evaluate_keeps_an_earlier_evaluation_and_refuses_other_files(labelled):
    out = labelled / "out"
    out.mkdir()
    (out / "faces.png").write_bytes(b"mine")
    with pytest.raises(MediaError, match=r"will not overwrite .*faces\.png"):
        evaluate(labelled, "-o", out)
    (out / "evaluation.json").write_text("{}")
    assert "earlier-1" in evaluate(labelled, "-o", out).output
    assert [file.read_bytes() for file in sorted(out.glob("earlier-1/*"))] == [b"{}", b"mine"]
