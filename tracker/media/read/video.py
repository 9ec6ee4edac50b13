"""`open_video`: the frames of a video, a photo or numbered pictures."""

import math
import weakref
from collections.abc import Generator
from contextlib import closing, suppress
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Self

import av

from tracker.defaults import DEFAULT_RATE
from tracker.errors import InputError, MediaError
from tracker.media.frame import ArrayFrame, Frame
from tracker.media.read.decoder import Decoder, open_decoder, open_file
from tracker.media.read.files import check_readable, is_photo, is_sequence, pictures_of
from tracker.media.read.prefetch import prefetch
from tracker.media.read.seek import find_seek_point
from tracker.urls import is_url, redacted

Frames = Generator[Frame, None, None]


class Video:
    """An iterator of frames. It closes its file at the end, on `close`, or when dropped."""

    def __init__(
        self,
        path: Path,
        frames: Frames,
        rate: float,
        duration: float | None,
        decoder: Decoder | None = None,
        end: float = math.inf,
    ) -> None:
        self.path = path
        self.rate = rate
        """Nominal frames a second. Each frame's own `time` is what counts."""
        self.duration = duration
        """Seconds, if the file tells."""
        self.decoder = decoder
        """None for pictures."""
        self.end = end
        """The time up to which frames were asked for."""
        self._frames = frames
        weakref.finalize(self, _close, frames)  # also at exit, while its thread can still end

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        return next(self._frames)

    def close(self) -> None:
        self._frames.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_video(
    path: str | PathLike[str],
    start: float = 0.0,
    end: float | None = None,
    *,
    fps: float = DEFAULT_RATE,
) -> Video:
    """The upright frames of a local file, from `start` up to `end` seconds.

    A photo gives one frame. A folder, or a pattern such as `frame_%04d.png`, gives its pictures
    at `fps`; so does a raw stream that holds no rate. Frames keep the index and time that they
    have in the whole file. A damaged file gives every frame that can be read, and then raises
    `MediaError`.
    """
    if not isinstance(path, str | PathLike):
        raise InputError(f"open_video takes a path, not {path!r}; open_camera opens cameras")
    if is_url(path):
        raise MediaError(f"{redacted(path)}: not a local file; `lear live` plays streams")
    path, end = Path(path), math.inf if end is None else end
    if not all(isinstance(number, Real) for number in (start, end, fps)):
        raise InputError(f"start, end and fps must be numbers, not {start!r}, {end!r} and {fps!r}")
    if not 0 <= start < end:
        raise InputError(f"the start ({start:g} s) must be 0 or more, and before the end")
    if not 0 < fps < math.inf:
        raise InputError(f"the frame rate must be positive and finite, not {fps:g}")
    if is_sequence(path):
        pictures = pictures_of(path)
        if not pictures:
            raise MediaError(f"{path}: no pictures there")
        frames = _prefetched(_picture_frames(pictures, fps, start, end), path)
        return Video(path, frames, fps, len(pictures) / fps)
    check_readable(path)
    if is_photo(path):
        return Video(path, (frame for frame in [_photo_frame(path, 0, 0.0)]), fps, None)
    decoder = open_decoder(path, fps)
    frames = _prefetched(_file_frames(path, decoder, start, end), path)
    return Video(path, frames, decoder.rate, decoder.duration, decoder, end)


def _close(frames: Frames) -> None:
    with suppress(ValueError):  # another thread is in the middle of reading
        frames.close()


def _prefetched(frames: Frames, path: Path) -> Frames:
    """A span with no frame in it is an error."""
    frame = None
    with closing(prefetch(frames)) as prefetched:
        for frame in prefetched:
            yield frame
    if frame is None:
        raise MediaError(f"{path}: it has no frame between the start and the end asked for")


def _photo_frame(path: Path, index: int, time: float) -> Frame:
    from tracker.media.read.photo import read_photo  # a video need not wait for its libraries

    return ArrayFrame(index, time, read_photo(path))


def _picture_frames(pictures: list[Path], fps: float, start: float, end: float) -> Frames:
    failure = None
    for index, picture in enumerate(pictures):
        if start <= index / fps < end:
            try:
                yield _photo_frame(picture, index, index / fps)
            except MediaError as error:
                failure = failure or error
    if failure:
        raise failure


def _file_frames(path: Path, decoder: Decoder, start: float, end: float) -> Frames:
    with decoder.container:
        try:
            if start:
                with open_file(path) as probe:
                    point = find_seek_point(Decoder(probe, str(path)).stream, start)
                if point:
                    decoder.seek(point)
            yield from decoder.frames(start, end)
        except av.FFmpegError as error:
            cause = f"unreadable after {decoder.decoded} frames: {error.strerror}"
            raise MediaError(f"{path}: {cause}") from error
        if problem := decoder.problem(path):
            raise MediaError(f"{path}: {problem}")
