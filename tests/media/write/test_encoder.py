import contextlib
import itertools
import shutil
import wave
from contextlib import closing

import numpy as np
import pytest

from tests.clips import RATE, scenes, write_clip
from tracker import MediaError, open_video
from tracker.media.frame import ArrayFrame
from tracker.media.write.encoder import VideoWriter

import av  # isort: skip

FRAMES = [ArrayFrame(n, n / RATE, image[::2, ::2]) for n, image in enumerate(scenes(50))]


@contextlib.contextmanager
def room_for(size):
    """As a disk that is full once a file has this size."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def write(path, frames, **options):
    with closing(VideoWriter(path, RATE, **options)) as writer:
        for frame in frames:
            writer.write(frame)
    return path


def playable(path):
    frames = []
    with contextlib.suppress(MediaError):
        frames.extend(open_video(path))
    return len(frames)


def sound_of(path):
    with av.open(path) as container:
        return np.hstack([block.to_ndarray()[0] for block in container.decode(audio=0)])


def test_a_live_file_is_playable_at_any_moment_and_ordinary_at_the_end(tmp_path):
    with closing(VideoWriter(tmp_path / "a.mp4", RATE, live=True)) as writer:
        for frame in FRAMES:
            writer.write(frame)
        assert playable(shutil.copy(tmp_path / "a.mp4", tmp_path / "killed.mp4")) > 35
    with av.open(tmp_path / "a.mp4") as container:
        assert container.streams.video[0].frames == 50
    times = [frame.time for frame in open_video(tmp_path / "a.mp4")]
    assert times == pytest.approx([frame.time for frame in FRAMES])


@pytest.mark.parametrize(("share", "least"), [(0.5, 10), (0.99, 50), (0.999, 50)])
def test_a_live_file_outlasts_a_full_disk(tmp_path, share, least):
    size = write(tmp_path / "whole.mp4", FRAMES, live=True).stat().st_size
    with pytest.raises(OSError), room_for(int(share * size)):
        write(tmp_path / "a.mp4", FRAMES, live=True)
    assert playable(tmp_path / "a.mp4") >= least


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("size", [0, 8000])
def test_a_full_disk_is_an_error_and_no_crash(tmp_path, size, live):
    video = open_video(write_clip(tmp_path / "a.mp4", scenes(20), sound="aac"))
    with pytest.raises(OSError, match="too large"), room_for(size):
        write(tmp_path / "b.mp4", video, source=video, live=live)


@pytest.mark.parametrize("sound", ["aac", "ac3"])
@pytest.mark.parametrize(
    ("end", "count", "seconds"), [(None, 10, 1.4), (1.0, 10, 1.0), (0.2, 10, 0.2), (None, 9, 0.36)]
)
def test_sound_runs_past_the_last_frame_to_the_end_asked_for(tmp_path, sound, end, count, seconds):
    video = open_video(write_clip(tmp_path / "a.mkv", scenes(10), sound=sound), end=end)
    target = write(tmp_path / "b.mp4", itertools.islice(list(video), count), source=video)
    assert len(sound_of(target)) / 48000 == pytest.approx(seconds, abs=0.08)


@pytest.mark.parametrize("channels", [3, 6, 9, 16, 32, 64])
def test_sound_in_any_number_of_channels_is_mixed_down(tmp_path, channels):
    samples = np.zeros((24000, channels), np.int16)
    samples[:, -1] = 30000 * np.sin(np.arange(24000) / 8)
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((channels, 2, 48000, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    write_clip(tmp_path / "a.mp4", scenes(10))
    with contextlib.ExitStack() as stack:
        output = stack.enter_context(av.open(tmp_path / "a.mkv", "w"))
        parts = [stack.enter_context(av.open(tmp_path / name)) for name in ("a.mp4", "a.wav")]
        streams = [output.add_stream_from_template(part.streams[0]) for part in parts]
        for part, stream in zip(parts, streams, strict=True):
            for packet in part.demux():
                if packet.size:
                    packet.stream = stream
                    output.mux(packet)
    video = open_video(tmp_path / "a.mkv")
    assert sound_of(write(tmp_path / "b.mp4", video, source=video)).max() > 0.5 / channels
