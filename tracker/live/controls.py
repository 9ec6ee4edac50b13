"""The live window as a sink: it shows each frame and obeys the keys."""

import logging
from collections.abc import Callable
from time import perf_counter, sleep

import numpy as np

from tracker.errors import MediaError
from tracker.face import Face
from tracker.live.meter import Meter
from tracker.live.recorder import Recorder
from tracker.live.subject import Subject
from tracker.live.view import View
from tracker.live.window import ESCAPE, Window
from tracker.media.frame import Frame
from tracker.media.live.feed import TICK, Feed
from tracker.pipeline.loop import Stop

NOTICE = 2.0  # seconds for which a key's answer shows
SILENCE = 1.0  # seconds without a frame before the window says so

log = logging.getLogger(__name__)


class Viewer:
    """`stopped` tells whether the run was interrupted, which must also end a pause."""

    def __init__(
        self,
        feed: Feed,
        subject: Subject,
        meter: Meter,
        recorder: Recorder,
        stopped: Callable[[], bool],
    ) -> None:
        self._feed, self._subject, self._recorder, self._stopped = feed, subject, recorder, stopped
        self._window = Window(feed.size)
        self._view = View(mirrored=feed.source.is_camera)
        self._meter = meter
        self._shown: tuple[Frame, list[Face]] | None = None
        self._helping = self._paused = False
        self._notice, self._notice_until = "", 0.0
        self._keys: dict[str, tuple[str, Callable[[], str | None]]] = {
            "h": ("this help", self._help),
            " ": ("pause", self._pause),
            "s": ("save a snapshot", self._snapshot),
            "r": ("record video and CSV", self._record),
            "a": ("pose axes", self._axes),
            "e": ("expression bars", self._bars),
            "z": ("take this face for neutral", self._zero),
            "x": ("forget the neutral face", self._unzero),
            "l": ("LEAR view", self._lear),
            "m": ("mirror", self._mirror),
            "q": ("quit", self._quit),
        }

    def write(self, frame: Frame, faces: list[Face]) -> None:
        self._shown = frame, faces
        self.refresh()
        while self._paused and not self._stopped():
            sleep(TICK)
            self.refresh()

    def refresh(self) -> None:
        """Show the latest frame again and obey a key. Call it also while waiting for a frame."""
        if self._shown:
            self._window.show(self._picture())
        key = self._window.key()
        _, action = self._keys.get({ESCAPE: "q", "?": "h", "p": " "}.get(key, key), ("", None))
        if action:
            try:
                self._notice = action() or ""
            except MediaError as error:  # an unwritable folder need not end the show
                log.warning("%s", error)
                self._notice = "could not save: see the terminal"
            self._notice_until = perf_counter() + NOTICE

    def close(self) -> None:
        self._window.close()

    def _picture(self) -> np.ndarray:
        assert self._shown
        # The window has no close button on macOS.
        readings = [f"{self._meter}   h: help   q: quit", self._pose_reading()]
        if self._paused:
            readings.append("paused")
        elif not self._feed.source.finite and perf_counter() - self._feed.arrived > SILENCE:
            readings.append("no picture: waiting for the source")
        if self._notice and perf_counter() < self._notice_until:
            readings.append(self._notice)
        minutes, seconds = divmod(int(self._recorder.elapsed), 60)
        alert = f"REC {minutes}:{seconds:02}" if self._recorder.recording else ""
        keys = self._keys.items() if self._helping else ()
        panel = [(key.strip() or "space", meaning) for key, (meaning, _) in keys]
        return self._view.render(*self._shown, readings, alert, panel, self._subject.expression())

    def _pose_reading(self) -> str:
        pose = self._subject.pose()
        if pose is None:
            return "no face"
        angles = {"yaw": pose.yaw, "pitch": pose.pitch, "roll": pose.roll}
        text = "  ".join(f"{name} {round(angle):+}" for name, angle in angles.items())
        return text + ("  (zeroed)" if self._subject.neutral else "")

    def _help(self) -> None:
        self._helping = not self._helping

    def _pause(self) -> None:
        self._paused = not self._paused
        self._feed.pause()
        self._meter.restart()

    def _snapshot(self) -> str | None:
        if not self._shown:
            return None
        self._recorder.snapshot(self._view.render(*self._shown, readings=()))
        return "snapshot saved"

    def _record(self) -> str | None:
        self._recorder.toggle()
        return None if self._recorder.recording else "recording saved"

    def _axes(self) -> None:
        self._view.axes = not self._view.axes

    def _bars(self) -> None:
        self._view.bars = not self._view.bars

    def _zero(self) -> str | None:
        if self._subject.face is None:
            return "no face to zero on"
        self._subject.neutral = self._subject.face
        return None

    def _unzero(self) -> None:
        self._subject.neutral = None

    def _lear(self) -> None:
        self._view.lear = not self._view.lear

    def _mirror(self) -> None:
        self._view.mirrored = not self._view.mirrored

    def _quit(self) -> None:
        raise Stop
