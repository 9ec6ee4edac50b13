"""Who looks towards whom, from gaze and the heads' places in the room."""

import itertools
from collections.abc import Iterator

import numpy as np

from tracker.study.signals import Signals, Span, degrees_between, spans_of

LEAST_SIZE, LEAST_CONFIDENCE = 26.0, 0.15
CONE = 30.0  # degrees; wide, because one camera tells distances only roughly
BLINK_SECONDS = 0.5  # a look goes on while the eyes are shut for this long
SHORTEST = 0.2  # seconds
NOBODY, ALONE = -1, -2


def gaze_shows(faces: Signals) -> np.ndarray:
    return faces.shows(LEAST_SIZE) & (faces.gaze_confidence >= LEAST_CONFIDENCE)


def looked_at(faces: Signals, persons: np.ndarray) -> np.ndarray:
    """For each row, which of the rows' `persons` its gaze is nearest to; `NOBODY`; or `ALONE`."""
    targets = np.full(len(faces), ALONE)
    # Someone who looks at the camera does not look at a head that is near that line.
    nearest = np.minimum(degrees_between(faces.gaze, -faces.position), CONE)
    rows = np.arange(len(faces))
    for distance in itertools.count(1):  # a frame's rows lie together
        rows = rows[rows + distance < len(faces)]
        rows = rows[faces.frame[rows + distance] == faces.frame[rows]]
        if not len(rows):
            break
        pairs = rows[persons[rows] != persons[rows + distance]]
        for own, other in ((pairs, pairs + distance), (pairs + distance, pairs)):
            targets[own] = np.maximum(targets[own], NOBODY)
            off = degrees_between(faces.gaze[own], faces.position[other] - faces.position[own])
            nearer = off < nearest[own]
            nearest[own[nearer]], targets[own[nearer]] = off[nearer], persons[other[nearer]]
    return targets


def through_blinks(person: Signals, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One person's targets, held while the gaze is briefly lost; and where they are known."""
    seen = gaze_shows(person)
    latest = np.maximum.accumulate(np.arange(len(person)) * seen)
    known = seen[latest] & (person.time - person.time[latest] <= BLINK_SECONDS)
    return targets[latest], known & (targets != ALONE)


def looks(stretch: Signals, targets: np.ndarray) -> Iterator[Span]:
    for target in np.unique(targets[targets >= 0]):
        for first, last in spans_of(targets == target):
            if stretch.duration[first : last + 1].sum() >= SHORTEST:
                yield first, last
