"""The real window on a virtual screen, driven by keys."""

import subprocess
import sys
import time
from contextlib import closing, contextmanager

import cv2
import numpy as np
import pytest

from tests.kit import LEAR, make_face, packets, table, until
from tracker import open_video
from tracker.live.view import View
from tracker.live.window import TITLE, Window
from tracker.media.frame import ArrayFrame
from tracker.media.write.encoder import VideoWriter


class Screen:
    def __init__(self, env, folder):
        self.env, self.folder = env, folder
        self.window = until(lambda: self.run("xdotool", "search", "--onlyvisible", "--name", TITLE))
        self.run("xdotool", "windowactivate", "--sync", self.window)

    def run(self, *command):
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=30)
        return done.stdout.strip()

    def press(self, key):
        self.run("xdotool", "key", key)
        time.sleep(0.25)  # OpenCV remembers one key at a time

    def snapshot(self):
        before = set(self.folder.glob("*.png"))
        self.press("s")
        (path,) = until(lambda: set(self.folder.glob("*.png")) - before)
        until(lambda: path.read_bytes()[-8:-4] == b"IEND")
        return cv2.imread(str(path))


@contextmanager
def showing(desktop, folder, *arguments):
    command = [*LEAR, "live", *map(str, arguments)]
    with subprocess.Popen(command, env=desktop, cwd=folder) as run:
        try:
            yield Screen(desktop, folder)
            assert run.wait(30) == 0
        finally:
            run.kill()


@pytest.fixture
def long_clip(tmp_path, portrait):
    """Two minutes of the portrait, as numbered pictures to be played at 10 fps."""
    (folder := tmp_path / "frames").mkdir()
    cv2.imwrite(str(folder / "0.jpg"), portrait)
    for index in range(1, 1200):
        (folder / f"{index}.jpg").hardlink_to(folder / "0.jpg")
    return folder, "--fps", 10


def test_keys(desktop, long_clip, receiver, tmp_path):
    address = f"127.0.0.1:{receiver.getsockname()[1]}"
    with showing(desktop, tmp_path, *long_clip, "--opentrack", address) as screen:
        assert until(lambda: packets(receiver))[-1][2] > 20
        screen.press("z")
        until(lambda: any(np.abs(packet).max() < 1 for packet in packets(receiver)))
        screen.press("x")
        until(lambda: any(packet[2] > 20 for packet in packets(receiver)))
        screen.press("r")
        until(lambda: list(tmp_path.glob("*.csv")))
        screen.press("h")
        screen.press("space")
        plain = screen.snapshot()
        packets(receiver)
        screen.press("a")
        assert 100 < (screen.snapshot() != plain).any(axis=2).sum() < 3000
        screen.press("m")
        assert np.array_equal(screen.snapshot()[:60], plain[:60, ::-1])
        screen.press("l")
        assert screen.snapshot().mean() < 0.7 * plain.mean()
        assert not packets(receiver)
        screen.press("space")
        until(lambda: packets(receiver))
        screen.press("q")
    (video,), (results,) = tmp_path.glob("*.mp4"), tmp_path.glob("*.csv")
    assert len(list(open_video(video))) == len(table(results)) > 1


def test_closing_the_window_finishes_the_recording(desktop, short_clip, tmp_path):
    # Stretched to a minute, so that the clip is still playing when the window closes.
    slow = tmp_path / "slow.mp4"
    with closing(VideoWriter(slow, 1)) as writer:
        for frame in open_video(short_clip):
            writer.write(ArrayFrame(frame.index, frame.index * 2, frame.image))
    with showing(desktop, tmp_path, slow, "--record", "take.mp4") as screen:
        screen.snapshot()
        screen.run("xdotool", "windowsize", "--sync", screen.window, "900", "700")
        assert "900x700" in screen.run("xdotool", "getwindowgeometry", screen.window)
        screen.run("wmctrl", "-c", TITLE)
    assert 0 < len(list(open_video(tmp_path / "take.mp4"))) < 30


def test_help_and_readings_are_not_mirrored_and_pixels_are_made_square():
    frame = ArrayFrame(0, 0, np.full((480, 640, 3), 90, np.uint8), pixel_aspect=1.5)
    texts = ["30 fps"], "REC", [("h", "help"), ("q", "quit")]
    plain, mirrored = (View(flag).render(frame, [], *texts) for flag in (False, True))
    assert plain.shape == (480, 960, 3)
    assert np.array_equal(plain, mirrored)
    assert not np.array_equal(plain, View(False).render(frame, [], *texts[:2]))


def test_the_lear_view_copes_with_a_model_that_has_no_votes():
    frame = ArrayFrame(0, 0, np.full((480, 640), 100, np.uint8))
    picture = View(mirrored=False, lear=True).render(frame, [make_face(mode=None)], [])
    assert picture[-1, -1].tolist() == [45] * 3
    assert picture[200:300, 200:400].max() > 200


@pytest.mark.parametrize(
    ("window", "shown"),
    [((400, 300), (30, 40)), ((800, 300), (30, 80)), ((400, 600), (60, 40)), ((0, 0), (30, 40))],
)
def test_windows_is_given_a_picture_in_the_windows_shape(monkeypatch, window, shown):
    pictures = []
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(cv2, "namedWindow", lambda *_: None)
    monkeypatch.setattr(cv2, "resizeWindow", lambda *_: None)
    monkeypatch.setattr(cv2, "getWindowImageRect", lambda _: (0, 0, *window))
    monkeypatch.setattr(cv2, "imshow", lambda _, picture: pictures.append(picture))
    Window((40, 30)).show(np.ones((30, 40), np.uint8))
    assert (pictures[0].shape, pictures[0].sum()) == (shown, 30 * 40)
