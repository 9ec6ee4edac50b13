from contextlib import closing

import cv2
import numpy as np
import pytest

from tracker import open_video
from tracker.media.write import clips


@pytest.mark.parametrize("room", [0, 7, 1000], ids=lambda frames: f"room for {frames}")
def test_interleaved_clips_keep_each_frame_in_order(tmp_path, monkeypatch, room):
    monkeypatch.setattr(clips, "WAITING_BYTES", room * 32 * 32 * 3)
    random, written = np.random.default_rng(0), {}
    with closing(clips.ClipWriter(29.97)) as writer:
        for number in [*random.integers(0, 4, 60), 4]:
            path, colour = tmp_path / f"{number}.mp4", random.integers(20, 236, 3)
            writer.write(path, np.full((32, 32, 3), colour, np.uint8))
            written.setdefault(path, []).append(colour)
            assert sum(map(len, writer._queues.values())) <= room
    assert set(tmp_path.iterdir()) == set(written)
    for path, colours in written.items():
        frames = list(open_video(path))
        assert [round(frame.time * 29.97, 2) for frame in frames] == list(range(len(colours)))
        assert np.array([f.image[9, 9] for f in frames]) == pytest.approx(np.array(colours), abs=5)
        assert cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FRAME_COUNT) == len(colours)
