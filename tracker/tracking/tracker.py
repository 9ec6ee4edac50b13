"""The tracker: follow the faces in view, recover the ones that slip, and look for new ones."""

from collections.abc import Sequence
from numbers import Integral
from os import PathLike

import numpy as np

from tracker.defaults import DEFAULT_SIZE
from tracker.detection.detector import Detector
from tracker.detection.looks import Look
from tracker.errors import InputError
from tracker.face import Box, Face, bounds, checked_box
from tracker.fitter import Fitter
from tracker.geometry import is_centred_in, side
from tracker.landmarks.model import Fit
from tracker.picture import Picture, as_picture
from tracker.pose.camera import Camera
from tracker.tracking.changes import ChangeDetector
from tracker.tracking.clock import Clock
from tracker.tracking.identity import signature as signature_of
from tracker.tracking.roster import Roster
from tracker.tracking.schedule import Schedule
from tracker.tracking.thresholds import Correlation, Score, Seconds
from tracker.tracking.track import State, Track


class Tracker:
    """Tracks faces through the frames of one video. Trackers share nothing: use one per thread.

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
        detector: str | Detector = "blazeface",
        region: Sequence[float] | None = None,
        min_face: float | None = None,
        explain: bool = False,
    ) -> None:
        if max_faces is not None and not (isinstance(max_faces, Integral) and max_faces > 0):
            raise InputError(f"max_faces must be 1 or more, or None for all, not {max_faces!r}")
        self.max_faces, self.smooth = max_faces, smooth
        self.region = None if region is None else checked_box(region, "region")
        self.fitter = Fitter(model, detector, camera, min_face, explain)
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
        self.new_scene = False
        """Whether the last frame began a scene: after a cut, a change of size, or a restart."""

    def warm_up(self) -> None:
        """Compile and load now what the first frames would otherwise wait for."""
        width, height = DEFAULT_SIZE  # a detector is set up anew for each shape
        picture, fitter = as_picture(np.zeros((height, width, 3), np.uint8)), self.fitter
        for look in (
            fitter.looks.near(width, height),
            *fitter.looks.far(width, height)[:1],
        ):
            look.run(picture)
        fit = fitter.model.start(picture, Box(200, 100, 400, 300))
        track = Track(fit, signature_of(picture, fit.points), picture, 0.0)
        track.advance(fitter.model.follow(picture, fit, fit.points, True), track.box, 1.0, True)
        fitter.face(0, fit, fit.points, picture)

    def update(self, image: np.ndarray | Picture, time: float | None = None) -> list[Face]:
        """The faces in the next frame, by id. `time` is in seconds; the default is the present."""
        picture = as_picture(image)
        return [self.fitter.face(n, t.fit, t.points, picture) for n, t in self.step(picture, time)]

    def photo(self, picture: Picture) -> list[Face]:
        """The faces that this tracker would take up in a picture that stands alone."""
        fits = self.fitter.photo_fits(picture, thorough=True)
        wanted = [fit for fit in fits if is_centred_in(self.region, fit.points)][: self.max_faces]
        return [self.fitter.face(n, fit, fit.points, picture) for n, fit in enumerate(wanted)]

    def step(self, picture: Picture, time: float | None) -> list[tuple[int, Track]]:
        """`update`, but giving each id's live track."""
        roster, pixels = self._roster, picture.pixels
        onward, size = self._clock.tick(time), (pixels.shape[1], pixels.shape[0])
        cut = self._scene.changed(pixels, 0.0, 0.0, float(size[0]), float(size[1]))
        self.new_scene = cut or not onward or size != self._size
        if self.new_scene:
            self._size, self._schedule = size, Schedule(self.fitter.looks, *size)
            # A flash or a jolt passes for a cut, so signatures settle who is still there.
            roster.change_scene()
        for track in roster.live[:]:
            self._follow(track, picture)
        if len(roster.live) > 1:
            roster.separate(picture)
        if len(roster.live) != self.max_faces:
            self._seek(picture)
        return sorted((t.id, t) for t in roster.live if t.state is State.CONFIRMED)

    def _follow(self, track: Track, picture: Picture) -> None:
        now, roster = self._clock.now, self._roster
        fit = self.fitter.follow(picture, track.fit, track.seed(now))
        box = bounds(fit.points)
        if not (track.is_held_by(fit) and track.is_same_person(fit, box, picture, now)):
            return roster.lose(track)
        track.advance(fit, box, now, self.smooth)
        if track.state is State.TENTATIVE:
            roster.settle(track, signature_of(picture, fit.points), now)

    def _seek(self, picture: Picture) -> None:
        """Search where faces were just lost, then wherever the schedule says."""
        now, roster = self._clock.now, self._roster
        roster.expire(now)
        for track in roster.lost[:]:
            if (
                now - track.seen < Seconds.COASTING + self._clock.seconds_per_frame
                and track in roster.lost
            ):
                self._recover(track, picture)
        for far in (False, True):
            if len(roster.live) != self.max_faces:
                self._look(self._schedule.due(far, now, self._clock.seconds_per_frame), picture)

    def _recover(self, track: Track, picture: Picture) -> None:
        fitter, now = self.fitter, self._clock.now
        fit = fitter.follow(picture, track.fit, track.seed(now))
        if fit.score > Score.CONFIRM:
            self._admit(fit, picture, strangers=False)
        if track in self._roster.lost and (look := fitter.looks.around(track.box, *self._size)):
            self._look([look], picture)

    def _look(self, looks: Sequence[Look], picture: Picture) -> None:
        if not looks:
            return
        found = [detection for look in looks for detection in look.run(picture)]
        fits = self.fitter.new_fits(picture, found, [track.fit for track in self._roster.live])
        for fit in sorted(fits, key=lambda fit: -side(bounds(fit.points))):
            self._admit(fit, picture)

    def _admit(self, fit: Fit, picture: Picture, strangers: bool = True) -> None:
        """Give a fit to the lost track that it is, or else put it on trial if there is room."""
        now, roster = self._clock.now, self._roster
        if len(roster.live) == self.max_faces or not roster.is_new(fit):
            return
        signature = signature_of(picture, fit.points)
        if known := roster.match(fit, signature, now):
            roster.revive(known, fit, now)
        elif strangers and self._has_room_for(fit):
            roster.add(Track(fit, signature, picture, now), signature, now)

    def _has_room_for(self, fit: Fit) -> bool:
        roster = self._roster
        return is_centred_in(self.region, fit.points) and (
            self.max_faces is None
            or len(roster.live) + roster.reserved(fit, self._clock.now) < self.max_faces
        )
