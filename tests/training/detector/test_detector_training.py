"""`lear train --model detector` and `--model score`, on pictures made from the portrait."""

import math

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from tracker import Box, Landmarker
from tracker.cli.main import app
from tracker.model_file import locate, read_model_file
from tracker.picture import as_picture
from tracker.training.data.boxes import read_boxed_photos
from tracker.training.detector.alignment import aligned
from tracker.training.detector.scenes import SIDE, Scenes
from tracker.training.run import Run


def train(*arguments):
    return CliRunner().invoke(app, ["train", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def boxes(portrait, tmp_path):
    """A table of photos with one face each, whose boxes take in the forehead."""
    rows = ["file,left,top,right,bottom"]
    for number in range(12):
        zoom = 0.3 + 0.06 * number
        cv2.imwrite(str(tmp_path / f"{number}.png"), cv2.resize(portrait, None, fx=zoom, fy=zoom))
        rows.append(f"{number}.png," + ",".join(str(zoom * x) for x in (175, 110, 352, 338)))
    (tmp_path / "boxes.csv").write_text("\n".join(rows))
    return tmp_path / "boxes.csv"


def test_the_labels_of_drawn_scenes_are_where_the_faces_are(boxes):
    landmarker, rng, hits = Landmarker(), np.random.default_rng(0), []
    scenes = Scenes([aligned(read_boxed_photos(boxes), landmarker.fitter.model, Run())])
    for picture, faces, _ in (scenes.draw(rng) for _ in range(60)):
        for x, y, size, roll, _ in faces:
            if size > 35 and size / 2 < min(x, y) and max(x, y) < SIDE - size / 2:
                face = landmarker.fit(
                    picture, (x - size / 2, y - size / 2, x + size / 2, y + size / 2)
                )
                middle = np.reshape(face.box, (2, 2)).mean(axis=0)
                turn = math.cos(math.radians(face.pose.roll) - roll)
                hits.append(math.dist(middle, (x, y)) < 0.12 * size and turn > 0.97)
    assert len(hits) > 15 and np.mean(hits) > 0.85


def test_a_detector_is_trained_on_and_used(boxes, portrait, tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    out = tmp_path / "own.npz"
    result = train(boxes, "--model", "detector", "--from", "default", "--effort", 5e-5, "-o", out)
    assert result.exit_code == 0 and not out.with_name("own.npz.checkpoints").exists()
    assert len(Landmarker(detector=out).detect(portrait)) == 1


@pytest.mark.parametrize("model", ["default", "ferns"])
def test_a_retrained_score_knows_an_inverted_fit_and_moves_no_point(
    boxes, portrait, tmp_path, model
):
    for picture in tmp_path.glob("*.png"):
        (face,) = Landmarker().detect(cv2.imread(str(picture)))
        np.savetxt(picture.with_suffix(".pts"), face.points + 1)
    out, options = tmp_path / "own.npz", ["--from", model, "--boxes", boxes, "--effort", 0.05]
    assert train(tmp_path, "--model", "score", *options, "-o", out).exit_code == 0
    old, new = (read_model_file(path).arrays for path in (locate(model), out))
    changed = {name for name in old if not np.array_equal(old[name], new[name])}
    assert "score" in changed and changed <= {"score", "is_face"}
    fitter, picture = Landmarker(out).fitter, as_picture(portrait)
    upright, inverted = (
        fitter.model.start(picture, Box(172, 165, 352, 335), roll) for roll in (0.0, math.pi)
    )
    assert inverted.score < 0.3 and upright.score > 0.7
