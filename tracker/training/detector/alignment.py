"""From labellers' boxes, which differ from set to set, to where a landmark model wants its crop.

A face has the middle and the longer side of its points' upright bounds, and its roll in clockwise
radians. These are model-labelled; which faces exist is the labellers' word.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from tracker.face import Box
from tracker.landmarks.crop import FILL, SIZE, place_on_points, roll_of
from tracker.landmarks.model import Model
from tracker.markup import eye_distance
from tracker.media.read.photo import read_photo
from tracker.picture import ArrayPicture
from tracker.training.data.boxes import BoxedPhoto
from tracker.training.run import Run

X, Y, FACE_SIZE, ROLL, IGNORED = range(5)
# A fit replaces its box if the face has this many pixels, and the fit this score.
LEGIBLE, SURE = 16, 0.9
# A face of fewer pixels is a blob, from which the net would learn to fire on any blob.
DISCERNIBLE = 10
# In profile, the eye distance is under this share of the face's size.
PROFILE = 0.35


class Photo(NamedTuple):
    grey: np.ndarray
    faces: np.ndarray
    """(n, 5): x, y, size, roll, and whether to ignore it."""
    hard: np.ndarray = np.zeros(0, bool)
    """(n,): for a photo as it was read, the faces in profile or with no sure fit."""


def aligned(photos: Sequence[BoxedPhoto], model: Model, run: Run) -> list[Photo]:
    """One set's photos. A box with no sure fit moves as the set's other boxes did."""
    greys, fitted = [], []
    for photo in run.progress(photos, "Reading photos"):
        greys.append(cv2.cvtColor(read_photo(photo.picture), cv2.COLOR_BGR2GRAY))
        fitted.append(_fitted(photo, ArrayPicture(greys[-1]), model))
    moves = np.concatenate(
        [
            np.column_stack([found[:, :2] - photo.middles, found[:, FACE_SIZE]])
            / photo.sizes[:, None]
            for photo, found in zip(photos, fitted, strict=True)
        ]
    )
    sure = moves[np.isfinite(moves[:, 0])]
    _, lower, scale = np.median(sure, axis=0) if len(sure) else (0, 0, 1)
    result = []
    for photo, grey, found in zip(photos, greys, fitted, strict=True):
        (x, y), sizes = photo.middles.T, photo.sizes
        guessed = np.column_stack([x, y + lower * sizes, scale * sizes, np.zeros_like(x)])
        ignored = photo.invalid | (sizes < DISCERNIBLE)
        faces = np.column_stack([np.where(np.isnan(found[:, :4]), guessed, found[:, :4]), ignored])
        hard = ~ignored & (sizes > 2 * LEGIBLE) & ~(found[:, 4] > PROFILE)
        result.append(Photo(grey, faces.astype(np.float32), hard))
    return result


def _fitted(photo: BoxedPhoto, picture: ArrayPicture, model: Model) -> np.ndarray:
    """(n, 5): x, y, size, roll and eye distance over size; NaN where the fit is not sure."""
    found = np.full((len(photo.boxes), 5), np.nan)
    for index in np.flatnonzero(photo.sizes >= LEGIBLE):
        (x, y), half = photo.middles[index], photo.sizes[index] / 2
        fit = model.start(picture, Box(x - half, y - 0.85 * half, x + half, y + 1.15 * half))
        placement = place_on_points(fit.points, 1.0)
        middle = placement @ ((SIZE - 1) / 2, (SIZE - 1) / 2, 1)
        size = FILL * math.hypot(*placement[:, 0])
        if fit.score > SURE and math.dist(middle, (x, y)) < 0.8 * half and half < size < 3 * half:
            roll = roll_of(fit.points, 1.0)
            found[index] = *middle, size, roll, eye_distance(fit.points) / size
    return found
