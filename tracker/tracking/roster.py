"""Who is who: the tracks in view, the ones out of sight, and every change of a track's state."""

from itertools import takewhile

import numpy as np

from tracker.face import Box, bounds
from tracker.fitter import SAME_FACE
from tracker.geometry import best_iou, iou, side
from tracker.landmarks.model import Fit
from tracker.picture import Picture
from tracker.tracking.fades import FadeDetector
from tracker.tracking.identity import Lineup, signature_of
from tracker.tracking.thresholds import Count, Distance, Score, Seconds, Similarity, Speed
from tracker.tracking.track import State, Track, in_plain_view


class Roster:
    def __init__(self) -> None:
        self.live: list[Track] = []
        """The tentative and the confirmed tracks."""
        self.lost: list[Track] = []
        """The lost and the cut off ones, in the order in which they were last seen."""
        self._lineup: Lineup | None = None
        self._fading: dict[Track, float] = {}
        """The tracks that a cross-fade has ended, each with when that should be over."""
        self._next_id = 0

    def add(self, track: Track, signature: np.ndarray, now: float) -> None:
        self.live.append(track)
        self.settle(track, signature, now)

    def settle(self, track: Track, signature: np.ndarray, now: float) -> None:
        """Decide, if it is time, who a tentative track is: a lost person, a new one, or nobody."""
        waited, fit = now - track.born, track.fit
        if waited and (known := self.match(fit, signature, now)):
            self.revive(known, fit, now)
            return self.delete(track)
        if self._may_be_missing(track, signature, now):
            delay = Seconds.REIDENTIFICATION_DELAY
        else:
            delay = Seconds.INITIALIZATION_DELAY if fit.score < Score.CONFIRM_AT_ONCE else 0.0
        if waited < delay:
            return
        if fit.score < Score.CONFIRM:
            return self.delete(track)
        track.companions = {other.id for other in self.live if other.state is State.CONFIRMED}
        track.state, track.id = State.CONFIRMED, self._next_id
        self._next_id += 1

    def _may_be_missing(self, track: Track, signature: np.ndarray, now: float) -> bool:
        """Someone who is blurred, or comes out from behind something, is hard to know at first."""
        return (
            bool(self._lookalikes(signature))
            or any(
                other.speed > Speed.BLURRING for other in self.lost_since(now - Seconds.RESERVED)
            )
            or (not track.born_in_plain_view and any(t.state is State.LOST for t in self.lost))
        )

    def lose(self, track: Track) -> None:
        if track.state is State.TENTATIVE:
            return self.delete(track)
        self._take_out(track)
        track.state, track.is_awaited = State.LOST, True
        if track.fades.is_fading(track.seen):
            # A mix of two people would give this one's id to the other.
            track.gallery.forget(since=track.seen - Seconds.LONGEST_FADE)
            track.state = State.CUT_OFF
            self._fading[track] = track.fades.expected_end()
        self.lost.append(track)
        self._lineup = None
        if len(self.lost) > Count.REMEMBERED:
            self.delete(self.lost[0])
        for gone in self.lost[-Count.WATCHED - 1 : -Count.WATCHED]:
            gone.fades = FadeDetector()

    def displace(self, track: Track) -> None:
        """Take a track's place among `max_faces` away. It keeps its id for when there is room."""
        self.lose(track)
        if track.state is not State.DELETED:
            track.state, track.is_awaited = State.CUT_OFF, False

    def revive(self, track: Track, fit: Fit, now: float) -> None:
        track.restart(fit, now)
        self._take_out(track)
        self.live.append(track)
        track.state = State.CONFIRMED

    def delete(self, track: Track) -> None:
        self._take_out(track)
        track.state = State.DELETED

    def _take_out(self, track: Track) -> None:
        if track in self.live:
            self.live.remove(track)
        else:
            self.lost.remove(track)
            self._fading.pop(track, None)
            self._lineup = None

    def change_scene(self) -> None:
        for track in self.live[:]:
            self.lose(track)
        for track in self.lost:
            track.state, track.is_awaited = State.CUT_OFF, False

    def watch_fades(self, picture: Picture, now: float) -> bool:
        """Follow the cross-fades that have ended tracks. Whether one of them is over just now."""
        watched = self._fading
        for track in watched:
            track.fades.observe(picture.pixels, track.box, now)
        # A slow pan looks much like a fade, and may never end.
        self._fading = {
            track: end
            for track, end in watched.items()
            if (track.fades.is_fading(now) if now < end else track.fades.is_surely_fading(now))
        }
        return len(self._fading) < len(watched)

    def is_fading(self, box: Box) -> bool:
        """Whether a face there would be a mix of two people, which must not start a track."""
        return any(track.fades.surrounds(box) for track in self._fading)

    def lost_since(self, time: float) -> list[Track]:
        return list(takewhile(lambda track: track.seen > time, reversed(self.lost)))

    def match(self, fit: Fit, signature: np.ndarray, now: float) -> Track | None:
        """The lost track that a new fit clearly is, by place and appearance."""
        box = bounds(fit.points)
        merits, enough = {}, []
        for track, similarity in self._lookalikes(signature):
            distance = min(track.distance(box, now), Distance.FAR)
            merits[track] = similarity - Similarity.NEARNESS * distance
            if similarity > _least_similarity(track, fit, distance, now - track.seen):
                enough.append(track)
        if not enough:
            return None
        best = max(enough, key=merits.__getitem__)
        rivals = (track for track in merits if merits[track] > merits[best] - Similarity.MARGIN)
        return best if all(_may_be_one_person(best, rival) for rival in rivals) else None

    def _lookalikes(self, signature: np.ndarray) -> list[tuple[Track, float]]:
        """The lost tracks to whom a face is no stranger, with its similarity to each."""
        if not self.lost:
            return []
        self._lineup = self._lineup or Lineup([track.gallery for track in self.lost])
        similarities = self._lineup.similarities(signature)
        if len(similarities) >= Count.COHORT:
            # One studio's light and framing make everyone alike.
            similarities -= np.clip(
                np.median(similarities) - Similarity.USUAL, 0, Similarity.MOST_EXCESS
            )
        alike = np.flatnonzero(similarities > Similarity.STRANGER)
        return [(self.lost[index], float(similarities[index])) for index in alike]

    def separate(self, picture: Picture) -> None:
        """Of two tracks that have slid onto one face, keep the one whose face it is."""

        def claim(track: Track) -> tuple[bool, float]:
            signature = signature_of(picture, track.fit.points)
            # The latest signatures of a face that goes behind another show some of that one.
            similarity = track.gallery.similarity(signature, until=track.seen - Seconds.CROSSING)
            return track.state is State.CONFIRMED, similarity

        tracks = self.live[:]
        boxes = np.array([track.box for track in tracks], np.float32)
        for index, first in enumerate(tracks):
            if best_iou(first.box, boxes[index + 1 :]) <= SAME_FACE:
                continue
            for second in tracks[index + 1 :]:
                if iou(first.box, second.box) > SAME_FACE and {first, second} <= set(self.live):
                    self.lose(second if claim(first) >= claim(second) else first)

    def is_new(self, fit: Fit) -> bool:
        boxes = np.array([track.box for track in self.live], np.float32)
        return best_iou(bounds(fit.points), boxes) <= SAME_FACE

    def still(self, now: float) -> list[Track]:
        """The followed faces that have not been seen to move, the smallest first."""
        tracks = [track for track in self.live if track.liveness.is_still(now)]
        return sorted(tracks, key=lambda track: side(track.box))

    def reserved(self, fit: Fit, now: float) -> int:
        """For how many lost faces a place among `max_faces` is kept against this one."""
        box = bounds(fit.points)
        return sum(
            track.is_awaited and track.distance(box, now) > Distance.SAME_PLACE
            for track in self.lost_since(now - Seconds.RESERVED)
        )


def _may_be_one_person(first: Track, second: Track) -> bool:
    """Someone who has had two ids must not get a third for being like both."""
    together = first.id in second.companions or second.id in first.companions
    return not together and first.gallery.resembles(second.gallery)


def _least_similarity(track: Track, fit: Fit, distance: float, seconds: float) -> float:
    """What gives a lost track a face at `distance` from its place, `seconds` later."""
    if seconds < Seconds.COASTING:
        clear = track.speed < Speed.CALM and in_plain_view(track.fit) and in_plain_view(fit)
        slipped = track.state is State.LOST and distance < Distance.NEAR and not clear
        return Similarity.STRANGER if slipped else Similarity.NEARBY
    if track.state is State.CUT_OFF or seconds > Seconds.PLACE:
        return Similarity.ANYWHERE
    return float(np.interp(distance, (1, Distance.FAR), (Similarity.NEARBY, Similarity.ANYWHERE)))
