from contextlib import closing

import cv2
import numpy as np
import pytest

from tracker import open_video
from tracker.media.frame import ArrayFrame
from tracker.media.write import clips


@pytest.mark.parametrize("room", [0, 7, 1000], ids=lambda frames: f"room for {frames}")
def test_interleaved_clips_keep_each_frame_in_order(tmp_path, monkeypatch, room):
    monkeypatch.setattr(clips, "WAITING_BYTES", room * 32 * 32 * 3)
    random, written = np.random.default_rng(0), {}
    with closing(clips.ClipWriter(29.97)) as writer:
        for index, number in enumerate([*random.integers(0, 4, 60), 4]):
            path, colour = tmp_path / f"0.{number}", random.integers(20, 236, 3)
            image = np.full((32, 32, 3), colour, np.uint8)
            writer.write(path, image, ArrayFrame(index, index / 29.97, image))
            written.setdefault(path, []).append(colour)
            assert sum(len(clip.queue) for clip in writer._clips.values()) <= room
    assert set(tmp_path.iterdir()) == set(written)
    for path, colours in written.items():
        frames = list(open_video(path))
        assert [round(frame.time * 29.97, 2) for frame in frames] == list(range(len(colours)))
        assert np.array([f.image[9, 9] for f in frames]) == pytest.approx(np.array(colours), abs=5)
        assert cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FRAME_COUNT) == len(colours)


@pytest.mark.parametrize(
    ("steps", "rate"),
    [
        ([0.033, 0.034, 0.033] * 9, 30),
        ([1 / 15] * 20, 15),
        ([1 / 30, 2 / 30] * 10, 20),
        ([1 / 30] * 10 + [60] + [1 / 30] * 10, 30),
        ([0, 0], 30),
    ],
    ids=["rounded", "halved", "dropped frames", "paused", "untimed"],
)
def test_the_rate_is_that_of_the_frames_times(tmp_path, steps, rate):
    image = np.zeros((32, 32, 3), np.uint8)
    with closing(clips.ClipWriter(30)) as writer:
        for index, time in enumerate(np.cumsum([0, *steps])):
            writer.write(tmp_path / "a.mp4", image, ArrayFrame(index, time, image))
    assert cv2.VideoCapture(str(tmp_path / "a.mp4")).get(cv2.CAP_PROP_FPS) == pytest.approx(rate)
