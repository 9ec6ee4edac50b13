"""Tracking a file, with the help of the frames ahead."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tracker.change import ChangeMeter
from tracker.detection.face_odds import are_one_face
from tracker.face import Face
from tracker.kernel import kernel
from tracker.landmarks.model import Fit, Measures
from tracker.media.frame import Frame
from tracker.tracking.appearance import FaceChanges
from tracker.tracking.people import CHECK_INTERVAL
from tracker.tracking.signature import signature_of
from tracker.tracking.smoothing import (
    NOISINESS,
    PART_EDGES,
    READING_EDGES,
    READING_NOISINESS,
    size_of,
)
from tracker.tracking.track import MIN_MEAN_SCORE, Track
from tracker.tracking.tracker import Tracker

# Frames are held for as long as a face can wait to be found and named, or until they fill this
# memory. They may take the larger amount while the oldest one shows a face whose id may change.
HELD_SECONDS, HELD_FRAMES, HELD_BYTES, HELD_BYTES_FOR_IDS = 2.4, 150, 40e6, 120e6
# Each frame is averaged with this many on either side.
NEIGHBOURS = 4


class _Sighting(NamedTuple):
    fit: Fit
    measures: Measures
    noise: float


@dataclass(slots=True)
class _Step:
    time: float
    new_scene: bool
    sightings: dict[Track, _Sighting]


def track_ahead(tracker: Tracker, frames: Iterable[Frame]) -> Iterator[tuple[Frame, list[Face]]]:
    """Each frame with its faces, some frames late. If `frames` fails, the held ones come first."""
    lookahead = _Lookahead(tracker)
    try:
        for frame in frames:
            lookahead.add(frame)
            while lookahead.is_full():
                yield lookahead.release()
    except Exception:
        yield from lookahead.drain()
        raise
    yield from lookahead.drain()


class _Lookahead:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._held: deque[tuple[Frame, _Step]] = deque()
        self._past: deque[_Step] = deque(maxlen=NEIGHBOURS)
        self._changes = ChangeMeter()
        self._ids: WeakKeyDictionary[Track, int] = WeakKeyDictionary()
        """The tracker's latest id for each track."""
        self._numbers: dict[int, int] = {}
        """The file's id for each of those. A provisional id that was given up leaves no gap."""

    def add(self, frame: Frame) -> None:
        tracks = self._tracker.step(frame, frame.time)
        sightings = {t: _Sighting(t.fit, t.measures, t.smoother.noise) for _, t in tracks}
        self._held.append((frame, _Step(frame.time, self._tracker.new_scene, sightings)))
        for face_id, track in tracks:
            is_new, self._ids[track] = track not in self._ids, face_id
            if is_new:
                self._extend_back(track)

    def is_full(self) -> bool:
        (first, step), (last, _) = self._held[0], self._held[-1]
        people, now = self._tracker.people, self._tracker.clock.now
        is_waiting = any(people.is_provisional(track, now) for track in step.sightings)
        room = (HELD_BYTES_FOR_IDS if is_waiting else HELD_BYTES) // (1.5 * last.pixels.nbytes)
        is_too_old = last.time - first.time > HELD_SECONDS
        return is_too_old or len(self._held) > min(max(room, 1), HELD_FRAMES)

    def drain(self) -> Iterator[tuple[Frame, list[Face]]]:
        while self._held:
            yield self.release()

    def release(self) -> tuple[Frame, list[Face]]:
        frame, step = self._held.popleft()
        coming = [later for _, later in islice(self._held, NEIGHBOURS)]
        tracker, faces = self._tracker, {}
        self._changes.next_frame()
        for track, (fit, measures, _) in step.sightings.items():
            number = self._numbers.setdefault(self._ids[track], len(self._numbers))
            if number in faces:  # the track has reached back into its person's last one
                continue
            if tracker.smooth:
                measures = _centred(track, step, self._past, coming)
            change = self._changes.measure(number, frame, fit.points)
            faces[number] = tracker.fitter.face(number, fit, measures, frame, change)
        self._past.appendleft(step)
        return frame, [faces[number] for number in sorted(faces)]

    def _extend_back(self, track: Track) -> None:
        """Follow a face that has just been found back to where it came in."""
        tracker, fit, (newest, later) = self._tracker, track.fit, self._held[-1]
        appearance = tracker.people.appearance_of(track)
        changes = FaceChanges(newest, fit.points, newest.time)
        for frame, step in islice(reversed(self._held), 1, None):
            if later.new_scene or len(step.sightings) == tracker.max_faces:
                return
            fit = tracker.fitter.follow(frame, fit, fit.points)
            if fit.score < MIN_MEAN_SCORE or any(
                are_one_face(fit, other.fit) for other in step.sightings.values()
            ):
                return
            if changes.is_check_due(frame, fit.points, frame.time, CHECK_INTERVAL):
                odds = appearance.odds(signature_of(frame, fit.points))
                if tracker.people.outweighs_continuity(odds, changes, track):
                    return
            measures = tracker.fitter.detailed(frame, fit).measures
            step.sightings[track], later = _Sighting(fit, measures, track.smoother.noise), step


def _centred(track: Track, step: _Step, past: Iterable[_Step], coming: Sequence[_Step]) -> Measures:
    """A face's measures, averaged with what each pair of frames around this one says of them."""
    own, pairs, shares = step.sightings[track], [], []
    for before, after in zip(past, coming, strict=False):
        if not (
            track in before.sightings
            and track in after.sightings
            and before.time < step.time < after.time
        ):
            break
        pairs += [before.sightings[track].measures, after.sightings[track].measures]
        shares.append((step.time - before.time) / (after.time - before.time))
    if not pairs:
        return own.measures
    (points, reading), between = own.measures, np.array(shares)
    others = np.array([pair.points for pair in pairs])
    points = _blend(points, others, between, PART_EDGES, NOISINESS, own.noise * size_of(points))
    if reading is not None:
        others = np.array([pair.reading for pair in pairs])
        reading = _blend(reading, others, between, READING_EDGES, READING_NOISINESS, own.noise)
    return Measures(points, reading)


@kernel
def _blend(
    values: np.ndarray,
    pairs: np.ndarray,
    shares: np.ndarray,
    edges: np.ndarray,
    noisiness: np.ndarray,
    noise: float,
) -> np.ndarray:
    """A pair counts for a part of the face only while it agrees within the noise: blinks stay."""
    blended, offsets = np.empty(values.shape, np.float32), np.empty(values.shape, np.float32)
    for part in range(len(edges) - 1):
        first, end, total = edges[part], edges[part + 1], 1.0
        for i in range(first, end):
            blended[i, 0] = blended[i, 1] = 0
        for pair in range(len(shares)):
            before, after, apart = pairs[2 * pair], pairs[2 * pair + 1], 0.0
            for i in range(first, end):
                for axis in range(2):
                    between = before[i, axis] + shares[pair] * (after[i, axis] - before[i, axis])
                    offsets[i, axis] = between - values[i, axis]
                    apart += offsets[i, axis] ** 2 / (end - first)
            weight = 2 * math.exp(-apart / (2 * (2 * noise * noisiness[part]) ** 2))
            total += weight
            for i in range(first, end):
                for axis in range(2):
                    blended[i, axis] += weight * offsets[i, axis]
        for i in range(first, end):
            for axis in range(2):
                blended[i, axis] = values[i, axis] + blended[i, axis] / total
    return blended
