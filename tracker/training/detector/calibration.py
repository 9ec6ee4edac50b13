"""Fits a detector's `calibration`: the odds that one of its boxes, once fitted, is a face."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tracker.detection.detector import Search
from tracker.detection.face_odds import features
from tracker.detection.sizes import PHOTO, default_min_face
from tracker.face import bounds
from tracker.fitter import Fitter
from tracker.landmarks.crop import roll_of
from tracker.media.read.photo import read_photo
from tracker.picture import ArrayPicture
from tracker.training.calibration import fit_calibration
from tracker.training.data.boxes import BoxedPhoto
from tracker.training.run import Run

# The share of photos that are turned on their side or upside down: the prior of a face's roll.
TURNED = 0.03


def calibrate(fitter: Fitter, photos: Sequence[BoxedPhoto], run: Run) -> np.ndarray:
    rng = run.rng("turns")
    cases: list[list[float]] = []
    for photo in run.progress(photos, "Fitting the detector's boxes"):
        cases += _cases(fitter, photo, int(rng.integers(1, 4)) if rng.random() < TURNED else 0)
    table = np.array(cases)
    return fit_calibration(table[:, None, :-1], table[:, -1:] > 0)[0]


def _cases(fitter: Fitter, photo: BoxedPhoto, quarter_turns: int) -> Iterator[list[float]]:
    """For each box, its features and whether it is a labelled face, the right way up."""
    image = read_photo(photo.picture)
    for _ in range(quarter_turns):
        left, top, right, bottom = photo.boxes.T
        boxes = np.column_stack([top, image.shape[1] - right, bottom, image.shape[1] - left])
        image, photo = np.rot90(image), replace(photo, boxes=boxes)
    picture = ArrayPicture(image)
    for candidate in fitter.finder.find(picture, Search(default_min_face(PHOTO, picture.size))):
        if found := fitter.fit_candidate(picture, candidate):
            face = photo.face_at(bounds(found.fit.points))
            is_upright = math.cos(roll_of(found.fit.points, 1.0) + quarter_turns * math.pi / 2) > 0
            if face is None or not photo.invalid[face]:
                yield [*features(candidate.score, found.fit, 1.0), face is not None and is_upright]
