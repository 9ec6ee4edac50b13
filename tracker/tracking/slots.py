"""Which faces get the places of `max_faces`: the first comers, unless they are posters."""

import math
from collections.abc import Sequence

from tracker.face import bounds
from tracker.geometry import side
from tracker.landmarks.model import Fit
from tracker.tracking.liveness import has_moved
from tracker.tracking.track import Track

# A lost face keeps its place for this long, against anyone further away than this, in face sizes.
RESERVED_SECONDS, SAME_PLACE = 1.5, 0.3
# A new face has this long to move, before one that does can take its place.
PROBATION_SECONDS = 2.0


class Slots:
    def __init__(self, max_faces: int) -> None:
        self._max_faces = max_faces
        self._refused: list[Fit] = []
        """The faces that have found no place. They are seen at searches only."""
        self._refused_before: list[Fit] = []

    def are_settled(self, tracks: Sequence[Track], now: float) -> bool:
        """Whether every place is held by a face that nobody can take it from."""
        return len(tracks) >= self._max_faces and not any(t.liveness.is_still(now) for t in tracks)

    def begin_search(self) -> None:
        self._refused_before, self._refused = self._refused, []

    def make_room(
        self,
        fit: Fit,
        earlier: Track | None,
        tracks: Sequence[Track],
        lost: Sequence[Track],
        now: float,
    ) -> list[Track] | None:
        """The tracks that must end for a new face to be followed, or None if it has to wait.

        `earlier` is the same person's last track, if they are known.
        """
        box = bounds(fit.points)
        reserved = sum(
            track is not earlier
            and now - track.seen < RESERVED_SECONDS
            and track.distance(box, now) > SAME_PLACE
            for track in lost
        )
        if len(tracks) + reserved < self._max_faces:
            return []
        posters = [] if reserved else [track for track in tracks if track.liveness.is_still(now)]
        if not earlier or earlier.liveness.is_still(now):
            has_shown_life = self._has_moved(fit)
            posters = [t for t in posters if has_shown_life and now - t.born > PROBATION_SECONDS]
        if posters:
            return [min(posters, key=lambda track: side(track.box))]
        self._refused.append(fit)
        return None

    def _has_moved(self, fit: Fit) -> bool:
        """Whether the face was waiting nearby at the last search, and has moved since."""

        def distance(other: Fit) -> float:
            return math.dist(fit.points.mean(axis=0), other.points.mean(axis=0))

        was = min(self._refused_before, key=distance, default=None)
        return bool(was and distance(was) < 2 * side(bounds(fit.points)) and has_moved(was, fit))
