"""A live run: the newest frames go through the capture loop to the outputs asked for."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np

from tracker.drawing.overlay import draw
from tracker.live.controls import Viewer
from tracker.live.meter import Meter
from tracker.live.opentrack import OpentrackSender
from tracker.live.recorder import Recorder
from tracker.live.subject import Subject
from tracker.live.udp import Address
from tracker.live.vmc.sender import VmcOptions, VmcSender
from tracker.media.frame import Frame
from tracker.media.live.feed import Feed
from tracker.pipeline.loop import Sink, run, track_now
from tracker.pipeline.settings import Settings
from tracker.tables.writers import JsonLinesWriter
from tracker.text import printable
from tracker.tracking.tracker import Tracker

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outputs:
    """Where results go. `folder` takes what keys save; `overlay` is for recorded video."""

    window: bool = False
    opentrack: Address | None = None
    vmc: VmcOptions | None = None
    jsonl: TextIO | None = None
    video: Path | None = None
    csv: Path | None = None
    overlay: bool = True
    folder: Path = Path()


def ready_tracker(settings: Settings, outputs: Outputs) -> Tracker:
    """A tracker with everything compiled and loaded, so that the first frames do not stall."""
    tracker = settings.tracker()
    tracker.explain = outputs.window  # always, so that a paused frame has a LEAR view too
    tracker.warm_up()
    if outputs.window or outputs.video:
        draw(np.zeros((480, 640), np.uint8), [])
    return tracker


def watch(
    feed: Feed, tracker: Tracker, outputs: Outputs, stopped: Callable[[], bool] = lambda: False
) -> None:
    """Track until the source ends, the user quits, or `stopped` says so."""
    subject = Subject()
    recorder = Recorder(outputs.folder, feed.source.rate, outputs.overlay)
    meter = Meter(feed)
    viewer = Viewer(feed, subject, meter, recorder, stopped) if outputs.window else None

    def frames() -> Iterator[Frame]:
        log.info("%s", printable(str(feed)))
        with suppress(StopIteration):
            while not stopped():
                if frame := feed.take():
                    yield frame
                elif viewer:
                    viewer.refresh()

    def sinks() -> Iterator[Sink]:
        """The most urgent first."""
        yield subject
        if outputs.opentrack:
            yield OpentrackSender(outputs.opentrack, subject)
        if outputs.vmc:
            yield VmcSender(outputs.vmc, subject)
        yield meter
        if outputs.jsonl:
            yield JsonLinesWriter(outputs.jsonl, feed.source.name)
        recorder.start(outputs.video, outputs.csv)
        yield recorder
        if viewer:
            yield viewer

    run(track_now(tracker, frames()), sinks())
    log.info("%s", meter.summary())
