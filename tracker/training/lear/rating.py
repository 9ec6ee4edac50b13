"""Calibrates a LEAR model's `confidence` and `score` on faces that it was not trained on."""

from collections.abc import Iterable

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


def uncalibrated(file: ModelFile, descriptor: type[Descriptor]) -> LearModel:
    """A model that places points, but whose probabilities are all one half."""
    blank = {
        "confidence": np.zeros((POINTS, POINT_FEATURES + 1)),
        "score": np.zeros((1, FACE_FEATURES + 1)),
    }
    return LearModel(file.with_arrays(blank), descriptor)


def calibrated(
    file: ModelFile,
    descriptor: type[Descriptor],
    faces: Iterable[tuple[np.ndarray, np.ndarray]],
    scenery: np.ndarray,
    run: Run,
) -> ModelFile:
    """The finished model. `faces` gives pictures with their true points."""
    model, rng = uncalibrated(file, descriptor), run.rng("rating")
    fits, shapes = [], []
    for image, points in run.progress(faces, "calibrating"):
        fits.append(model.start(ArrayPicture(image), starting_box(points, rng)))
        shapes.append(points)
    found, truth = np.stack([fit.points for fit in fits]), np.stack(shapes)
    empty = [model.start(ArrayPicture(canvas), _MIDDLE_BOX) for canvas in scenery]
    of_faces, of_none = (np.stack([fit.memory.features.face for fit in f]) for f in (fits, empty))
    calibrations = {
        "confidence": calibrate_points(
            np.stack([f.memory.features.points for f in fits]), found, truth
        ),
        "score": calibrate_score(of_faces, found, truth, of_none),
    }
    settings = {**file.settings, "seed": run.seed, "effort": run.effort}
    return ModelFile(file.method, settings, {**file.arrays, **calibrations})
