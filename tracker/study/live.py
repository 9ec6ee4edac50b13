"""Blinks, closures, nods and shakes as they happen: a summary's code, on the last few seconds."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Real

import numpy as np

from tracker.errors import InputError
from tracker.face import Face
from tracker.study.measurable import Parts, why_empty
from tracker.study.people import FINDERS, Event, event_of
from tracker.study.signals import COLUMNS, recording_of_columns
from tracker.tables.schema import NAMES, rows_at

WINDOW = 6.0  # seconds
INTERVAL = 0.2  # seconds between analyses, each of which costs as much as tracking a few frames
# Seconds after its end from which later frames no longer change an event.
DELAYS = {"blink": 0.07, "eyes_closed": 0.07, "nod": 0.5, "shake": 0.5}

_PLACES = np.array([NAMES.index(name) for name in COLUMNS])


class EventDetector:
    """Finds blinks, eye closures, nods and shakes in the faces of one video, frame by frame."""

    def __init__(self) -> None:
        self.ongoing: list[Event] = []
        """The events that `update` has yet to give, such as eyes that are closed right now."""
        self.why_empty: dict[int, str] = {}
        """For each id of the last seconds, why its eyes or head could not be measured, or ""."""
        self._rows: deque[tuple[float, np.ndarray]] = deque()
        self._given_until: dict[tuple[int, str], float] = {}
        self._frames, self._now, self._analysed = 0, -math.inf, -math.inf

    def update(self, faces: Sequence[Face], time: float) -> list[Event]:
        """Take a frame's faces and its time in seconds, and give the events that are now over."""
        if not (isinstance(time, Real) and math.isfinite(time)):
            raise InputError(f"time must be a number of seconds, not {time!r}")
        over = self.finish() if time < self._now else []  # the video has started again
        self._frames, self._now = self._frames + 1, time
        self._rows.extend((time, row[_PLACES]) for row in rows_at(self._frames, time, faces))
        if time - self._analysed >= INTERVAL:
            over += self._take(until=time)
            while self._rows[0][0] < time - WINDOW:
                self._rows.popleft()
            self._given_until = {
                key: end for key, end in self._given_until.items() if end > time - WINDOW
            }
        return over

    def finish(self) -> list[Event]:
        """The events that are left at the end of a video. The next frame starts afresh."""
        over = self._take(until=math.inf) if self._rows else []
        self._rows.clear()
        self._given_until.clear()
        self._now = self._analysed = -math.inf
        return over

    def _take(self, until: float) -> list[Event]:
        """The new events that are over by then. The others become `ongoing`."""
        over, ongoing = [], []
        for event in sorted(self._analyse(), key=lambda event: event.start):
            key = event.face_id, event.event
            # Each is found again and again, and its ends may shift. Those early in the window
            # were judged when more was known of what led up to them.
            is_new = (event.start + event.end) / 2 > self._given_until.get(key, -math.inf)
            if not is_new or event.end < self._analysed - WINDOW / 2:
                continue
            if event.end + DELAYS[event.event] <= until:
                over.append(self._from_its_start(event))
                self._given_until[key] = event.end
            else:
                ongoing.append(self._from_its_start(event))
        self.ongoing, self._analysed = ongoing, self._now
        return over

    def _analyse(self) -> Iterator[Event]:
        """Every event in the window. It brings `why_empty` up to date."""
        table = np.array([row for _, row in self._rows])
        faces = recording_of_columns(dict(zip(COLUMNS, table.T, strict=True))).faces
        self.why_empty = {}
        for id in np.unique(faces.id).tolist():
            own = faces[faces.id == id]
            of = Parts(own)
            parts = {"eyes": of.eyes(), "head": of.head()}
            self.why_empty[id] = why_empty(parts)
            for kind in DELAYS:
                part, finder = FINDERS[kind]
                for span in parts[part].find(finder):
                    yield event_of(("", id, ""), kind, own, span)

    def _from_its_start(self, event: Event) -> Event:
        """A long closure began before the window does."""
        for known in self.ongoing:
            is_same = (known.face_id, known.event) == (event.face_id, event.event)
            if is_same and known.start < self._rows[0][0] <= event.start < known.end:
                seconds = event.end - known.start
                return replace(
                    event, start=known.start, seconds=seconds, first_frame=known.first_frame
                )
        return event
