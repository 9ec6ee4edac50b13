"""Who looks towards whom, from gaze and the heads' places in the room."""

import itertools
from collections.abc import Iterator

import numpy as np

from tracker.study.signals import Signals, Span, degrees_between, spans_of

CONE = 30.0  # degrees; wide, because one camera tells distances only roughly
# A gaze within these degrees of the lens may be for the camera, or for the screen below it.
CAMERA_CONE = 25.0
MIN_SECONDS = 0.2
NOBODY, ALONE, IN_LINE = -1, -2, -3


def looked_at(faces: Signals, persons: np.ndarray) -> np.ndarray:
    """For each row, which of the rows' `persons` its gaze is nearest to.

    Else `NOBODY`; `ALONE`; or `IN_LINE`, if both a head and the camera lie that way.
    """
    targets, nearest = np.full(len(faces), ALONE), np.full(len(faces), CONE)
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
    off_camera = degrees_between(faces.gaze, -faces.position)
    targets[(targets >= 0) & (off_camera < CAMERA_CONE)] = IN_LINE
    return targets


def looks(stretch: Signals, targets: np.ndarray, sure: np.ndarray) -> Iterator[Span]:
    """Each starts and ends on a `sure` gaze, and goes on through a blink in between."""
    held = targets[np.maximum.accumulate(np.arange(len(stretch)) * sure)]
    for target in np.unique(targets[sure & (targets >= 0)]):
        for start, end in spans_of(held == target):
            rows = start + np.flatnonzero(sure[start : end + 1])
            if stretch.duration[rows].sum() >= MIN_SECONDS:
                yield int(rows[0]), int(rows[-1])
