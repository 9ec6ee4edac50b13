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
from tracker.geometry import is_centred_in, side
from tracker.landmarker import Landmarker
from tracker.landmarks.model import Fit
from tracker.picture import Picture, as_picture
from tracker.pose.camera import Camera
from tracker.tracking.changes import Changes
from tracker.tracking.clock import Clock
from tracker.tracking.identity import signature
from tracker.tracking.roster import BRIEF_SECONDS, Roster
from tracker.tracking.schedule import Schedule
from tracker.tracking.track import CONFIRMED, Track

# The least score that keeps a track on trial, and a confirmed one.
ON_TRIAL, HELD = 0.5, 0.15
# A track whose recent scores average less has stuck to something else.
TRUSTED = 0.35
# At a scene cut, the correlation of two frames is under 0.6, and 0.25 under its recent level.
CUT = (0.6, 0.25)
# A lost face keeps its place among `max_faces` for this long.
RESERVED_SECONDS = 1.5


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
        self.landmarker = Landmarker(
            model, detector=detector, camera=camera, min_face=min_face, explain=explain
        )
        self.reset()

    @property
    def explain(self) -> bool:
        """Whether each `Face` carries its `evidence`."""
        return self.landmarker.explain

    @explain.setter
    def explain(self, wanted: bool) -> None:
        self.landmarker.explain = wanted

    def reset(self) -> None:
        """Forget everyone, as for a new video: ids start again at 0."""
        self._roster, self._clock, self._scene = Roster(), Clock(), Changes(*CUT)
        self._size = (0, 0)
        self.new_scene = False
        """Whether the last frame began a scene: after a cut, a change of size, or a restart."""

    def warm_up(self) -> None:
        """Compile and load now what the first frames would otherwise wait for."""
        width, height = DEFAULT_SIZE  # a detector is set up anew for each shape
        picture, landmarker = as_picture(np.zeros((height, width, 3), np.uint8)), self.landmarker
        for look in (
            landmarker.looks.near(width, height),
            *landmarker.looks.far(width, height)[:1],
        ):
            look.run(picture)
        fit = landmarker.model.start(picture, Box(200, 100, 400, 300))
        track = Track(fit, signature(picture, fit.points), picture, 0.0)
        track.advance(landmarker.model.follow(picture, fit, fit.points, True), track.box, 1.0, True)
        landmarker.face(0, fit, fit.points, picture)

    def update(self, image: np.ndarray | Picture, time: float | None = None) -> list[Face]:
        """The faces in the next frame, by id. `time` is in seconds; the default is the present."""
        picture = as_picture(image)
        return [
            self.landmarker.face(n, t.fit, t.points, picture) for n, t in self.step(picture, time)
        ]

    def step(self, picture: Picture, time: float | None) -> list[tuple[int, Track]]:
        """`update`, but giving each id's live track."""
        roster, pixels = self._roster, picture.pixels
        onward, size = self._clock.tick(time), (pixels.shape[1], pixels.shape[0])
        cut = self._scene.at(pixels, 0.0, 0.0, float(size[0]), float(size[1]))
        self.new_scene = cut or not onward or size != self._size
        if self.new_scene:
            self._size, self._schedule = size, Schedule(self.landmarker.looks, *size)
            # A flash or a jolt passes for a cut, so who is still there is settled by their looks.
            roster.change_scene()
        for track in roster.live[:]:
            self._follow(track, picture)
        if len(roster.live) > 1:
            roster.separate(picture)
        if len(roster.live) != self.max_faces:
            self._seek(picture)
        return sorted((track.id, track) for track in roster.live if track.id is not None)

    def _follow(self, track: Track, picture: Picture) -> None:
        now, roster = self._clock.now, self._roster
        fit = self.landmarker.model.follow(picture, track.fit, track.seed(now), self.explain)
        if fit.score < (ON_TRIAL if track.id is None else HELD) or track.trust < TRUSTED:
            return roster.lose(track)
        box = bounds(fit.points)
        if not track.still_fits(fit, box, picture, now):
            return roster.lose(track)
        track.advance(fit, box, now, self.smooth)
        if track.id is None:
            roster.settle(track, signature(picture, fit.points), now)

    def _seek(self, picture: Picture) -> None:
        """Search where faces were just lost, then wherever the schedule says."""
        now, roster = self._clock.now, self._roster
        roster.forget_before(now)
        for track in roster.lost[:]:
            if (
                now - track.seen < BRIEF_SECONDS + self._clock.seconds_per_frame
                and track in roster.lost
            ):
                self._recover(track, picture)
        for far in (False, True):
            if len(roster.live) != self.max_faces:
                self._look(self._schedule.due(far, now, self._clock.seconds_per_frame), picture)

    def _recover(self, track: Track, picture: Picture) -> None:
        landmarker, now = self.landmarker, self._clock.now
        fit = landmarker.model.follow(picture, track.fit, track.seed(now), self.explain)
        if fit.score > CONFIRMED:
            self._admit(fit, picture, strangers=False)
        if track in self._roster.lost and (look := landmarker.looks.around(track.box, *self._size)):
            self._look([look], picture)

    def _look(self, looks: Sequence[Look], picture: Picture) -> None:
        if not looks:
            return
        found = [detection for look in looks for detection in look.run(picture)]
        fits = self.landmarker.new_fits(picture, found, [track.fit for track in self._roster.live])
        for fit in sorted(fits, key=lambda fit: -side(bounds(fit.points))):
            self._admit(fit, picture)

    def _admit(self, fit: Fit, picture: Picture, strangers: bool = True) -> None:
        """Give a fit to the lost track that it is, or else put it on trial if there is room."""
        now, roster = self._clock.now, self._roster
        if len(roster.live) == self.max_faces or not roster.is_new(fit):
            return
        looks = signature(picture, fit.points)
        if not roster.revive(fit, looks, now) and strangers and self._wanted(fit):
            roster.live.append(Track(fit, looks, picture, now))
            roster.settle(roster.live[-1], looks, now)

    def _wanted(self, fit: Fit) -> bool:
        if not is_centred_in(self.region, fit.points):
            return False
        now, box = self._clock.now, bounds(fit.points)
        # Nobody waits for a face whose very place a stranger has taken.
        awaited = sum(
            now - track.seen < RESERVED_SECONDS
            and not track.cut_off
            and track.surprise(box, now) > 0.3
            for track in self._roster.lost
        )
        return self.max_faces is None or len(self._roster.live) + awaited < self.max_faces
