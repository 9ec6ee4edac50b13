"""Faces in single pictures, with any model."""

import math
from collections.abc import Sequence
from os import PathLike

import numpy as np

from tracker.detection.detector import Detection, Detector
from tracker.detection.looks import Looks
from tracker.errors import InputError
from tracker.face import Box, Face, bounds, checked_box
from tracker.geometry import overlap, side
from tracker.landmarks.loading import load_model
from tracker.landmarks.model import Fit
from tracker.picture import Picture, as_picture
from tracker.pose.camera import Camera, checked_camera
from tracker.pose.head import estimate_head

# Two fits whose bounds overlap this much sit on one face.
SAME_FACE = 0.5
# A detector's box that overlaps a fitted face this much has nothing new.
KNOWN_FACE = 0.3
# The detector and the model must vouch for a new face together: a faint box needs a sure fit.
BOX_SCORES, FIT_SCORES = (0.25, 0.7, 0.85), (0.995, 0.96, 0.7)
# A box with a lower score gets a glance before a fit is spent on it.
DOUBTFUL_BOX = 0.75
# A lone face this large, in shares of the picture's shorter side, makes the picture a portrait.
PORTRAIT = 0.3
SURE = 0.95
OTHER_ROLLS = (60, -60, 120, -120, 180)


class Landmarker:
    """Fits 68 points to the faces of photos. One instance serves one thread.

    `model` is "default", "lgbp", "ferns" or a model file. `min_face` is the smallest face that
    `detect` seeks, in pixels. With `explain`, each `Face` carries its `evidence`.
    """

    def __init__(
        self,
        model: str | PathLike[str] = "default",
        *,
        detector: str | Detector = "blazeface",
        camera: Camera | None = None,
        min_face: float | None = None,
        explain: bool = False,
    ) -> None:
        self.looks = Looks(detector, min_face)
        self.model = load_model(model)
        self.camera = checked_camera(camera)
        self.explain = explain

    def detect(self, image: np.ndarray | Picture, *, thorough: bool = False) -> list[Face]:
        """The faces, the largest first. With `thorough`, a portrait is searched for small ones."""
        picture = as_picture(image)
        height, width, _ = picture.pixels.shape
        near = self.looks.near(width, height).run(picture)
        fits = self.new_fits(picture, near, [])
        # The far looks cost several times the rest, so a plain portrait is spared them.
        large = [f for f in fits if side(bounds(f.points)) > PORTRAIT * min(width, height)]
        if thorough or self.looks.min_face or not len(large) == len(near) == 1:
            for look in self.looks.far(width, height):
                fits += self.new_fits(picture, look.run(picture), fits)
        fits.sort(key=lambda fit: -side(bounds(fit.points)))
        return [self.face(number, fit, fit.points, picture) for number, fit in enumerate(fits)]

    def fit(self, image: np.ndarray | Picture, box: Sequence[float]) -> Face:
        """The face in `box` (left, top, right, bottom): a detector's box, or the points' bounds."""
        picture, corners = as_picture(image), checked_box(box, "box")
        height, width, _ = picture.pixels.shape
        if not overlap(corners, Box(-1, -1, width, height)):
            raise InputError(
                f"the box {tuple(corners)} lies outside the {width} x {height} picture"
            )
        fit = self.model.start(picture, corners, 0.0, self.explain)
        if fit.score < SURE:  # it may be lying down
            turned = (
                self.model.start(picture, corners, math.radians(r), self.explain)
                for r in OTHER_ROLLS
            )
            best = max(turned, key=lambda other: other.score)
            fit = best if best.score > SURE else fit
        return self.face(0, fit, fit.points, picture)

    def new_fits(
        self, picture: Picture, detections: Sequence[Detection], known: Sequence[Fit]
    ) -> list[Fit]:
        """Fits to those `detections` that are faces, and none of the `known` ones."""
        taken, fits = [bounds(fit.points) for fit in known], []
        for box, score, roll in detections:
            if any(overlap(box, other) > KNOWN_FACE for other in taken):
                continue
            if score < DOUBTFUL_BOX and not self.model.may_be_face(
                picture, box, math.radians(roll)
            ):
                continue
            fit = self.model.start(picture, box, math.radians(roll), self.explain)
            found = bounds(fit.points)
            if (
                fit.score >= np.interp(score, BOX_SCORES, FIT_SCORES)
                and side(found) >= 0.8 * (self.looks.min_face or 0)
                and not any(overlap(found, other) > SAME_FACE for other in taken)
            ):
                taken.append(found)
                fits.append(fit)
        return fits

    def face(self, number: int, fit: Fit, points: np.ndarray, picture: Picture) -> Face:
        """The `Face` of a fit, with `points` for its own, which may have been smoothed."""
        height, width, _ = picture.pixels.shape
        pose, points_3d = estimate_head(
            points, fit.confidence, self.camera, width, height, picture.pixel_aspect
        )
        # The fit's own arrays stay writable: numba would compile anew for read-only ones.
        arrays = points.copy(), fit.confidence.copy(), fit.visibility.copy()
        return Face(number, *arrays, fit.score, fit.mode, pose, fit.evidence, points_3d)
