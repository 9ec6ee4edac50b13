"""Results of release 0.1.0 open. It wrote those in `results/`, of the inputs that are made here:

lear track clip.mp4 photo.png -o results --report --no-overlay
"""

import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from tests.clips import SCENE, scenes, table, write_clip
from tracker import open_video
from tracker.cli.main import app

STORED = Path(__file__).with_name("results")


@pytest.fixture
def results(tmp_path):
    write_clip(tmp_path / "clip.mp4", scenes(8))
    cv2.imwrite(str(tmp_path / "photo.png"), SCENE)
    yield (folder := shutil.copytree(STORED, tmp_path / "results"))
    for name in ("clip.csv", "photo.csv"):
        assert (folder / name).read_bytes() == (STORED / name).read_bytes()


def lear(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    ("name", "overlay"), [("clip.mp4", "clip.overlay.mp4"), ("photo.png", "photo.overlay.png")]
)
def test_their_points_are_drawn(results, name, overlay):
    source = results.with_name(name)
    saved = results / f"{source.stem}.csv"
    lear("draw", source, saved)
    frames = zip(open_video(source), open_video(results / overlay), table(saved), strict=True)
    for plain, drawn, row in frames:
        x, y = (
            np.round([float(row[f"{axis}_{n}"]) for n in range(68)]).astype(int) for axis in "xy"
        )
        change = cv2.absdiff(plain.image, drawn.image).max(axis=2)
        assert np.median(change[y, x]) > 20 > np.median(change)


def test_they_are_summarised_with_their_portraits(results):
    lear("summarise", results, "--report")
    people = {row["input"]: row for row in table(results / "people.csv")}
    assert float(people["clip.mp4"]["coverage"]) == 1 and people["clip.mp4"]["blinks"] == ""
    assert [row["input"] for row in table(results / "faces.csv")] == ["photo.png"]
    assert "data:image/jpeg" in (results / "report.html").read_text(encoding="utf-8")
