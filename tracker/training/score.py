"""Teaches a landmark model's `score` the mistakes that it meets behind a detector.

Those are the detector's false boxes, and fits to faces that are upside down or squeezed. Only the
face classifier and the calibration change, so the points stay as they were.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from tracker.detection.detector import Finder, Search
from tracker.detection.sizes import PHOTO, default_min_face
from tracker.face import Box, bounds
from tracker.geometry import iou
from tracker.landmarks.crop import place_on_box
from tracker.landmarks.lear.model import LearModel
from tracker.landmarks.lear.rating import MARGIN, MOST_MARGIN
from tracker.landmarks.loading import build_model
from tracker.landmarks.model import Model
from tracker.media.read.photo import read_photo
from tracker.model_file import ModelFile
from tracker.picture import ArrayPicture, Picture
from tracker.training.calibration import fit_calibration
from tracker.training.data.boxes import BoxedPhoto
from tracker.training.data.scenery import split_negatives
from tracker.training.data.sources import Sources
from tracker.training.evaluation.metrics import is_well_fitted, starting_box
from tracker.training.run import Run
from tracker.training.synthetic.examples import Examples

TRAINING_FITS, CALIBRATION_FITS = 9000, 6000
# Of the labelled faces. The rest are as `Examples` draws them.
INVERTED, SQUEEZED = 0.15, 0.2
# The calibration sees at most this many of the detector's boxes for each labelled face.
BOXES = 1.5


class Case(NamedTuple):
    """One fit."""

    is_right: bool
    features: np.ndarray
    """What the calibration reads."""
    descriptors: list[np.ndarray]
    """What a LEAR model's face classifier reads: the last crop's, and perhaps the first's."""


def learn_score(
    file: ModelFile, sources: Sources, photos: Sequence[BoxedPhoto], finder: Finder, run: Run
) -> ModelFile:
    model, rng = build_model(file), run.rng("score")
    training, validation = sources.training, sources.validation
    to_learn, to_calibrate, _ = split_negatives(sources.negatives)
    no_boxes = np.zeros((0, 4), np.float32), np.zeros(0, bool)
    every = [*photos, *(BoxedPhoto(picture, *no_boxes) for picture in to_learn + to_calibrate)]
    order = rng.permutation(len(every))[: math.ceil(run.effort * len(every))]
    # A third of the photos calibrate, and so teach the classifier nothing.
    parts = (
        [every[i] for i in order[len(order) // 3 :]],
        [every[i] for i in order[: len(order) // 3]],
    )

    examples = Examples(validation, to_calibrate, run, "score calibration")
    held_out = list(_labelled_cases(model, examples, run.scaled(CALIBRATION_FITS, 100), run))
    detected = list(_detected_cases(model, finder, parts[1], run))
    held_out += [detected[i] for i in rng.permutation(len(detected))[: int(BOXES * len(held_out))]]
    features, arrays = np.stack([case.features for case in held_out]), {}

    if isinstance(model, LearModel):
        some = [training[i] for i in rng.permutation(len(training))[: run.scaled(800, 20)]]
        examples = Examples(some, to_learn, run, "score training")
        cases = list(_labelled_cases(model, examples, run.scaled(TRAINING_FITS, 100), run))
        arrays["is_face"] = svm = _classifier(
            [*cases, *_detected_cases(model, finder, parts[0], run)]
        )
        margins = np.stack([case.descriptors[0] for case in held_out]) @ svm[:-1] + svm[-1]
        features[:, MARGIN] = margins.clip(-MOST_MARGIN, MOST_MARGIN)
    outcomes = np.array([case.is_right for case in held_out])
    return file.with_arrays(
        arrays | {"score": fit_calibration(features[:, None], outcomes[:, None])}
    )


def _labelled_cases(model: Model, examples: Examples, count: int, run: Run) -> Iterator[Case]:
    rng = examples.rng
    crops, shapes = examples.faces(count, natural=0.35)
    for crop, truth in run.progress(list(zip(crops, shapes, strict=True)), "Fitting faces"):
        kind, roll, slack = rng.random(), 0.0, 1.0
        if kind < INVERTED:
            roll = math.pi + rng.normal(0, 0.5)
        elif kind < INVERTED + SQUEEZED:
            factors = np.array([rng.uniform(0.35, 0.7), 1.0])[:: 1 if rng.random() < 0.7 else -1]
            crop = cv2.resize(
                crop, None, fx=factors[0], fy=factors[1], interpolation=cv2.INTER_AREA
            )
            truth = ((truth + 0.5) * factors - 0.5).astype(np.float32)
            slack = factors[0]  # or a narrow face would be excused as a profile
        picture = ArrayPicture(crop)
        fit = model.start(picture, starting_box(truth, rng, 0.1), roll)
        is_right = bool(is_well_fitted(fit.points, truth, slack))
        yield _case(model, picture, fit.memory, is_right)
    for crop in examples.backgrounds(count // 6):
        picture = ArrayPicture(crop)
        yield _case(model, picture, model.start(picture, Box(13, 13, 83, 83)).memory, False)


def _detected_cases(
    model: Model, finder: Finder, photos: Sequence[BoxedPhoto], run: Run
) -> Iterator[Case]:
    """Fits to false boxes, and upright ones to true boxes. The rest may be right or wrong."""
    for photo in run.progress(photos, "Fitting the detector's boxes"):
        picture = ArrayPicture(read_photo(photo.picture))
        for box, _, (roll, *_) in finder.find(
            picture, Search(default_min_face(PHOTO, picture.size))
        ):
            fit = model.start(picture, box, roll)
            found, face = bounds(fit.points), photo.face_at(box)
            if face is None and photo.face_at(found) is None:
                yield _case(model, picture, fit.memory, False, place_on_box(box, roll, 1.0))
            elif face is not None and math.cos(roll) > 0.7 and iou(found, photo.boxes[face]) > 0.4:
                yield _case(model, picture, fit.memory, True, place_on_box(box, roll, 1.0))


def _case(model: Model, picture: Picture, memory: Any, is_right: bool, *first: np.ndarray) -> Case:
    if not isinstance(model, LearModel):
        return Case(is_right, memory, [])
    placements = (memory.placement, *first)
    descriptors = [model.descriptor.describe(picture.pixels, p)[1].copy() for p in placements]
    return Case(is_right, memory.features.face, descriptors)


def _classifier(cases: Sequence[Case]) -> np.ndarray:
    """The weights and bias of a logistic regression on whole-face descriptors."""
    descriptors = np.concatenate([case.descriptors for case in cases])
    outcomes = [case.is_right for case in cases for _ in case.descriptors]
    mean, deviation = descriptors.mean(axis=0), descriptors.std(axis=0) + 1e-3
    fitted = LogisticRegression(alpha=10, max_iter=1000).fit(
        (descriptors - mean) / deviation, outcomes
    )
    weights = fitted.coef_[0] / deviation
    return np.append(weights, fitted.intercept_[0] - weights @ mean).astype(np.float32)
