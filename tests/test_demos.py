import ast
import runpy
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import tracker

DEMOS = Path(__file__).parents[1] / "demos"


def demo(name, *arguments, **options):
    command = [sys.executable, DEMOS / f"{name}.py", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("path", sorted(DEMOS.glob("*.py")), ids=lambda path: path.stem)
def test_only_public_names_are_used(path):
    imports = [n for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.ImportFrom)]
    (ours,) = [node for node in imports if node.module.startswith("tracker")]
    assert ours.module == "tracker"
    assert {alias.name for alias in ours.names} <= set(tracker.__all__)


def test_webcam_on_a_screen(desktop, short_clip):
    assert demo("webcam", short_clip, env=desktop) == ""


def test_webcam_draws_until_q(camera, portrait, monkeypatch):
    shown = []
    monkeypatch.setattr(sys, "argv", ["webcam.py"])
    monkeypatch.setattr(cv2, "imshow", lambda _, picture: shown.append(picture))
    monkeypatch.setattr(cv2, "waitKey", lambda _: ord("q") if len(shown) == 3 else -1)
    runpy.run_path(str(DEMOS / "webcam.py"))
    assert (shown[2] != portrait)[150:340, 170:380].any(axis=2).sum() > 1000
    assert camera.handles == 0


def test_annotate_and_plot(short_clip, tmp_path):
    assert "Faces: 1." in demo("annotate_and_plot", short_clip, tmp_path)
    assert len(list(tracker.open_video(tmp_path / "short.annotated.mp4"))) == 30
    assert cv2.imread(str(tmp_path / "short.pose.png")).std() > 10


def test_solve_pnp_agrees_with_our_pose(short_clip):
    rows = np.loadtxt(demo("solve_pnp", short_clip).splitlines(), skiprows=1)
    assert len(rows) == 30
    assert np.abs(rows[:, 1:4] - rows[:, 5:8]).mean() < 5
    assert rows[:, 8] == pytest.approx(rows[:, 4], rel=0.15)


def test_glasses_go_around_the_eyes(short_clip, tmp_path):
    demo("glasses", short_clip, tmp_path / "glasses.mp4")
    plain, worn = (list(tracker.open_video(p)) for p in (short_clip, tmp_path / "glasses.mp4"))
    assert len(worn) == len(plain)
    (face,) = tracker.Landmarker().detect(plain[-1])
    y, x = np.nonzero(cv2.absdiff(plain[-1].image, worn[-1].image).max(axis=2) > 60)
    eyes = face.points[36:48]
    assert x.min() < eyes[:, 0].min() and x.max() > eyes[:, 0].max()
    assert (x.mean(), y.mean()) == pytest.approx(
        eyes.mean(axis=0), abs=float(np.ptp(eyes[:, 0])) / 10
    )


def test_a_still_portrait_does_not_blink(short_clip):
    assert "blinks: 0," in demo("blinks_and_nods", short_clip)


def test_real_blinks_are_counted(data, monkeypatch, capsys):
    """The clip's first eight seconds show four. They are read at full speed."""
    monkeypatch.setattr(tracker, "open_camera", lambda path: tracker.open_video(path, end=8))
    runpy.run_path(str(DEMOS / "blinks_and_nods.py"))["main"](data / "video" / "blinks.mp4")
    assert "blinks: 4," in capsys.readouterr().out
