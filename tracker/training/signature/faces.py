"""FairFace's faces, aligned by MediaPipe's points."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from tracker import markup
from tracker.geometry import inverse, transform
from tracker.media.read.photo import read_photo
from tracker.tracking.signature_input import place_on_face
from tracker.training.data.fairface import CHUNK, chunk_name, labelled_portraits
from tracker.training.neural.device import DEVICE
from tracker.training.run import Arrays, Run

# Where the teacher wants the points of the student's template, in shares of its crop's side.
TEMPLATE = np.array(
    [(0.316, 0.462), (0.683, 0.462), (0.5, 0.641), (0.349, 0.825), (0.653, 0.825)], np.float32
)
# The teacher's crop covers FIELD pixels of a stored face. The margin is room for misalignment.
FIELD, MARGIN = 96, 4
STORED = FIELD + 2 * MARGIN
# Checkpoints hold the faces as WebP, a fifteenth of their raw size.
WEBP_QUALITY = 78


class Faces(NamedTuple):
    """Sorted by yaw, so that neighbours can be morphed."""

    pictures: Tensor
    """uint8 BGR (n, 3, STORED, STORED)."""
    points: Tensor
    """(n, 68, 2), from -1 to 1 across the teacher's crop."""


def aligned_faces(files: Sequence[Path], task: Path, run: Run) -> Faces:
    """Those of the portraits in which MediaPipe, whose model file is `task`, finds a face."""
    pictures: list[Any] = []
    points = []
    for first in range(0, len(files), CHUNK):
        some = files[first : first + CHUNK]
        chunk = run.step(chunk_name("faces", some), functools.partial(_cut, some, task, run))
        coded = np.split(chunk["webp"], chunk["ends"][:-1])
        pictures += [cv2.imdecode(each, cv2.IMREAD_COLOR) for each in coded]
        points.append((chunk["quarter_pixels"] / 4 - (STORED - 1) / 2) / (FIELD / 2))
    shapes = torch.tensor(np.concatenate(points), dtype=torch.float32)
    ears = shapes[:, [markup.RIGHT_EAR, markup.LEFT_EAR], 0].mean(1)
    order = (shapes[:, markup.NOSE_TIP, 0] - ears).argsort()
    stack = torch.tensor(np.stack(pictures)).permute(0, 3, 1, 2)
    return Faces(stack[order].to(DEVICE), shapes[order].to(DEVICE))


def _cut(files: Sequence[Path], task: Path, run: Run) -> Arrays:
    portraits, coded, shapes = labelled_portraits(files, task, run), [], []
    template = TEMPLATE * FIELD + (MARGIN - 0.5)
    for file, points in zip(portraits.files, portraits.points[..., :2].copy(), strict=True):
        # Cut at twice the size and then halved, so that it is not aliased.
        large = cv2.warpAffine(
            read_photo(file),
            place_on_face(points, 1.0, 2 * template + 0.5),
            (2 * STORED, 2 * STORED),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        face = cv2.resize(large, (STORED, STORED), interpolation=cv2.INTER_AREA)
        coded.append(cv2.imencode(".webp", face, (cv2.IMWRITE_WEBP_QUALITY, WEBP_QUALITY))[1])
        shapes.append(transform(inverse(place_on_face(points, 1.0, template)), points))
    return {
        "webp": np.concatenate(coded),
        "ends": np.cumsum([len(each) for each in coded]),
        "quarter_pixels": (4 * np.array(shapes)).round().astype(np.int16),
    }
