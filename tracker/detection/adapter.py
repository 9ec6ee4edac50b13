"""Runs any `Detector`: on the whole picture in colour, one call at a time, with checks."""

import math
import threading
from collections.abc import Sequence
from numbers import Real

from tracker.detection.detector import Candidate, Detection, Detector, Search
from tracker.detection.face_odds import PLAIN_CALIBRATION
from tracker.errors import InputError
from tracker.face import checked_box
from tracker.picture import Picture, as_bgr


class Adapter:
    keeps_to_window = False
    calibration = PLAIN_CALIBRATION

    def __init__(self, detector: Detector) -> None:
        self._detector, self._running = detector, threading.Lock()

    def find(self, picture: Picture, search: Search) -> list[Candidate]:
        with self._running:
            found = self._detector.detect(as_bgr(picture.image))
        if not isinstance(found, Sequence) or not all(isinstance(f, Detection) for f in found):
            raise InputError("a detector's `detect` must give a list of Detection")
        return sorted(map(_checked, found), key=lambda candidate: -candidate.score)


def _checked(detection: Detection) -> Candidate:
    box, score, roll = detection
    corners = checked_box(box, "a detector's box")
    if not all(isinstance(value, Real) and math.isfinite(value) for value in (score, roll)):
        raise InputError(f"a detector gave the box {box} a score of {score} and a roll of {roll}")
    return Candidate(corners, score, (math.radians(roll),))
