"""What `Landmarker` and `Tracker` share: from a picture to fits, and from a fit to a `Face`."""

import math
from collections.abc import Sequence
from os import PathLike

import numpy as np

from tracker.detection.detector import Detection, Detector
from tracker.detection.looks import Looks
from tracker.face import Face, bounds
from tracker.geometry import iou, side
from tracker.landmarks.loading import load_model
from tracker.landmarks.model import Fit
from tracker.picture import Picture
from tracker.pose.camera import Camera, checked_camera
from tracker.pose.head import estimate_head

# Two fits whose bounds have this IoU sit on one face.
SAME_FACE = 0.5
# A detector's box that has this IoU with a fitted face has nothing new.
KNOWN_FACE = 0.3
# The detector and the model must vouch for a new face together: a faint box needs a sure fit.
BOX_SCORES, FIT_SCORES = (0.25, 0.7, 0.85), (0.995, 0.96, 0.7)
# A box with a lower score gets a glance before a fit is spent on it.
DOUBTFUL_BOX = 0.75
# A lone face this large, in shares of the picture's shorter side, makes the picture a portrait.
PORTRAIT = 0.3


class Fitter:
    """A detector, a landmark model and a camera. Its buffers serve one call at a time."""

    def __init__(
        self,
        model: str | PathLike[str],
        detector: str | Detector,
        camera: Camera | None,
        min_face: float | None,
        explain: bool,
    ) -> None:
        self.looks = Looks(detector, min_face)
        self.model = load_model(model)
        self.camera = checked_camera(camera)
        self.explain = explain

    def follow(self, picture: Picture, previous: Fit, seed: np.ndarray) -> Fit:
        """Fit the face of `previous` again, from where its points are expected."""
        return self.model.follow(picture, previous, seed, self.explain)

    def photo_fits(self, picture: Picture, thorough: bool) -> list[Fit]:
        """The faces of a photo, the largest first."""
        height, width, _ = picture.pixels.shape
        near = self.looks.near(width, height).run(picture)
        fits = self.new_fits(picture, near, [])
        # The far looks cost several times the rest, so a plain portrait is spared them.
        large = [f for f in fits if side(bounds(f.points)) > PORTRAIT * min(width, height)]
        if thorough or self.looks.min_face or not len(large) == len(near) == 1:
            for look in self.looks.far(width, height):
                fits += self.new_fits(picture, look.run(picture), fits)
        fits.sort(key=lambda fit: -side(bounds(fit.points)))
        return fits

    def new_fits(
        self, picture: Picture, detections: Sequence[Detection], known: Sequence[Fit]
    ) -> list[Fit]:
        """Fits to those `detections` that are faces, and none of the `known` ones."""
        taken, fits = [bounds(fit.points) for fit in known], []
        for box, score, roll in detections:
            if any(iou(box, other) > KNOWN_FACE for other in taken):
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
                and not any(iou(found, other) > SAME_FACE for other in taken)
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
