"""The programs of release 0.1.0 and each release's models, from git's history, on today's code."""

import io
import runpy
import shutil
import subprocess
import sys
import zipfile

import cv2
import numpy as np
import pytest

from tests.docs.pages import ROOT, blocks
from tracker import Landmarker, Tracker, open_video

COMMITS = {"0.1.0": "19d899c", "0.2.0": "0924188"}


def checked_out(version, folder, *paths):
    command = ["git", "archive", "--format=zip", "-0", COMMITS[version], *paths]
    try:
        archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("needs a clone with its history")
    zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    return folder


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return checked_out("0.1.0", tmp_path_factory.mktemp("release"), "README.md", "demos")


@pytest.fixture
def demo(release, monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(release / "demos" / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("version", COMMITS)
@pytest.mark.parametrize("name", ["default", "lgbp", "ferns"])
def test_a_model_finds_the_face_where_todays_does(tmp_path, portrait, version, name):
    models = checked_out(version, tmp_path, "models") / "models"
    detector = "default" if version == "0.1.0" else models / "detector.npz"
    (expected,) = Landmarker().detect(portrait)
    (face,) = Tracker(models / f"{name}.npz", detector=detector).update(portrait, 0)
    eye_distance = np.linalg.norm(expected.points[36] - expected.points[45])
    assert np.linalg.norm(face.points - expected.points, axis=1).mean() < 0.05 * eye_distance


def test_the_readmes_program_runs(release, short_clip, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lear-demo").mkdir()
    shutil.copy(short_clip, "lear-demo/portrait-demo.mp4")
    (program,) = (block for block in blocks(release / "README.md") if block.info == "python")
    exec(program.content, {})
    assert capsys.readouterr().out.count("face 0") == 30


def test_annotate_and_plot(demo, short_clip, tmp_path):
    demo("annotate_and_plot", short_clip, tmp_path)
    assert len(list(open_video(tmp_path / "short.annotated.mp4"))) == 30
    assert cv2.imread(str(tmp_path / "short.pose.png")).std() > 10


def test_blinks_and_nods(demo, short_clip):
    assert "blinks: 0," in demo("blinks_and_nods", short_clip)


def test_solve_pnp(demo, short_clip):
    rows = np.loadtxt(demo("solve_pnp", short_clip).splitlines(), skiprows=1)
    assert len(rows) == 30 and np.isfinite(rows).all()


def test_webcam(demo, camera, portrait, monkeypatch):
    shown = []
    monkeypatch.setattr(cv2, "imshow", lambda _, picture: shown.append(picture))
    monkeypatch.setattr(cv2, "waitKey", lambda _: ord("q") if len(shown) == 3 else -1)
    demo("webcam")
    assert (shown[2] != portrait)[150:340, 170:380].any(axis=2).sum() > 1000
