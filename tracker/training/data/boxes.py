"""Photos with every face boxed: what the detector, and a model's `score`, learn from."""

import math
import os
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tracker.face import Box, bounds
from tracker.media.read.photo import read_photo
from tracker.training.data.datasets import pictures_under, read_dataset
from tracker.training.data.labels import read_box_table

PORTRAIT_MARGIN = 0.1


@dataclass(frozen=True)
class BoxedPhoto:
    picture: Path
    boxes: np.ndarray
    """(n, 4): left, top, right and bottom."""
    invalid: np.ndarray
    """(n,): which boxes count neither as a face nor as background."""

    @property
    def sizes(self) -> np.ndarray:
        """The root of each box's area."""
        return np.sqrt(np.prod(self.boxes[:, 2:] - self.boxes[:, :2], axis=1))

    @property
    def middles(self) -> np.ndarray:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    def face_at(self, box: Box) -> int | None:
        """The index of the face that `box` shows, whether or not it takes in the forehead."""
        if not len(self.boxes):
            return None
        size = math.sqrt((box.right - box.left) * (box.bottom - box.top)) + 1e-6
        middle = ((box.left + box.right) / 2, (box.top + box.bottom) / 2)
        sizes = self.sizes + 1e-6
        distances = np.linalg.norm(self.middles - middle, axis=1) / np.maximum(sizes, size)
        distances[np.abs(np.log(sizes / size)) > math.log(2)] = math.inf
        return int(distances.argmin()) if distances.min() < 0.5 else None


def read_boxed_photos(source: Path) -> list[BoxedPhoto]:
    """The photos of a CSV file of boxes, or of labelled faces, boxed by their points."""
    faces = defaultdict(list)
    if source.suffix.lower() == ".csv":
        for picture, box, invalid, _ in read_box_table(source):
            faces[picture].append((*box, invalid))
    else:
        for sample in read_dataset([source]):
            faces[sample.picture].append((*bounds(sample.points), False))
    tables = {picture: np.array(rows, np.float32) for picture, rows in faces.items()}
    return [BoxedPhoto(picture, rows[:, :4], rows[:, 4] > 0) for picture, rows in tables.items()]


def read_portraits(folder: Path) -> list[BoxedPhoto]:
    """Pictures that are each cut closely around one face."""
    return [
        BoxedPhoto(picture, np.array([portrait_box(picture)], np.float32), np.zeros(1, bool))
        for picture in pictures_under(folder)
    ]


def portrait_box(picture: Path) -> Box:
    size = np.array(read_photo(picture).shape[1::-1])
    return Box(*(PORTRAIT_MARGIN * size).tolist(), *((1 - PORTRAIT_MARGIN) * size).tolist())


def split_photos(
    photos: Sequence[BoxedPhoto], share: float = 0.08
) -> tuple[list[BoxedPhoto], list[BoxedPhoto]]:
    """Training and validation photos, by their names."""
    parts: tuple[list[BoxedPhoto], list[BoxedPhoto]] = ([], [])
    for photo in photos:
        parts[zlib.crc32(os.fsencode(photo.picture.stem)) % 1000 < 1000 * share].append(photo)
    return parts
