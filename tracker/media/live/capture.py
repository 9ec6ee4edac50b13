"""`open_camera`: the newest frames of a camera, a stream, or a file played in real time."""

import math
import os
import re
from collections.abc import Generator
from pathlib import Path

from tracker.defaults import DEFAULT_SIZE
from tracker.errors import InputError
from tracker.media.frame import Frame
from tracker.media.live.device import Device
from tracker.media.live.feed import Feed, Source
from tracker.media.read.video import open_video
from tracker.urls import is_url


def open_camera(
    source: int | str | os.PathLike[str] = 0,
    *,
    size: tuple[int, int] = DEFAULT_SIZE,
    fps: float = 30,
    retry: float = 10,
    verify: bool = True,
    loop: bool = False,
) -> Feed:
    """Frames as from `open_video`, but always the newest: a slow loop skips frames.

    `source` is a camera's index or Linux device, a stream's URL, or a file to play in real time.
    A camera is asked for MJPEG at `size` (width, height) and `fps`; print the result to see what
    it agreed to. A source that drops out is tried for `retry` seconds before `CameraError`.
    `verify=False` accepts any certificate, such as a camera's self-signed one.
    `loop` plays a local file again and again, while `index` and `time` count on.
    """
    if min(size) < 1 or not 0 < fps < math.inf or not retry >= 0:
        raise InputError("the size and frame rate must be positive, and retry 0 or more")
    text = str(source) if isinstance(source, int) else os.fspath(source)
    chosen: Source
    if re.fullmatch(r"-?[0-9]{1,6}", text) and not isinstance(source, os.PathLike):
        chosen = Device(int(text), size, fps)
    elif text.startswith(("/dev/video", "/dev/v4l/")):
        chosen = Device(Path(text), size, fps)
    elif is_url(text):
        from tracker.media.live.stream import Stream  # a camera need not wait for TLS to load

        chosen = Stream(text, verify)
    else:
        chosen = Playback(Path(text), fps, loop)
    if loop and not isinstance(chosen, Playback):
        raise InputError(f"{chosen.name}: only a local file can be played in a loop")
    return Feed(chosen, retry)


class Playback(Source):
    """A file. `fps` is the rate of one that has none of its own."""

    paced = finite = True

    def __init__(self, path: Path, fps: float, loop: bool) -> None:
        self.name = str(path)
        self.rate = fps
        self._path, self._loop = path, loop

    def frames(self) -> Generator[Frame, None, None]:
        first_index, first_time = 0, 0.0
        while True:
            with open_video(self._path, fps=self.rate) as video:
                self.rate = video.rate
                for frame in video:
                    frame.index += first_index
                    frame.time += first_time
                    following = frame.index + 1, frame.time + 1 / self.rate
                    yield frame
            if not self._loop:
                return
            first_index, first_time = following
