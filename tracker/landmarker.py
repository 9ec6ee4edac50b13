"""Faces in single pictures, with any model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import Any

import numpy as np

from tracker.detection.loading import DetectorChoice
from tracker.errors import InputError
from tracker.face import Box, Face, checked_box
from tracker.fitter import Fitter
from tracker.geometry import iou
from tracker.picture import Picture, as_picture
from tracker.pose.camera import Camera


class Landmarker:
    """Fits 68 points to the faces of photos. Threads may share one, and it can be pickled.

    `model` is "default", "lgbp", "ferns" or a model file. `min_face` is the smallest face that
    `detect` seeks, in pixels. With `explain`, each `Face` carries its `evidence`. Without
    `details`, eyes and lips are not refined, and it has no irises, gaze or expression.
    """

    def __init__(
        self,
        model: str | PathLike[str] = "default",
        *,
        detector: DetectorChoice = "default",
        camera: Camera | None = None,
        min_face: float | None = None,
        explain: bool = False,
        details: bool = True,
    ) -> None:
        self.fitter = Fitter(model, detector, camera, min_face, explain, details)
        self._idle: list[Fitter] = []
        """Twins of `fitter`, which is itself never lent, since a copy may share it."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_idle": []}

    def detect(self, image: np.ndarray | Picture, *, thorough: bool = False) -> list[Face]:
        """The faces, the largest first. `thorough` halves the smallest face that is sought."""
        picture = as_picture(image)
        with self._borrowed() as fitter:
            return fitter.photo(picture, thorough)

    def fit(self, image: np.ndarray | Picture, box: Sequence[float]) -> Face:
        """The face in `box` (left, top, right, bottom): a detector's box, or the points' bounds."""
        picture, corners = as_picture(image), checked_box(box, "box")
        width, height = picture.size
        if not iou(corners, Box(-1, -1, width, height)):
            raise InputError(
                f"the box {tuple(corners)} lies outside the {width} x {height} picture"
            )
        with self._borrowed() as fitter:
            fit = fitter.fit_box(picture, corners)
            return fitter.face(0, fit, fit.measures, picture)

    @contextmanager
    def _borrowed(self) -> Iterator[Fitter]:
        """A fitter that no other thread is using."""
        try:
            fitter = self._idle.pop()
        except IndexError:
            fitter = self.fitter.twin()
        try:
            yield fitter
        finally:
            self._idle.append(fitter)
