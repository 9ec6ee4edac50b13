"""Hard negative mining: where a detector fires on its own training photos, and there is no face."""

from collections.abc import Iterator, Sequence

import numpy as np

from tracker.detection.detector import Finder, Search
from tracker.geometry import side
from tracker.picture import ArrayPicture
from tracker.training.detector.alignment import FACE_SIZE, Photo
from tracker.training.run import Run

MIN_FACE, LEAST_SCORE = 24, 0.4

Mistake = tuple[Photo, float, float, float]
"""A photo, and the x, y and size of a false box in it."""


def mistakes(finder: Finder, photos: Sequence[Photo], run: Run) -> Iterator[Mistake]:
    for photo in run.progress(photos, "Finding false boxes"):
        for box, score, _ in finder.find(ArrayPicture(photo.grey), Search(MIN_FACE)):
            x, y, size = (box.left + box.right) / 2, (box.top + box.bottom) / 2, side(box)
            distances = np.hypot(*(photo.faces[:, :2] - (x, y)).T)
            is_near = distances < 0.6 * np.maximum(photo.faces[:, FACE_SIZE], size)
            if score > LEAST_SCORE and not is_near.any():
                yield photo, x, y, size
