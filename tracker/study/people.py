"""Each person in a recording: their row of `people.csv`, and their rows of `events.csv`."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tracker.study import blinks, head, looks, smiles
from tracker.study.signals import Recording, Signals, Span

# A measure is left empty unless it could be taken for this long, and for this share of the time.
LEAST_SECONDS, LEAST_SHARE = 1.0, 1 / 3


@dataclass(frozen=True, slots=True)
class Person:
    """One person in one input. What could not be measured is None."""

    input: str
    face_id: int
    name: str
    seconds: float | None
    coverage: float
    confidence: float
    blinks: int | None
    blinks_per_minute: float | None
    smiles: int | None
    smiling_seconds: float | None
    nods: int | None
    shakes: int | None
    head_speed: float | None
    """Degrees a second."""
    looking_seconds: float | None
    """Towards another tracked person."""
    eyes_seconds: float | None
    """This and the next three: for how long each could be measured."""
    mouth_seconds: float | None
    head_seconds: float | None
    gaze_seconds: float | None
    frames: int
    face_ids: tuple[int, ...]
    """All of this name; `face_id` is the lowest."""


@dataclass(frozen=True, slots=True)
class Event:
    """Times are in seconds, and frames count from 1, as in the input's CSV."""

    input: str
    face_id: int
    name: str
    event: str
    """`blink`, `smile`, `nod`, `shake` or `look`."""
    start: float
    end: float
    seconds: float
    first_frame: int
    last_frame: int
    towards: int | None
    """The `face_id` of the person whom a look is towards."""


class Observed(NamedTuple):
    person: Person
    events: list[Event]
    signals: Signals
    doubled: bool
    """Whether two of the person's ids share a frame."""


def observe(input: str, recording: Recording, names: Mapping[int, str]) -> Iterator[Observed]:
    """Everyone in the recording, by id. Ids with one name are one person."""
    faces = recording.faces
    ids, id_of_row, counts = np.unique(faces.id, return_inverse=True, return_counts=True)
    joined = defaultdict(list)
    for id in ids.tolist():
        joined[names.get(id) or id].append(id)
    persons = np.array([joined[names.get(id) or id][0] for id in ids.tolist()], int)[id_of_row]
    targets = looks.looked_at(faces, persons)
    # Where joined ids share a frame, the one that is seen longest stands for the person.
    order = np.lexsort((-counts[id_of_row], faces.frame, persons))
    groups = np.split(order, np.flatnonzero(np.diff(persons[order])) + 1)
    for own, rows in zip(joined.values(), groups, strict=False):
        once = rows[np.diff(faces.frame[rows], prepend=-1) != 0]
        who = input, own[0], names.get(own[0], "")
        signals = faces[once]
        person, events = _measured(who, tuple(own), signals, targets[once], recording.frames)
        yield Observed(person, events, signals, doubled=len(once) < len(rows))


class _Watch:
    """The time for which one part of a person can be measured, and what happens in it."""

    def __init__(self, person: Signals, usable: np.ndarray, possible: np.ndarray | None = None):
        self._person = person
        stretches = list(person.stretches(usable))
        seconds = sum(float(stretch.duration.sum()) for _, stretch in stretches)
        whole = person.duration.sum() if possible is None else person.duration[possible].sum()
        enough = round(seconds, 3) >= LEAST_SECONDS and seconds >= LEAST_SHARE * whole
        self.seconds = seconds if enough else None
        self.stretches = stretches if enough else []

    def find(self, finder: Callable[[Signals], Iterable[Span]]) -> list[Span]:
        return [
            (start + first, start + last)
            for start, stretch in self.stretches
            for first, last in finder(stretch)
        ]

    def count(self, spans: list[Span]) -> int | None:
        return len(spans) if self.seconds else None

    def time_in(self, spans: list[Span]) -> float | None:
        durations = (self._person.duration[first : last + 1].sum() for first, last in spans)
        return float(sum(durations)) if self.seconds else None

    def per_second(self, total: float) -> float | None:
        return total / self.seconds if self.seconds else None


def _measured(
    who: tuple[str, int, str], ids: tuple[int, ...], own: Signals, targets: np.ndarray, frames: int
) -> tuple[Person, list[Event]]:
    in_company = targets != looks.ALONE
    targets, known = looks.through_blinks(own, targets)
    eyes, mouth = _Watch(own, blinks.eyes_show(own)), _Watch(own, smiles.mouth_shows(own))
    turns, gaze = _Watch(own, head.head_shows(own)), _Watch(own, known, in_company)
    found = {
        "blink": eyes.find(blinks.blinks),
        "smile": mouth.find(smiles.smiles),
        "nod": turns.find(head.nods),
        "shake": turns.find(head.shakes),
        "look": gaze.find(
            lambda part: looks.looks(part, targets[own.frame.searchsorted(part.frame)])
        ),
    }
    seconds = float(own.duration.sum())
    person = Person(
        *who,
        seconds=None if math.isnan(seconds) else seconds,
        coverage=len(own) / frames,
        confidence=float(own.score.mean()),
        blinks=eyes.count(found["blink"]),
        blinks_per_minute=eyes.per_second(60 * len(found["blink"])),
        smiles=mouth.count(found["smile"]),
        smiling_seconds=mouth.time_in(found["smile"]),
        nods=turns.count(found["nod"]),
        shakes=turns.count(found["shake"]),
        head_speed=turns.per_second(sum(head.degrees_turned(part) for _, part in turns.stretches)),
        looking_seconds=gaze.time_in(found["look"]),
        eyes_seconds=eyes.seconds,
        mouth_seconds=mouth.seconds,
        head_seconds=turns.seconds,
        gaze_seconds=gaze.seconds,
        frames=len(own),
        face_ids=ids,
    )
    events = []
    for first, last, kind in sorted((*span, name) for name in found for span in found[name]):
        start, end = float(own.time[first]), float(own.time[last] + own.duration[last])
        numbers = int(own.frame[first]), int(own.frame[last])
        towards = int(targets[first]) if kind == "look" else None
        events.append(Event(*who, kind, start, end, end - start, *numbers, towards))
    return person, events
