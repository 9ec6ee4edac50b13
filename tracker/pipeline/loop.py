"""The capture loop that files and live sources share: tracked frames go to sinks."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Protocol

from tracker.face import Face
from tracker.media.frame import Frame

if TYPE_CHECKING:  # `lear draw` runs this loop with no tracker
    from tracker.tracking.tracker import Tracker

Tracked = Iterable[tuple[Frame, list[Face]]]


class Sink(Protocol):
    """Anything that takes results: a table, a video, a window, a socket."""

    def write(self, frame: Frame, faces: list[Face]) -> None: ...

    def close(self) -> None: ...


class Stop(Exception):
    """Raised by a sink to end the loop normally."""


def track_now(tracker: "Tracker", frames: Iterable[Frame]) -> Tracked:
    """Each frame with its faces, at once."""
    return ((frame, tracker.update(frame, frame.time)) for frame in frames)


def run(tracked: Tracked, sinks: Iterable[Sink]) -> None:
    """Give every frame to every sink, in order. However the loop ends, all sinks are closed.

    `sinks` may be a generator: if making one fails, those made before it are closed.
    """
    with ExitStack() as stack:
        opened = [stack.enter_context(closing(sink)) for sink in sinks]
        try:
            for frame, faces in tracked:
                for sink in opened:
                    sink.write(frame, faces)
        except Stop:
            return
