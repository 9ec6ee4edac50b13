"""Tracking a file, with the help of the frames ahead."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from tracker.change import ChangeMeter
from tracker.face import Face, bounds
from tracker.fitter import SAME_FACE
from tracker.geometry import iou
from tracker.kernel import kernel
from tracker.landmarks.model import Fit, Measures
from tracker.media.frame import Frame
from tracker.tracking.identity import signature_of
from tracker.tracking.smoothing import (
    NOISINESS,
    PART_EDGES,
    READING_EDGES,
    READING_NOISINESS,
    size_of,
)
from tracker.tracking.thresholds import Score, Seconds, Similarity
from tracker.tracking.track import Track
from tracker.tracking.tracker import Tracker

# Frames are held for as long as a face can wait to be found, or until they fill this memory.
HELD_SECONDS = 4 * Seconds.SEARCH + Seconds.REIDENTIFICATION_DELAY
HELD_FRAMES, HELD_BYTES = 150, 40e6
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
    sightings: dict[int, _Sighting]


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

    def add(self, frame: Frame) -> None:
        tracks = self._tracker.step(frame, frame.time)
        sightings = {n: _Sighting(t.fit, t.measures, t.smoother.noise) for n, t in tracks}
        self._held.append((frame, _Step(frame.time, self._tracker.new_scene, sightings)))
        for number, track in tracks:
            if len(self._held) > 1 and number not in self._held[-2][1].sightings:
                self._extend_back(number, track)

    def is_full(self) -> bool:
        first, last = self._held[0][0], self._held[-1][0]
        room = min(max(HELD_BYTES // (1.5 * last.pixels.nbytes), 1), HELD_FRAMES)
        return len(self._held) > room or last.time - first.time > HELD_SECONDS

    def drain(self) -> Iterator[tuple[Frame, list[Face]]]:
        while self._held:
            yield self.release()

    def release(self) -> tuple[Frame, list[Face]]:
        frame, step = self._held.popleft()
        coming = [later for _, later in islice(self._held, NEIGHBOURS)]
        faces = []
        self._changes.next_frame()
        for number, sighting in sorted(step.sightings.items()):
            smooth = self._tracker.smooth
            measures = _centred(number, step, self._past, coming) if smooth else sighting.measures
            change = self._changes.measure(number, frame, sighting.fit.points)
            faces.append(self._tracker.fitter.face(number, sighting.fit, measures, frame, change))
        self._past.appendleft(step)
        return frame, faces

    def _extend_back(self, number: int, track: Track) -> None:
        """Follow a face that has just been found back to where it came in."""
        tracker, fit, (_, later) = self._tracker, track.fit, self._held[-1]
        for frame, step in islice(reversed(self._held), 1, None):
            if (
                later.new_scene
                or number in step.sightings
                or len(step.sightings) == tracker.max_faces
            ):
                return
            fit = tracker.fitter.follow(frame, fit, fit.points)
            box, others = bounds(fit.points), step.sightings.values()
            if (
                fit.score < Score.CONFIRM
                or any(iou(box, bounds(other.measures.points)) > SAME_FACE for other in others)
                or track.gallery.similarity(signature_of(frame, fit.points)) < Similarity.STRANGER
            ):
                return
            measures = tracker.fitter.detailed(frame, fit).measures
            step.sightings[number], later = _Sighting(fit, measures, track.smoother.noise), step


def _centred(number: int, step: _Step, past: Iterable[_Step], coming: Sequence[_Step]) -> Measures:
    """A face's measures, averaged with what each pair of frames around this one says of them."""
    own, pairs, shares = step.sightings[number], [], []
    for before, after in zip(past, coming, strict=False):
        if not (
            number in before.sightings
            and number in after.sightings
            and before.time < step.time < after.time
        ):
            break
        pairs += [before.sightings[number].measures, after.sightings[number].measures]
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
