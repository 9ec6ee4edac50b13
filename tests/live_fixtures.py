"""Fixtures for cameras, streams and the window."""

import itertools
import os
import shutil
import socket
import subprocess
import threading
from contextlib import closing

import cv2
import pytest

from tests.kit import FakeCamera, StreamServer, until
from tracker.media.live import device, feed
from tracker.media.write.encoder import VideoWriter
from tracker.pipeline.demo import RATE, clip_frames


@pytest.fixture(scope="session")
def short_clip(tmp_path_factory):
    """The first second of the demo's clip."""
    path = tmp_path_factory.mktemp("live") / "short.mp4"
    with closing(VideoWriter(path, RATE)) as writer:
        for frame in itertools.islice(clip_frames(), RATE):
            writer.write(frame)
    return path


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(device, "WAKING", 0.1)
    monkeypatch.setattr(device, "HICCUP", 0.05)
    monkeypatch.setattr(feed, "RECONNECT", 0.02)


@pytest.fixture
def camera(monkeypatch, portrait, impatient, tmp_path):
    fake = FakeCamera(portrait)
    monkeypatch.setattr(cv2, "VideoCapture", fake)
    monkeypatch.setattr(device, "DEVICES", tmp_path)
    monkeypatch.setattr(device, "DESCRIPTIONS", tmp_path / "sys")
    yield fake
    fake.running.set()


@pytest.fixture
def server(portrait, short_clip):
    with StreamServer(portrait, short_clip) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.closed.set()
        server.shutdown()


@pytest.fixture
def receiver():
    """opentrack's end of the wire."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.setblocking(False)
        yield receiver


@pytest.fixture(scope="session")
def desktop():
    """The environment of a virtual screen with a window manager."""
    if missing := [t for t in ("Xvfb", "openbox", "xdotool", "wmctrl") if not shutil.which(t)]:
        pytest.skip(f"needs {', '.join(missing)}")
    quiet = {"stderr": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1400x900x24"]
    with subprocess.Popen(command, **quiet) as screen:
        env = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
        with subprocess.Popen(["openbox"], env=env, **quiet) as manager:
            try:
                until(lambda: subprocess.run(["wmctrl", "-m"], env=env, **quiet).returncode == 0)
                yield env
            finally:
                manager.kill()
                screen.terminate()
