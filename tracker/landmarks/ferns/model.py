"""The `ferns` model: shape regression from several starts in a photo, and from one in video."""

import copy
from typing import Self

import numpy as np

from tracker.face import Box
from tracker.geometry import inverse, transform
from tracker.kernel import kernel
from tracker.landmarks import crop
from tracker.landmarks.confidence import probability, read_calibration
from tracker.landmarks.ferns.cascade import (
    FACE_FEATURES,
    FEATURES,
    STARTS,
    Cascade,
    predict_quality,
)
from tracker.landmarks.model import Fit
from tracker.markup import POINTS
from tracker.model_file import ModelFile
from tracker.picture import Picture


class FernModel:
    """Ferns have no sampling regions or votes, so `explain` gives no evidence."""

    def __init__(self, file: ModelFile, starts: int = STARTS) -> None:
        self._cascade = Cascade.read(file)
        self._starts = file.array("starts", np.float32, None, POINTS, 2)[:starts]
        self._confidence = read_calibration(file, "confidence", POINTS, FEATURES)
        self._score = read_calibration(file, "score", 1, FACE_FEATURES)
        self._crop = np.empty((crop.SIZE, crop.SIZE), np.float32)
        self._unknown = np.full(POINTS, np.nan, np.float32)

    def clone(self) -> Self:
        twin = copy.copy(self)
        twin._crop = np.empty_like(self._crop)
        return twin

    def glance(self, picture: Picture, box: Box, roll: float) -> float:
        return np.inf  # ferns cannot tell before they have fitted

    def start(self, picture: Picture, box: Box, roll: float = 0.0, explain: bool = False) -> Fit:
        placement = crop.place_on_box(box, roll, picture.pixel_aspect)
        crop.cut(picture.pixels, placement, self._crop)
        return self._rated(self._cascade.from_starts(self._crop, self._starts), placement)

    def follow(
        self, picture: Picture, previous: Fit, seed: np.ndarray, explain: bool = False
    ) -> Fit:
        placement = crop.place_on_points(seed, picture.pixel_aspect)
        crop.cut(picture.pixels, placement, self._crop)
        seed = transform(inverse(placement), seed)
        return self._rated(self._cascade.from_seed(self._crop, seed), placement)

    def _rated(self, points: np.ndarray, placement: np.ndarray) -> Fit:
        features = predict_quality(self._cascade, self._crop, points)
        confidence, score = _calibrated(features, self._confidence, self._score)
        found, of_face = transform(placement, points), features[0, -FACE_FEATURES:]
        return Fit(found, confidence, self._unknown.copy(), score, memory=of_face)


@kernel
def _calibrated(
    features: np.ndarray, per_point: np.ndarray, per_face: np.ndarray
) -> tuple[np.ndarray, float]:
    confidence = np.empty(POINTS, np.float32)
    for i in range(POINTS):
        confidence[i] = probability(per_point[i], features[i])
    return confidence, probability(per_face[0], features[0, FEATURES - FACE_FEATURES :])
