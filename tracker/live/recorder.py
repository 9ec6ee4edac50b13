"""Live results kept as files, without ever replacing one: a live take cannot be made again."""

import copy
import itertools
import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import cv2
import numpy as np

from tracker.errors import MediaError
from tracker.face import Face
from tracker.media.frame import Frame
from tracker.media.write.encoder import VideoWriter
from tracker.pipeline.loop import Sink
from tracker.pipeline.overlay import OverlayVideo
from tracker.tables.writers import CsvWriter

log = logging.getLogger(__name__)


class Recorder:
    """A sink that can be started and stopped. Rows and pictures of a take count from its start.

    `folder` takes the files that the user has not named.
    """

    def __init__(self, folder: Path, rate: float, overlay: bool) -> None:
        self.elapsed = 0.0
        """Seconds in the current take."""
        self._folder, self._rate, self._overlay = folder, rate, overlay
        self._sinks: dict[Path, Sink] = {}
        self._open = ExitStack()
        self._written = 0
        self._start = 0.0

    @property
    def recording(self) -> bool:
        return bool(self._sinks)

    def start(self, video: Path | None, table: Path | None) -> None:
        self.elapsed, self._written = 0.0, 0
        try:
            for path in filter(None, (video, table)):
                with _writing(path):
                    _claim(path)
                    self._open.callback(self._finish, path)
                    sink = CsvWriter(path, live=True) if path is table else self._video(path)
                self._sinks[path] = self._open.enter_context(closing(sink))
        except MediaError:
            self.close()
            raise

    def toggle(self) -> None:
        if self.recording:
            self.close()
        else:
            self.start(*self._unused(".mp4", ".csv"))

    def snapshot(self, picture: np.ndarray) -> None:
        (path,) = self._unused(".png")
        with _writing(path):
            _claim(path)
            path.write_bytes(cv2.imencode(".png", picture)[1].data)
        log.info("saved %s", path)

    def write(self, frame: Frame, faces: list[Face]) -> None:
        if not self._sinks:
            return
        if not self._written:
            self._start = frame.time
        frame = copy.copy(frame)
        self.elapsed = frame.time - self._start
        frame.index, frame.time = self._written, self.elapsed
        self._written += 1
        for path, sink in self._sinks.items():
            with _writing(path):
                sink.write(frame, faces)

    def close(self) -> None:
        paths, self._sinks = " and ".join(map(str, self._sinks)), {}
        with _writing(paths):
            self._open.close()
        if paths and self._written:
            log.info("saved %s", paths)

    def _video(self, path: Path) -> Sink:
        if self._overlay:
            return OverlayVideo(path, self._rate, live=True)
        return _PlainVideo(path, self._rate)

    def _finish(self, path: Path) -> None:
        if not self._written:
            path.unlink(missing_ok=True)

    def _unused(self, *suffixes: str) -> list[Path]:
        stem = time.strftime("lear-%Y%m%d-%H%M%S")
        stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        choices = ([self._folder / (name + suffix) for suffix in suffixes] for name in stems)
        with _writing(self._folder):
            return next(paths for paths in choices if not any(path.exists() for path in paths))


class _PlainVideo:
    def __init__(self, path: Path, rate: float) -> None:
        self._writer = VideoWriter(path, rate, live=True)

    def write(self, frame: Frame, faces: list[Face]) -> None:
        self._writer.write(frame)

    def close(self) -> None:
        self._writer.close()


def _claim(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(exist_ok=False)


@contextmanager
def _writing(what: Path | str) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise MediaError(f"{error.filename}: exists already; choose another name") from error
    except OSError as error:
        raise MediaError(f"{what}: {error.strerror}") from error
