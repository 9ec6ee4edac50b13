"""The tracker: follow the faces in view, recover the ones that slip, and look for new ones."""

from collections.abc import Sequence
from numbers import Integral
from os import PathLike

import numpy as np

from tracker.change import ChangeMeter
from tracker.detection.detector import Candidate, Search
from tracker.detection.loading import DetectorChoice
from tracker.detection.sizes import VIDEO, default_min_face
from tracker.errors import InputError
from tracker.face import Box, Face, bounds, checked_box
from tracker.fitter import VIDEO_FIT_SCORES, Fitter
from tracker.geometry import is_centred_in, middle, side
from tracker.landmarks.model import Fit
from tracker.picture import Picture, Rectangle, as_picture
from tracker.pose.camera import Camera
from tracker.tracking import warm_up
from tracker.tracking.changes import ChangeDetector
from tracker.tracking.clock import Clock
from tracker.tracking.identity import signature_of
from tracker.tracking.liveness import Bystanders
from tracker.tracking.motion import SearchArea
from tracker.tracking.roster import Roster
from tracker.tracking.schedule import Schedule
from tracker.tracking.thresholds import Correlation, Score, Seconds
from tracker.tracking.track import State, Track


class Tracker:
    """Tracks faces through the frames of one video. Use one for each video, on one thread.

    `max_faces` is how many to follow, or None for all. Only a face whose middle is inside `region`
    (left, top, right, bottom) starts a track. The other arguments are `Landmarker`'s.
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
        self._roster, self._clock, self._scene = (
            Roster(),
            Clock(),
            ChangeDetector(*Correlation.SCENE_CUT),
        )
        self._size = (0, 0)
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

    def update(self, image: np.ndarray | Picture, time: float | None = None) -> list[Face]:
        """The faces in the next frame, by id. `time` is in seconds; the default is the present."""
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
        """`update`, but giving each id's live track."""
        roster, pixels = self._roster, picture.pixels
        onward, size = self._clock.tick(time), picture.size
        cut = self._scene.changed(pixels, 0.0, 0.0, float(size[0]), float(size[1]))
        self.new_scene = cut or not onward or size != self._size
        if self.new_scene:
            self._size, self._schedule, self._bystanders = size, Schedule(), Bystanders()
            self._min_face = self.fitter.min_face or default_min_face(VIDEO, size)
            self._area = SearchArea(size, self._min_face)
            self._candidates: list[Candidate] = []
            # A flash or a jolt passes for a cut, so signatures settle who is still there.
            roster.change_scene()
        for track in roster.live[:]:
            self._follow(track, picture)
        if len(roster.live) > 1:
            roster.separate(picture)
        if not self._is_settled():
            self._seek(picture)
        return sorted((t.id, t) for t in roster.live if t.state is State.CONFIRMED)

    def _follow(self, track: Track, picture: Picture) -> None:
        now, roster = self._clock.now, self._roster
        fit = self.fitter.follow(picture, track.fit, track.seed(now))
        box = bounds(fit.points)
        if not (track.is_held_by(fit) and track.is_same_person(fit, box, picture, now)):
            return roster.lose(track)
        track.advance(self.fitter.detailed(picture, fit), box, now, self.smooth)
        if self.max_faces:
            track.liveness.observe(fit, now)
        if track.state is State.TENTATIVE:
            roster.settle(track, signature_of(picture, fit.points), now)

    def _is_full(self) -> bool:
        return len(self._roster.live) == self.max_faces

    def _is_settled(self) -> bool:
        """Whether every place is held by a face that nobody can take it from."""
        return self._is_full() and not self._roster.still(self._clock.now)

    def _seek(self, picture: Picture) -> None:
        """Search where faces were just lost, and for new ones if that is due."""
        now, roster, step = self._clock.now, self._roster, self._clock.seconds_per_frame
        due = self._schedule.take(now, step)
        if roster.lost:
            due |= roster.watch_fades(picture, now)
            self._recover(roster.lost_since(now - Seconds.COASTING - step), picture, not due)
        if due and not self._is_settled():
            waiting = [fit for fit in self._new_faces(picture) if not self._admit(fit, picture)]
            for fit in self._bystanders.moving(waiting):
                self._replace_poster(fit, picture)

    def _recover(self, tracks: list[Track], picture: Picture, search: bool) -> None:
        """Try each lost track's own seed, and then, if asked to `search`, its surroundings."""
        roster, fitter = self._roster, self.fitter
        for track in tracks:
            if track not in roster.lost or roster.is_fading(track.box):
                continue
            fit = fitter.follow(picture, track.fit, track.seed(self._clock.now))
            if fit.score > Score.CONFIRM:
                self._admit(fit, picture, strangers=False)
            window = _surroundings(track.box, *self._size)
            if search and window and track in roster.lost:
                min_face = max(side(track.box) / 3, self._min_face)
                candidates = fitter.finder.find(picture, Search(min_face, window, quick=True))
                for fit in fitter.verify(picture, candidates, min_face, self._followed()):
                    self._admit(fit, picture)
                # One search of the whole picture has served the other tracks too.
                search = fitter.finder.keeps_to_window

    def _new_faces(self, picture: Picture) -> list[Fit]:
        """The faces that are not followed. What was seen last time is looked at again."""
        fitter, min_face, window = self.fitter, self._min_face, None
        if fitter.finder.keeps_to_window:
            boxes = [candidate.box for candidate in self._candidates]
            if not (window := self._area.take(picture, boxes, self._clock.now)):
                return []
        self._candidates = fitter.finder.find(picture, Search(min_face, window, quick=True))
        return fitter.verify(
            picture, self._candidates, min_face, self._followed(), VIDEO_FIT_SCORES
        )

    def _followed(self) -> list[Box]:
        return [track.box for track in self._roster.live]

    def _admit(self, fit: Fit, picture: Picture, strangers: bool = True) -> bool:
        """Give a fit to the lost track that it is, or else start one. False if there is no room."""
        now, roster = self._clock.now, self._roster
        if not roster.is_new(fit) or roster.is_fading(bounds(fit.points)):
            return True
        signature = signature_of(picture, fit.points)
        if known := roster.match(fit, signature, now):
            # A person who comes back need not wait for a poster's probation to end.
            if self._is_full() and not known.liveness.is_still(now):
                for poster in roster.still(now)[:1]:
                    roster.displace(poster)
            # Someone long gone must not take the place of a subject who is hidden for a moment.
            is_awaited = known.is_awaited and now - known.seen < Seconds.RESERVED
            if self._is_full() or not (is_awaited or self._has_room_for(fit)):
                return False
            roster.revive(known, self.fitter.detailed(picture, fit), now)
        elif strangers and fit.score >= Score.CONFIRM and is_centred_in(self.region, fit.points):
            if not self._has_room_for(fit):
                return False
            track = Track(self.fitter.detailed(picture, fit), signature, picture, now)
            roster.add(track, signature, now)
        return True

    def _has_room_for(self, fit: Fit) -> bool:
        roster, most = self._roster, self.max_faces
        return most is None or len(roster.live) + roster.reserved(fit, self._clock.now) < most

    def _replace_poster(self, fit: Fit, picture: Picture) -> None:
        """Give the place of a face that has had its time to move, and has not, to one that has."""
        now, roster = self._clock.now, self._roster
        posters = [track for track in roster.still(now) if now - track.born > Seconds.PROBATION]
        if posters and self._is_full() and not roster.reserved(fit, now):
            roster.displace(posters[0])
            self._admit(fit, picture)


def _surroundings(box: Box, width: int, height: int) -> Rectangle | None:
    """The part of the picture that a face can have reached, if there is any."""
    (x, y), reach = middle(box), 2.2 * side(box)
    left, top = max(int(x - reach), 0), max(int(y - reach), 0)
    right, bottom = min(int(x + reach), width), min(int(y + reach), height)
    return (left, top, right, bottom) if min(right - left, bottom - top) > 8 else None
