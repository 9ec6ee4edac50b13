"""Who is who: the tracks in view, the ones just lost, and every change of a track's state."""

import numpy as np

from tracker.face import bounds
from tracker.fitter import SAME_FACE
from tracker.geometry import best_iou, iou, side
from tracker.landmarks.model import Fit
from tracker.picture import Picture
from tracker.tracking.identity import signature_of
from tracker.tracking.thresholds import Distance, Score, Seconds, Similarity, Speed
from tracker.tracking.track import State, Track


class Roster:
    def __init__(self) -> None:
        self.live: list[Track] = []
        """The tentative and the confirmed tracks."""
        self.lost: list[Track] = []
        """The lost and the cut off ones."""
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
        # Someone who comes out from behind something is hard to know at first.
        if any(
            other.gallery.similarity(signature) > Similarity.STRANGER
            or not track.born_in_plain_view
            for other in self.lost
            if other.state is State.LOST
        ):
            delay = Seconds.REIDENTIFICATION_DELAY
        else:
            delay = Seconds.INITIALIZATION_DELAY if fit.score < Score.CONFIRM_AT_ONCE else 0.0
        if waited < delay:
            return
        if fit.score < Score.CONFIRM:
            return self.delete(track)
        track.state, track.id = State.CONFIRMED, self._next_id
        self._next_id += 1

    def lose(self, track: Track) -> None:
        if track.state is State.TENTATIVE:
            return self.delete(track)
        self.live.remove(track)
        self.lost.append(track)
        track.state = State.LOST

    def revive(self, track: Track, fit: Fit, now: float) -> None:
        track.restart(fit, now)
        self.lost.remove(track)
        self.live.append(track)
        track.state = State.CONFIRMED

    def delete(self, track: Track) -> None:
        (self.live if track in self.live else self.lost).remove(track)
        track.state = State.DELETED

    def change_scene(self) -> None:
        for track in self.live[:]:
            self.lose(track)
        for track in self.lost:
            track.state = State.CUT_OFF

    def expire(self, now: float) -> None:
        for track in self.lost[:]:
            if now - track.seen >= Seconds.REMEMBERED:
                self.delete(track)

    def match(self, fit: Fit, signature: np.ndarray, now: float) -> Track | None:
        """The lost track that a new fit clearly is, by place and appearance."""
        box = bounds(fit.points)
        matches = []
        for track in self.lost:
            similarity, distance = track.gallery.similarity(signature), track.distance(box, now)
            if similarity > _least_similarity(track, distance, now - track.seen):
                # Among look-alikes, the nearer one wins.
                matches.append((similarity - 0.05 * min(distance, Distance.FAR), track))
        matches.sort(key=lambda match: -match[0])
        if len(matches) > 1 and matches[0][0] - matches[1][0] < Similarity.MARGIN:
            return None
        return matches[0][1] if matches else None

    def separate(self, picture: Picture) -> None:
        """Of two tracks that have slid onto one face, keep the one whose face it is."""

        def claim(track: Track) -> tuple[bool, float]:
            signature = signature_of(picture, track.fit.points)
            return track.state is State.CONFIRMED, track.gallery.similarity(signature)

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
            track.state is State.LOST
            and now - track.seen < Seconds.RESERVED
            and track.distance(box, now) > Distance.SAME_PLACE
            for track in self.lost
        )


def _least_similarity(track: Track, distance: float, seconds: float) -> float:
    """What gives a lost track a face at `distance` from its place, `seconds` later."""
    at_once = seconds < Seconds.COASTING and distance < Distance.NEAR
    if track.state is State.CUT_OFF:
        return Similarity.NEARBY if at_once else Similarity.ANYWHERE
    if distance > 2 + Speed.FASTEST * seconds:
        return np.inf
    if at_once:
        return Similarity.STRANGER
    return float(np.interp(distance, (1, Distance.FAR), (Similarity.NEARBY, Similarity.ANYWHERE)))
