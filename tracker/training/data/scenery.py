"""Pictures with no face, cut to the canvas: negatives, backdrops and occluders."""

import os
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tracker.face import Box, bounds
from tracker.geometry import side
from tracker.landmarks import crop
from tracker.media.read.photo import read_photo
from tracker.training.data.datasets import Sample
from tracker.training.data.views import CANVAS, canvas_placement, cut_canvas


def split_negatives(pictures: Sequence[Path]) -> tuple[list[Path], list[Path], list[Path]]:
    """Pictures to train on, to calibrate on, and to keep for reporting: 60, 15 and 25%."""
    parts: tuple[list[Path], list[Path], list[Path]] = ([], [], [])
    for picture in pictures:
        lot = zlib.crc32(os.fsencode(picture.stem)) % 100
        parts[(lot >= 60) + (lot >= 75)].append(picture)
    return parts


def scenery(
    negatives: Sequence[Path], faces: Sequence[Sample], count: int, rng: np.random.Generator
) -> np.ndarray:
    """`count` or so canvases, from `negatives` or, with none, from beside the labelled `faces`."""
    canvases = []
    for picture in negatives:
        image = read_photo(picture)
        size = np.array(image.shape[1::-1])
        for _ in range(-(-count // len(negatives))):
            half = size.min() * rng.uniform(0.3, 0.9) ** 2 / 2
            canvases.append(_cut(image, half + (size - 2 * half) * rng.beta(2, 2, 2), half, rng))
    for index in rng.integers(len(faces), size=0 if negatives else count):
        face, angle = faces[index], rng.uniform(0, 2 * np.pi)
        reach = side(bounds(face.points))
        place = face.points.mean(axis=0) + 0.8 * reach * np.array([np.cos(angle), np.sin(angle)])
        canvases.append(_cut(face.image(), place, reach * rng.uniform(0.15, 0.3), rng))
    return np.stack(canvases).reshape(-1, CANVAS, CANVAS)


def _cut(
    image: np.ndarray, middle: np.ndarray, half: float, rng: np.random.Generator
) -> np.ndarray:
    box = Box(*(middle - half), *(middle + half))
    return cut_canvas(image, canvas_placement(crop.place_on_box(box, rng.normal(0, 0.3), 1.0)))
