"""Who is who: the tracks in view, the ones just lost, and the ids that they carry."""

import itertools

import numpy as np

from tracker.face import bounds
from tracker.geometry import overlap
from tracker.landmarker import SAME_FACE
from tracker.landmarks.model import Fit
from tracker.picture import Picture
from tracker.tracking.identity import signature
from tracker.tracking.track import CONFIDENT, CONFIRMED, STRANGER, Track

TRIAL_SECONDS, DOUBT_SECONDS = 0.1, 0.6
REMEMBERED_SECONDS = 10.0
# The likeness that gives a face a lost track's id: anywhere, near its place, and there at once.
ANYWHERE, NEARBY, AT_ONCE = 0.7, 0.55, STRANGER
# From this many faces away, the place says nothing.
FAR = 5
BRIEF_SECONDS = 0.5
# Nobody moves faster than this many faces in a second.
FASTEST = 15
# The best match must be this much better than any other person's.
CLEARLY = 0.05


class Roster:
    def __init__(self) -> None:
        self.live: list[Track] = []
        self.lost: list[Track] = []
        self._ids = itertools.count()

    def settle(self, track: Track, looks: np.ndarray, now: float) -> None:
        """Decide, if it is time, who a track on trial is: a lost person, a new one, or nobody."""
        waited, fit = now - track.born, track.fit
        if waited and self.revive(fit, looks, now):
            return self.live.remove(track)
        # Someone who comes out from behind something is hard to know at first.
        missing = (other.gallery.likeness(looks) for other in self.lost if not other.cut_off)
        unclear = any(likeness > STRANGER or not track.born_plain for likeness in missing)
        if waited < (DOUBT_SECONDS if unclear else TRIAL_SECONDS * (fit.score < CONFIDENT)):
            return
        if fit.score >= CONFIRMED:
            track.id = next(self._ids)
        else:
            self.lose(track)

    def lose(self, track: Track) -> None:
        self.live.remove(track)
        if track.id is not None:
            self.lost.append(track)

    def change_scene(self) -> None:
        for track in self.live[:]:
            self.lose(track)
        for track in self.lost:
            track.cut_off = True

    def forget_before(self, now: float) -> None:
        self.lost = [track for track in self.lost if now - track.seen < REMEMBERED_SECONDS]

    def revive(self, fit: Fit, looks: np.ndarray, now: float) -> Track | None:
        """Give a new fit to the lost track that it clearly is, by place and appearance."""
        box = bounds(fit.points)
        matches = []
        for track in self.lost:
            likeness, surprise = track.gallery.likeness(looks), track.surprise(box, now)
            if likeness > _needed(track, surprise, now - track.seen):
                # Among look-alikes, the nearer one wins.
                matches.append((likeness - 0.05 * min(surprise, FAR), track))
        matches.sort(key=lambda match: -match[0])
        if not matches or (len(matches) > 1 and matches[0][0] - matches[1][0] < CLEARLY):
            return None
        track = matches[0][1]
        track.restart(fit, now)
        self.lost.remove(track)
        self.live.append(track)
        return track

    def separate(self, picture: Picture) -> None:
        """Of two tracks that have slid onto one face, keep the one whose face it is."""
        for first, second in itertools.combinations(self.live[:], 2):
            if (
                overlap(first.box, second.box) > SAME_FACE
                and first in self.live
                and second in self.live
            ):
                looks = [
                    t.gallery.likeness(signature(picture, t.fit.points)) for t in (first, second)
                ]
                keep_first = (first.id is not None, looks[0]) >= (second.id is not None, looks[1])
                self.lose(second if keep_first else first)

    def is_new(self, fit: Fit) -> bool:
        box = bounds(fit.points)
        return not any(overlap(box, track.box) > SAME_FACE for track in self.live)


def _needed(track: Track, surprise: float, seconds: float) -> float:
    """The likeness that gives a lost track a face `surprise` from its place, `seconds` later."""
    at_once = seconds < BRIEF_SECONDS and surprise < 0.5
    if track.cut_off:
        return NEARBY if at_once else ANYWHERE
    if surprise > 2 + FASTEST * seconds:
        return np.inf
    return AT_ONCE if at_once else float(np.interp(surprise, (1, FAR), (NEARBY, ANYWHERE)))
