"""The folder in which examples run, and stand-ins for what a test cannot have."""

import functools
import logging
import os
import shutil
from unittest import mock

import cv2
import numpy as np
import pytest

import tracker
from tests.clips import SCENE, scenes, write_clip
from tests.docs.pages import ROOT
from tracker.batch import run
from tracker.cli import live
from tracker.cli.main import app
from tracker.cli.train import train
from tracker.live import controls
from tracker.media.live import capture
from tracker.training import job
from tracker.urls import is_url


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """What a reader is taken to have, all made of one small portrait."""
    folder = tmp_path_factory.mktemp("inputs")
    labelled = ["my-faces/anna.jpg", "my-faces/ben.jpg", "my-test-faces/cleo.jpg"]
    frames = [f"frames/frame_{number:04}.png" for number in range(3)]
    for name in (
        "photo.jpg",
        "photos/a.jpg",
        "test-photos/b.jpg",
        "my-photos/a.jpg",
        *labelled,
        *frames,
    ):
        (folder / name).parent.mkdir(exist_ok=True)
        cv2.imwrite(str(folder / name), SCENE)
    (face,) = tracker.Landmarker().detect(SCENE)
    for name in labelled:
        np.savetxt((folder / name).with_suffix(".pts"), face.points + 1)
    box = ",".join(map(str, face.box))
    (folder / "my-photos/boxes.csv").write_text(f"file,left,top,right,bottom\na.jpg,{box}\n")
    (folder / "study/day1").mkdir(parents=True)
    shutil.copy(write_clip(folder / "talk.mp4", scenes(8)), folder / "study/day1/a.mp4")
    (folder / "docs").mkdir()
    shutil.copy(ROOT / "docs/columns.md", folder / "docs")
    return folder


@pytest.fixture
def workspace(inputs, tmp_path, monkeypatch, caplog, no_hardware, no_training):
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "workspace"))
    # Commands set the log's level and the environment; both are put back.
    caplog.set_level(logging.WARNING, "tracker")
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture
def no_hardware(monkeypatch, camera, receiver):
    """Every live source plays the clip once, packets go to `receiver`, and clusters work here."""
    open_camera, parse_address, run_batch = capture.open_camera, live.parse_address, run.run_batch

    def play_clip(source=0, **options):
        assert str(source).isdecimal() or is_url(source) or os.path.lexists(source), source
        return open_camera("talk.mp4", **options | {"loop": False})

    def to_receiver(text, port):
        parse_address(text, port)
        return receiver.getsockname()

    def run_here(jobs, request, workers, scheduler, progress):
        return run_batch(jobs, request, workers, None, progress)

    monkeypatch.setattr(capture, "open_camera", play_clip)
    monkeypatch.setattr(tracker, "open_camera", play_clip)
    monkeypatch.setattr(live, "parse_address", to_receiver)
    monkeypatch.setattr(run, "run_batch", run_here)
    monkeypatch.setattr(controls, "Window", lambda size: mock.Mock(**{"key.return_value": ""}))


@pytest.fixture
def no_training(monkeypatch):
    """`lear train` checks its options and its data's paths, then copies a shipped model."""

    (command,) = (each for each in app.registered_commands if each.callback is train)

    @functools.wraps(train)
    def copy_model(data, out, model, **options):
        train(data=data, out=out, model=model, **options)
        assert all(path.exists() or str(path).startswith("$") for path in data)
        out.parent.mkdir(exist_ok=True)
        shipped = "detector.npz" if model == "detector" else "default.npz"
        shutil.copy(ROOT / "models" / shipped, out)

    monkeypatch.setattr(command, "callback", copy_model)
    for name in dir(job):
        if name.endswith("_to_file"):
            monkeypatch.setattr(job, name, mock.Mock())
