"""The tracker. In each frame it follows the faces in view, looks for others, and then names them.

The three are kept apart: `search` and `detection.face_odds` find faces, `track` follows them, and
`people` says who they are.
"""

import math
from collections.abc import Sequence
from importlib import import_module
from numbers import Integral
from os import PathLike

import numpy as np

from tracker.change import ChangeMeter
from tracker.detection.detector import Search
from tracker.detection.face_odds import Found, are_one_face
from tracker.detection.loading import DetectorChoice
from tracker.detection.sizes import VIDEO, default_min_face
from tracker.errors import InputError
from tracker.face import Box, Face, checked_box
from tracker.fitter import MIN_FACE_ODDS, Fitter
from tracker.geometry import best_iou, is_centred_in, middle, side
from tracker.landmarks.crop import roll_of
from tracker.media.frame import Frame
from tracker.picture import Picture, Rectangle, as_picture
from tracker.pose.camera import Camera
from tracker.tracking import warm_up
from tracker.tracking.clock import Clock
from tracker.tracking.people import People
from tracker.tracking.scene import Scene
from tracker.tracking.search import SearchPlanner
from tracker.tracking.slots import RESERVED_SECONDS, Slots
from tracker.tracking.track import COAST_SECONDS, Track

# A fit with this score, from where a lost face is expected, is that face again.
MIN_RECOVERY_SCORE = 0.55
# A lost face is sought this far from where it was, in face sizes.
RECOVERY_REACH = 2.2


class Tracker:
    """Tracks faces through the frames of one video. Use one for each video, on one thread.

    `max_faces` is how many to follow, or None for all. Only a face whose middle is inside `region`
    (left, top, right, bottom) gets a new id. The other arguments are `Landmarker`'s.
    """

    def __init__(
        self,
        model: str | PathLike[str] = "default",
        max_faces: int | None = None,
        smooth: bool = True,
        camera: Camera | None = None,
        *,
        detector: DetectorChoice = "default",
        region: Sequence[float] | None = None,
        min_face: float | None = None,
        explain: bool = False,
        details: bool = True,
    ) -> None:
        if max_faces is not None and not (isinstance(max_faces, Integral) and max_faces > 0):
            raise InputError(f"max_faces must be 1 or more, or None for all, not {max_faces!r}")
        self.max_faces, self.smooth = max_faces, smooth
        self.region = None if region is None else checked_box(region, "region")
        self.fitter = Fitter(model, detector, camera, min_face, explain, details)
        self.reset()

    @property
    def explain(self) -> bool:
        """Whether each `Face` carries its `evidence`."""
        return self.fitter.explain

    @explain.setter
    def explain(self, wanted: bool) -> None:
        self.fitter.explain = wanted

    def reset(self) -> None:
        """Forget everyone, as for a new video: ids start again at 0."""
        self.clock, self._scene = Clock(), Scene()
        self.people = People(self._scene)
        self._slots = Slots(self.max_faces) if self.max_faces else None
        self._tracks: list[Track] = []
        self._lost: list[Track] = []
        """The confirmed tracks that have ended lately, and whose people are not back."""
        self._changes = ChangeMeter()
        self.new_scene = False
        """Whether the last frame began a scene: after a cut, a change of size, or a restart."""

    def warm_up(self) -> None:
        """Compile and load now what the first frames would otherwise wait for."""
        picture, fitter = warm_up.blank_picture(), self.fitter
        fitter.finder.find(picture, Search(40))
        fit = fitter.model.start(picture, Box(200, 100, 400, 300))
        fitter.model.follow(picture, fit, fit.points, True)
        warm_up.crops(fitter, fit, picture)
        warm_up.track(fit, picture)
        warm_up.face(fitter, fit, picture)
        import_module("scipy.optimize")  # for the first person who comes back

    def update(self, image: np.ndarray | Picture, time: float | None = None) -> list[Face]:
        """The faces in the next frame, by id.

        `time` is in seconds. Without it, a `Frame` gives its own, and arrays count as 30 a second.
        """
        picture = as_picture(image)
        tracks = self.step(picture, time)
        self._changes.next_frame()
        measure, face = self._changes.measure, self.fitter.face
        return [
            face(n, t.fit, t.measures, picture, measure(n, picture, t.fit.points))
            for n, t in tracks
        ]

    def photo(self, image: np.ndarray | Picture) -> list[Face]:
        """The faces that this tracker would take up in a picture that stands alone."""
        return self.fitter.photo(as_picture(image), region=self.region, max_faces=self.max_faces)

    def step(self, picture: Picture, time: float | None) -> list[tuple[int, Track]]:
        """`update`, but giving each id's track."""
        if time is None and isinstance(picture, Frame):
            time = picture.time
        is_onward = self.clock.tick(time)
        self.new_scene = self._scene.observe(picture, self.clock.now, is_restart=not is_onward)
        if self.new_scene:
            self._begin_scene(picture.size)
        self._follow(picture)
        if not (self._slots and self._slots.are_settled(self._tracks, self.clock.now)):
            self._find(picture)
        self._drop_duplicates(picture)
        confirmed = [track for track in self._tracks if track.is_confirmed]
        resumed = self.people.identify(confirmed, picture, self.clock.now)
        self._lost = [
            track
            for track in self._lost
            if track not in resumed and self.clock.now - track.seen < RESERVED_SECONDS
        ]
        return sorted((self.people.id_of(track), track) for track in confirmed)

    def _begin_scene(self, size: tuple[int, int]) -> None:
        """A cut ends every track. If it was only a flash, the faces are recovered at once."""
        self._min_face = self.fitter.min_face or default_min_face(VIDEO, size)
        self._planner = SearchPlanner(size, self._min_face, self.fitter.finder.keeps_to_window)
        for track in self._tracks[:]:
            self._end(track)

    def _end(self, track: Track, is_lost: bool = True) -> None:
        self._tracks.remove(track)
        self.people.leave(track)
        if is_lost and track.is_confirmed:
            self._lost.append(track)

    def _follow(self, picture: Picture) -> None:
        now, fitter = self.clock.now, self.fitter
        for track in self._tracks[:]:
            fit = fitter.follow(picture, track.fit, track.seed(now))
            if not track.is_confirmed:
                track.add_evidence(fitter.rate(picture, fit, track.box_score).odds)
            if not track.is_held_by(fit) or self.people.is_someone_else(track, fit, picture, now):
                self._end(track)
                continue
            track.advance(fitter.detailed(picture, fit), now, self.smooth)
            if self._slots:
                track.liveness.observe(fit, now)

    def _find(self, picture: Picture) -> None:
        """Start tracks: on the faces that were just lost, and on new ones if a search is due."""
        now, step, fitter = self.clock.now, self.clock.seconds_per_frame, self.fitter
        coasting = [track for track in self._lost if now - track.seen < COAST_SECONDS + step]
        missing = [track for track in coasting if not self._recover(track, picture)]
        search = self._planner.take(picture, [track.box for track in self._tracks], now, step)
        searches = [search] if search else []
        for track in missing:
            if window := _surroundings(track.box, *picture.size):
                searches.append(Search(max(side(track.box) / 3, self._min_face), window, True))
        if search and self._slots:
            self._slots.begin_search()
        # A detector that cannot keep to a window serves them all in one search.
        for each in searches if fitter.finder.keeps_to_window else searches[:1]:
            candidates = fitter.finder.find(picture, each)
            if each is search:
                self._planner.note(search, [candidate.box for candidate in candidates])
            known = [track.box for track in self._tracks]
            for found in fitter.verify(picture, candidates, self._min_face, known):
                is_near = any(track.is_near(found.fit, now) for track in missing)
                self._start(found, picture, is_near and found.fit.score >= MIN_RECOVERY_SCORE)

    def _recover(self, lost: Track, picture: Picture) -> bool:
        """Fit again from where a lost face is expected. Whether that has started a track."""
        fit = self.fitter.follow(picture, lost.fit, lost.seed(self.clock.now))
        if fit.score < MIN_RECOVERY_SCORE or any(are_one_face(fit, t.fit) for t in self._tracks):
            return False
        return self._start(Found(fit, lost.box_score, MIN_FACE_ODDS), picture, is_expected=True)

    def _start(self, found: Found, picture: Picture, is_expected: bool) -> bool:
        """Start a track, if the user's choice of faces allows. An expected one is confirmed."""
        now, fit = self.clock.now, found.fit
        is_inside = is_centred_in(self.region, fit.points)
        needs_id = self._slots or not is_inside
        earlier = self.people.earlier_track(fit, picture, now) if needs_id else None
        if not (is_inside or earlier):
            return False
        if self._slots:
            lost = [track for track in self._lost if track.seen >= self._scene.began]
            if (posters := self._slots.make_room(fit, earlier, self._tracks, lost, now)) is None:
                return False
            for poster in posters:
                self._end(poster, is_lost=False)
            if earlier in self._lost:  # their place is now taken, by themselves
                self._lost.remove(earlier)
        self.fitter.detailed(picture, fit)
        self._tracks.append(track := Track(found, now))
        if earlier:
            track.continue_from(earlier)
        if is_expected:
            track.confirm()
        return True

    def _drop_duplicates(self, picture: Picture) -> None:
        """Of two tracks that are on one face, keep the one whose face it is."""
        tracks = self._tracks[:]
        if len(tracks) < 2:
            return
        boxes = np.array([track.box for track in tracks], np.float32)
        for index, first in enumerate(tracks):
            if not best_iou(first.box, boxes[index + 1 :]):
                continue
            for second in tracks[index + 1 :]:
                if are_one_face(first.fit, second.fit) and {first, second} <= set(self._tracks):
                    self._end(self._weaker(first, second, picture))

    def _weaker(self, first: Track, second: Track, picture: Picture) -> Track:
        """The worse fit, if one is upside down. Otherwise the one less like its own person."""
        rolls = [roll_of(track.fit.points, picture.pixel_aspect) for track in (first, second)]
        if math.cos(rolls[0] - rolls[1]) < 0:
            odds = [self.fitter.rate(picture, t.fit, t.box_score).odds for t in (first, second)]
        else:
            odds = [self.people.own_odds(track, picture) for track in (first, second)]
        return first if odds[0] < odds[1] else second


def _surroundings(box: Box, width: int, height: int) -> Rectangle | None:
    """The part of the picture that a face can have reached, if there is any."""
    (x, y), reach = middle(box), RECOVERY_REACH * side(box)
    left, top = max(int(x - reach), 0), max(int(y - reach), 0)
    right, bottom = min(int(x + reach), width), min(int(y + reach), height)
    return (left, top, right, bottom) if min(right - left, bottom - top) > 8 else None
