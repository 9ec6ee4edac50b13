"""Calibrates a LEAR model's `confidence` and `score` on faces that it was not trained on."""

from collections.abc import Iterable, Mapping

import numpy as np

from tracker.face import Box
from tracker.landmarks.lear.model import Descriptor, LearModel
from tracker.landmarks.lear.rating import FACE_FEATURES, POINT_FEATURES
from tracker.markup import POINTS
from tracker.model_file import ModelFile
from tracker.picture import ArrayPicture
from tracker.training.calibration import calibrate_points, calibrate_score
from tracker.training.data.views import MIDDLE
from tracker.training.evaluation.metrics import starting_box
from tracker.training.run import Run

_MIDDLE_BOX = Box(MIDDLE - 50, MIDDLE - 50, MIDDLE + 50, MIDDLE + 50)


def uncalibrated(descriptor: type[Descriptor], arrays: Mapping[str, np.ndarray]) -> LearModel:
    """A model that places points, but whose probabilities are all one half."""
    blank = {
        "confidence": np.zeros((POINTS, POINT_FEATURES + 1)),
        "score": np.zeros((1, FACE_FEATURES + 1)),
    }
    return LearModel(ModelFile("", {}, {**arrays, **blank}), descriptor)


def calibrated(
    method: str,
    descriptor: type[Descriptor],
    arrays: Mapping[str, np.ndarray],
    faces: Iterable[tuple[np.ndarray, np.ndarray]],
    scenery: np.ndarray,
    run: Run,
) -> ModelFile:
    """The finished model. `faces` gives pictures with their true points."""
    model, rng = uncalibrated(descriptor, arrays), run.rng("rating")
    fits, shapes = [], []
    for image, points in run.progress(faces, "calibrating"):
        fits.append(model.start(ArrayPicture(image), starting_box(points, rng)))
        shapes.append(points)
    found, truth = np.stack([fit.points for fit in fits]), np.stack(shapes)
    empty = [model.start(ArrayPicture(canvas), _MIDDLE_BOX) for canvas in scenery]
    of_faces, of_none = (np.stack([fit.memory.face_features for fit in f]) for f in (fits, empty))
    calibrations = {
        "confidence": calibrate_points(
            np.stack([f.memory.point_features for f in fits]), found, truth
        ),
        "score": calibrate_score(of_faces, found, truth, of_none),
    }
    return ModelFile(method, {"seed": run.seed, "effort": run.effort}, {**arrays, **calibrations})
