"""The one rule for when each part of a face counts as measured, and why it does not."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from tracker.study import blinks, looks, stillness
from tracker.study.signals import MIN_VISIBILITY, Signals, Span, rows_of


class Reason(StrEnum):
    """Why something was not measured, in the words that users read."""

    PHOTO = "the input is a photo"
    PICTURE = "the face never changes, so it is taken for a picture"
    NO_DETAILS = "it was tracked without details"
    ALONE = "nobody else is in view"
    FROZEN = "the video is frozen"
    FEW_FRAMES = "there are too few new frames a second"
    POOR_FIT = "the face is poorly fitted"
    SMALL = "the face is too small"
    TURNED = "the face is turned too far"
    EYES_COVERED = "the eyes are covered or behind glare"
    EYES_UNCLEAR = "the eyes do not show clearly"
    MOUTH_COVERED = "the mouth is covered"
    GAZE_UNSURE = "the gaze is too unsure"
    IN_LINE = "a look at someone cannot be told from a look at the camera"
    BRIEF = "the face is never in clear view for long enough"


class Limits(NamedTuple):
    min_size: float
    """Pixels between the eyes' outer corners."""
    max_turn: float
    """Degrees from facing the camera."""
    min_rate: float
    """New frames a second; at fewer, events fall between them."""
    min_stretch: float = 1.0
    """Seconds. An event that an end cuts is lost, so short stretches would lower a rate."""
    min_share: float = 1 / 3
    """Of the time in which there is something to measure. With less, the cells stay empty."""


EYES, MOUTH, HEAD = Limits(40, 55, 14, min_stretch=1.5), Limits(26, 50, 2), Limits(22, 75, 8)
# The gaze is lost most when a head turns to someone, so what is left must be most of the time.
GAZE = Limits(26, 180, 2, min_share=2 / 3)

MIN_SCORE = MIN_GAZE_CONFIDENCE = 0.5
# The gaze's confidence that shows the eyes to be clear, at its best within these seconds.
MIN_CLARITY, CLARITY_SECONDS = 0.7, 2.0
# An eye is covered if it is hidden for these shares of these seconds. Glare that hides it on and
# off does so most in a blink, so the clear moments in between cannot stand for the rest.
COVERED = ((0.5, 1.0), (0.3, 5.0))

# Such time says nothing of the person, so it is left out of the share too.
_NOTHING_TO_MEASURE = (Reason.ALONE, Reason.FROZEN)

Obstacles = dict[Reason, np.ndarray]
"""For each reason, the rows that it rules out. Where several do, the first is the one given."""


class Measurable:
    """The time in which one part of one person can be measured."""

    def __init__(self, person: Signals, obstacles: Obstacles, limits: Limits) -> None:
        self.usable = np.ones(len(person), bool)
        durations, lost = np.nan_to_num(person.duration, nan=1), {}  # a photo has none
        for reason, rows in obstacles.items():
            lost[reason] = float(durations[self.usable & rows].sum())
            self.usable &= ~rows
        self.stretches = [
            (start, stretch)
            for start, stretch in person.stretches(self.usable)
            if round(stretch.duration.sum(), 3) >= limits.min_stretch
        ]
        self.seconds = sum(float(stretch.duration.sum()) for _, stretch in self.stretches)
        self.reason = _reason(self.seconds, float(durations.sum()), lost, limits.min_share)
        """Why the part's cells are empty; None if they are not."""

    def find(self, finder: Callable[[Signals], Iterable[Span]]) -> list[Span]:
        """What `finder` finds in each stretch, in the person's rows."""
        return [
            (start + first, start + last)
            for start, stretch in self.stretches
            for first, last in finder(stretch)
        ]


class Parts:
    """What can be measured of one person."""

    def __init__(self, person: Signals, pictures: np.ndarray | bool = False) -> None:
        self._rate = stillness.frame_rate(person)
        self._frozen = stillness.frozen(person, self._rate)
        self._pictures = pictures
        # The nets read a covered eye as open, so the other eye stands in for it.
        self._covered = _covered_eyes(person)
        one_covered = self._covered & ~self._covered[:, ::-1]
        self._person = replace(
            person, shut=np.where(one_covered, person.shut[:, ::-1], person.shut)
        )

    def eyes(self) -> Measurable:
        person = self._person
        window = person.rows_in(CLARITY_SECONDS)
        clarity = maximum_filter1d(np.nan_to_num(person.gaze_confidence), window)
        closed = rows_of(blinks.closures(person), len(person))  # they have no iris to be clear
        own = {
            Reason.EYES_COVERED: self._covered.all(axis=1),
            Reason.EYES_UNCLEAR: (clarity < MIN_CLARITY) & ~closed,
        }
        return self._part(EYES, {Reason.NO_DETAILS: np.isnan(person.shut).any(axis=1)}, own)

    def mouth(self) -> Measurable:
        own = {Reason.MOUTH_COVERED: self._person.lips_visibility < MIN_VISIBILITY}
        return self._part(MOUTH, {Reason.NO_DETAILS: np.isnan(self._person.smile)}, own)

    def head(self) -> Measurable:
        resting = stillness.rests(self._person, self._frozen)
        return self._part(HEAD, {}, {Reason.FROZEN: self._frozen & ~resting})

    def gaze(self, targets: np.ndarray) -> Measurable:
        """`targets` are those of `looks.looked_at`."""
        person = self._person
        blinking = rows_of(blinks.blinks(person), len(person))
        first = {
            Reason.NO_DETAILS: np.isnan(person.gaze_confidence),
            Reason.ALONE: targets == looks.ALONE,
        }
        own = {
            Reason.EYES_COVERED: self._covered.all(axis=1),
            Reason.GAZE_UNSURE: ~sure_of_gaze(person) & ~blinking,
            Reason.IN_LINE: targets == looks.IN_LINE,
        }
        return self._part(GAZE, first, own)

    def _part(self, limits: Limits, first: Obstacles, last: Obstacles) -> Measurable:
        """`first` and `last` go around what rules out any part, and replace it if they name it."""
        person = self._person
        obstacles = {
            Reason.PHOTO: np.isnan(person.duration),
            Reason.PICTURE: np.full(len(person), self._pictures),
            **first,
            Reason.FROZEN: self._frozen,
            Reason.FEW_FRAMES: self._rate < limits.min_rate,
            Reason.POOR_FIT: (person.score < MIN_SCORE) | np.isnan(person.turn),
            Reason.SMALL: person.size < limits.min_size,
            Reason.TURNED: person.turn > limits.max_turn,
            **last,
        }
        return Measurable(person, obstacles, limits)


def all_parts(person: Signals, pictures: np.ndarray, targets: np.ndarray) -> dict[str, Measurable]:
    """`pictures` marks the rows of ids that never change."""
    of = Parts(person, pictures)
    return {"eyes": of.eyes(), "mouth": of.mouth(), "head": of.head(), "gaze": of.gaze(targets)}


def why_empty(parts: Mapping[str, Measurable]) -> str:
    """Such as "Eyes, mouth: the face is too small. Gaze: nobody else is in view"."""
    names = defaultdict(list)
    for name, part in parts.items():
        if part.reason:
            names[part.reason].append(name)
    return ". ".join(f"{', '.join(names[reason]).capitalize()}: {reason}" for reason in names)


def sure_of_gaze(person: Signals) -> np.ndarray:
    return person.gaze_confidence >= MIN_GAZE_CONFIDENCE


def _reason(
    measured: float, seen: float, lost: dict[Reason, float], min_share: float
) -> Reason | None:
    """The reason that costs most seconds, if too few are left to stand for the person."""
    if measured:
        void = sum(lost.get(reason, 0) for reason in _NOTHING_TO_MEASURE)
        if measured >= min_share * (seen - void):
            return None
        lost = {reason: lost[reason] for reason in lost if reason not in _NOTHING_TO_MEASURE}
    worst = max(lost, key=lambda reason: lost[reason])
    return worst if lost[worst] > seen / 10 else Reason.BRIEF


def _covered_eyes(person: Signals) -> np.ndarray:
    """(n, 2): each eye."""
    hidden = (person.eyes_visibility < MIN_VISIBILITY).astype(float)
    # Closed lids can pass for something in front of the eyes, so go by what showed before.
    for first, last in blinks.closures(person):
        before = hidden[max(first - person.rows_in(0.5), 0) : first]
        hidden[first : last + 1] *= before.min(axis=0, initial=1)
    often = (
        uniform_filter1d(hidden, person.rows_in(seconds), axis=0) > share
        for share, seconds in COVERED
    )
    return np.logical_or(*often)
