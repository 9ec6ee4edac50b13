"""Live frames: a thread reads the source, and the consumer always gets the newest."""

import logging
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import closing
from time import perf_counter
from typing import Self

from tracker.defaults import DEFAULT_RATE
from tracker.errors import CameraError
from tracker.media.frame import Frame

STALL = 5.0  # seconds without a frame after which a camera or stream counts as dropped
RECONNECT = 0.5  # seconds between attempts
TICK = 0.05  # seconds that a wait may keep keys and signals waiting

log = logging.getLogger(__name__)


class Source(ABC):
    """Something to watch. Its attributes are known once it has given a frame."""

    name: str
    """What messages call it; never holds a password."""
    encoding = ""
    rate = DEFAULT_RATE
    is_camera = False
    paced = False
    """Whether its frames can come early, and must wait for their time."""
    finite = False
    """Whether it is a recording, which can be paused and has an end."""

    @abstractmethod
    def frames(self) -> Generator[Frame, None, None]:
        """Connect and read. Raises `CameraError` if the source is absent or drops out."""

    def describe(self, size: tuple[int, int]) -> str:
        return f"{self.name}: {size[0]}x{size[1]} at {self.rate:.4g} fps {self.encoding}".strip()


class Feed:
    """An iterator that gives the newest frame: one that is not taken in time is dropped.

    `index` counts dropped frames too. A camera or stream that drops out is tried again for
    `retry` seconds. The source is released on `close`, or when the feed is dropped.
    """

    def __init__(self, source: Source, retry: float) -> None:
        frames = source.frames()
        first = next(frames, None)  # in the caller's thread, where macOS can ask for permission
        if first is None:
            raise CameraError(f"{source.name}: no picture in it")
        self.source = source
        self.size = first.size
        """The first frame's width and height."""
        self.arrived = perf_counter()
        """When the frame last taken arrived, by `time.perf_counter`."""
        self._retry = retry
        self._first: tuple[int, float] | None = None
        self._reader = _Reader(source, first, frames)
        self._reader.start()
        self._finalizer = weakref.finalize(self, self._reader.stop)

    def __str__(self) -> str:
        return self.source.describe(self.size)

    def take(self) -> Frame | None:
        """Like `next`, but None if no frame comes within a moment."""
        taken = self._reader.take()
        if taken is None:
            self._check_patience()
            return None
        frame, count, self.arrived = taken
        if not self.source.finite:
            first_count, first_arrival = self._first = self._first or (count, self.arrived)
            frame.index, frame.time = count - first_count, self.arrived - first_arrival
        return frame

    def pause(self) -> None:
        """Hold a recording until the next frame is asked for. A camera or stream runs on."""
        self._reader.paused = self.source.finite

    def close(self) -> None:
        self._finalizer()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        while (frame := self.take()) is None:
            pass
        return frame

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_patience(self) -> None:
        if self.source.finite:
            return
        reader, now = self._reader, perf_counter()
        if now - reader.arrived > STALL:  # also a driver that blocks rather than fails
            reader.report(f"{self.source.name}: stalled; check that it is on and connected")
        trouble = reader.trouble
        if trouble and now - reader.troubled_since >= self._retry:
            self.close()
            raise CameraError(f"{trouble} (gave up after {self._retry:g} s)")


class _Reader(threading.Thread):
    """Keeps the newest frame. It never refers to its feed, so that a dropped feed can stop it."""

    def __init__(self, source: Source, first: Frame, rest: Generator[Frame, None, None]) -> None:
        super().__init__(name="lear-capture", daemon=True)
        self.paused = source.finite
        self.arrived = self.troubled_since = perf_counter()
        self.trouble: str | None = None
        self._source, self._rest = source, rest
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        self._count = 0
        self._newest: Frame | None = first
        self._ended: Exception | None = None
        self._time = first.time  # the source's own time of the newest frame
        self._zero: float | None = self.arrived - first.time  # when that time was 0

    def run(self) -> None:
        ending: Exception = StopIteration()
        try:
            self._read(self._rest)
        except Exception as error:
            ending = error
        with self._changed:
            self._ended = ending
            self._changed.notify()

    def take(self) -> tuple[Frame, int, float] | None:
        """The newest frame, its count and its arrival. Raises what ended the source."""
        with self._changed:
            if self.paused:
                self.arrived = perf_counter()
                self._zero, self.paused = self.arrived - self._time, False
            self._changed.wait_for(lambda: self._newest or self._ended, TICK)
            frame, self._newest = self._newest, None
            if self._stopping.is_set():
                raise StopIteration
            if frame is None and self._ended:
                self._stopping.set()
                raise self._ended
            return (frame, self._count, self.arrived) if frame else None

    def report(self, trouble: str) -> None:
        """Note that frames have stopped. The first cause stands until they are back."""
        with self._changed:
            if self.trouble is None:
                self.troubled_since, self.trouble = perf_counter(), trouble
                log.warning("%s; trying again", trouble)

    def stop(self) -> None:
        self._stopping.set()
        if threading.current_thread() is not self:
            self.join(1.0)  # a blocked read cannot be interrupted; the source is released after it

    def _read(self, frames: Generator[Frame, None, None]) -> None:
        while True:
            try:
                with closing(frames):
                    for frame in frames:
                        if self._source.paced:
                            self._wait_for(frame)
                        if self._stopping.is_set():
                            return
                        self._publish(frame)
                return
            except CameraError as error:
                if self._source.finite or self._stopping.is_set():
                    raise
                self.report(str(error))
            if self._stopping.wait(RECONNECT):
                return
            frames, self._zero = self._source.frames(), None

    def _wait_for(self, frame: Frame) -> None:
        if self._zero is None:
            self._zero = perf_counter() - frame.time
        while True:
            delay = TICK / 10 if self.paused else self._zero + frame.time - perf_counter()
            if delay <= 0 or self._stopping.wait(delay):
                return

    def _publish(self, frame: Frame) -> None:
        with self._changed:
            if self.trouble:
                self.trouble = None
                log.warning("%s: back again", self._source.name)
            self._newest, self._count, self._time = frame, self._count + 1, frame.time
            self.arrived = perf_counter()
            self._changed.notify()
