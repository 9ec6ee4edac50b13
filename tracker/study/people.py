"""Each person in a recording: their row of `people.csv`, and their rows of `events.csv`."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tracker.study import blinks, head, looks, smiles
from tracker.study.measurable import Measurable, Reason, all_parts, sure_of_gaze, why_empty
from tracker.study.signals import Recording, Signals, Span
from tracker.study.stillness import is_picture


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
    eyes_closed_share: float | None
    """Of `eyes_seconds`, in closures longer than a blink."""
    picture: bool
    """Whether the face never changes, as on a poster or a shirt."""
    why_empty: str
    """In plain words, for each part that could not be measured."""


@dataclass(frozen=True, slots=True)
class Event:
    """Times are in seconds, and frames count from 1, as in the input's CSV."""

    input: str
    face_id: int
    name: str
    event: str
    """`blink`, `eyes_closed`, `smile`, `nod`, `shake` or `look`."""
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
    parts: dict[str, Measurable]
    """`eyes`, `mouth`, `head` and `gaze`."""
    doubled: bool
    """Whether two of the person's ids share a frame."""


# Each kind of event that needs nobody else: the part that shows it, and what finds it.
FINDERS = {
    "blink": ("eyes", blinks.blinks),
    "eyes_closed": ("eyes", blinks.closures),
    "smile": ("mouth", smiles.smiles),
    "nod": ("head", head.nods),
    "shake": ("head", head.shakes),
}

Who = tuple[str, int, str]
"""An input, a `face_id` and a name."""


def observe(input: str, recording: Recording, names: Mapping[int, str]) -> Iterator[Observed]:
    """Everyone in the recording, by id. Ids with one name are one person."""
    faces = recording.faces
    ids, id_of_row, counts = np.unique(faces.id, return_inverse=True, return_counts=True)
    joined = defaultdict(list)
    for id in ids.tolist():
        joined[names.get(id) or id].append(id)
    persons = np.array([joined[names.get(id) or id][0] for id in ids.tolist()], int)[id_of_row]
    pictures = np.array([is_picture(faces[np.flatnonzero(faces.id == id)]) for id in ids], bool)[
        id_of_row
    ]
    targets = np.full(len(faces), looks.ALONE)
    targets[~pictures] = looks.looked_at(faces[~pictures], persons[~pictures])
    # Where joined ids share a frame, the one that is seen longest stands for the person.
    order = np.lexsort((-counts[id_of_row], pictures, faces.frame, persons))
    groups = np.split(order, np.flatnonzero(np.diff(persons[order])) + 1)
    for own, rows in zip(joined.values(), groups, strict=False):
        once = rows[np.diff(faces.frame[rows], prepend=-1) != 0]
        who, signals = (input, own[0], names.get(own[0], "")), faces[once]
        parts = all_parts(signals, pictures[once], targets[once])
        found = _found(signals, parts, targets[once])
        person = _person(who, tuple(own), signals, parts, found, recording.frames)
        events = [
            event_of(who, kind, signals, span, int(targets[once[span[0]]]))
            for span, kind in sorted((span, kind) for kind in found for span in found[kind])
        ]
        yield Observed(person, events, signals, parts, doubled=len(once) < len(rows))


def event_of(who: Who, kind: str, own: Signals, span: Span, target: int = looks.NOBODY) -> Event:
    first, last = span
    start, end = float(own.time[first]), float(own.time[last] + own.duration[last])
    numbers = int(own.frame[first]), int(own.frame[last])
    return Event(*who, kind, start, end, end - start, *numbers, target if kind == "look" else None)


def _found(
    own: Signals, parts: Mapping[str, Measurable], targets: np.ndarray
) -> dict[str, list[Span]]:
    """The events of each kind that could be measured."""

    def looks_in(stretch: Signals) -> Iterator[Span]:
        rows = own.frame.searchsorted(stretch.frame)
        return looks.looks(stretch, targets[rows], sure_of_gaze(stretch))

    finders = FINDERS | {"look": ("gaze", looks_in)}
    return {
        kind: parts[part].find(finder)
        for kind, (part, finder) in finders.items()
        if not parts[part].reason
    }


def _person(
    who: Who,
    ids: tuple[int, ...],
    own: Signals,
    parts: Mapping[str, Measurable],
    found: Mapping[str, list[Span]],
    frames: int,
) -> Person:
    measured = {name: part.seconds for name, part in parts.items() if not part.reason}
    counts = {kind: len(spans) for kind, spans in found.items()}
    times = {kind: float(sum(map(own.seconds_of, spans))) for kind, spans in found.items()}
    eyes, seconds = measured.get("eyes"), float(own.duration.sum())
    turned = sum(head.degrees_turned(stretch) for _, stretch in parts["head"].stretches)
    return Person(
        *who,
        seconds=None if math.isnan(seconds) else seconds,
        coverage=len(own) / frames,
        confidence=float(own.score.mean()),
        blinks=counts.get("blink"),
        blinks_per_minute=60 * counts["blink"] / eyes if eyes else None,
        smiles=counts.get("smile"),
        smiling_seconds=times.get("smile"),
        nods=counts.get("nod"),
        shakes=counts.get("shake"),
        head_speed=turned / measured["head"] if "head" in measured else None,
        looking_seconds=times.get("look"),
        eyes_seconds=eyes,
        mouth_seconds=measured.get("mouth"),
        head_seconds=measured.get("head"),
        gaze_seconds=measured.get("gaze"),
        frames=len(own),
        face_ids=ids,
        eyes_closed_share=times["eyes_closed"] / eyes if eyes else None,
        picture=parts["head"].reason is Reason.PICTURE,
        why_empty=why_empty(parts),
    )
