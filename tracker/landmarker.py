"""Faces in single pictures, with any model."""

import math
from collections.abc import Sequence
from os import PathLike

import numpy as np

from tracker.detection.detector import Detector
from tracker.errors import InputError
from tracker.face import Box, Face, checked_box
from tracker.fitter import Fitter
from tracker.geometry import iou
from tracker.picture import Picture, as_picture
from tracker.pose.camera import Camera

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
        self.fitter = Fitter(model, detector, camera, min_face, explain)

    def detect(self, image: np.ndarray | Picture, *, thorough: bool = False) -> list[Face]:
        """The faces, the largest first. With `thorough`, a portrait is searched for small ones."""
        picture = as_picture(image)
        fits = self.fitter.photo_fits(picture, thorough)
        return [
            self.fitter.face(number, fit, fit.points, picture) for number, fit in enumerate(fits)
        ]

    def fit(self, image: np.ndarray | Picture, box: Sequence[float]) -> Face:
        """The face in `box` (left, top, right, bottom): a detector's box, or the points' bounds."""
        picture, corners = as_picture(image), checked_box(box, "box")
        height, width, _ = picture.pixels.shape
        if not iou(corners, Box(-1, -1, width, height)):
            raise InputError(
                f"the box {tuple(corners)} lies outside the {width} x {height} picture"
            )
        fit = self.fitter.model.start(picture, corners, 0.0, self.fitter.explain)
        if fit.score < SURE:  # it may be lying down
            turned = (
                self.fitter.model.start(picture, corners, math.radians(r), self.fitter.explain)
                for r in OTHER_ROLLS
            )
            best = max(turned, key=lambda other: other.score)
            fit = best if best.score > SURE else fit
        return self.fitter.face(0, fit, fit.points, picture)
