"""FairFace's portraits, labelled by MediaPipe. No non-commercial model or data touches them."""

import csv
import functools
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from tracker.media.read.photo import read_photo
from tracker.training.details.teacher import Reading, Teacher
from tracker.training.run import Arrays, Run

# MediaPipe misses faces that fill the picture, and finds some profiles only in a grey border.
BORDERS = ((48, cv2.BORDER_REPLICATE), (48, cv2.BORDER_CONSTANT), (90, cv2.BORDER_CONSTANT))
CHUNK = 2000
# Each of the 68 points is the middle of these vertices of MediaPipe's mesh.
# fmt: off
VERTICES = [
    (127,), (234, 93), (93, 132), (132, 58), (172,), (136, 150), (149,), (176, 148), (152,),
    (400, 377), (378,), (365, 379), (397,), (361, 288), (323, 361), (454, 323), (356,),
    (70,), (63,), (105, 66), (66, 107), (107, 55),
    (336, 285), (296, 336), (334, 296), (293,), (300,),
    (168,), (6, 197), (195, 5), (4,), (98,), (97,), (2,), (326,), (327,),
    (33,), (160,), (158,), (133,), (153,), (144,), (362,), (385,), (387,), (263,), (373,), (380,),
    (61,), (40, 39), (37,), (0,), (267,), (270, 269), (291,), (321, 405), (314,), (17,), (84,),
    (91, 181), (78,), (82,), (13,), (312,), (308,), (317,), (14,), (87,),
]
# fmt: on


@dataclass(frozen=True)
class Portraits:
    """The portraits in which MediaPipe finds a face."""

    files: Sequence[Path]
    meshes: np.ndarray
    """(n, 478, 3), in each picture's pixels."""
    blendshapes: dict[str, np.ndarray]
    """(n,) for each of MediaPipe's."""

    @property
    def points(self) -> np.ndarray:
        """(n, 68, 3)."""
        return np.stack([self.meshes[:, [*near]].mean(axis=1) for near in VERTICES], axis=1)


def listed(fairface: Path, split: str) -> dict[Path, dict[str, str]]:
    """The pictures of "train" or "val" that are there, each with its age, gender and race."""
    with (fairface / f"fairface_label_{split}.csv").open(encoding="utf-8", newline="") as table:
        rows = {fairface / row["file"]: row for row in csv.DictReader(table)}
    return {file: row for file, row in rows.items() if file.exists()}


def labelled_portraits(files: Sequence[Path], task: Path, run: Run) -> Portraits:
    """`task` is MediaPipe's `face_landmarker.task`. Each chunk of labels is a checkpoint."""
    found, chunks = [], []
    for first in range(0, len(files), CHUNK):
        some = files[first : first + CHUNK]
        name = chunk_name("meshes", some)
        chunks.append(run.step(name, functools.partial(_label, some, task, run)))
        found += [some[index] for index in chunks[-1]["index"]]
    meshes, scores = (np.concatenate([c[key] for c in chunks]) for key in ("meshes", "scores"))
    return Portraits(found, meshes, dict(zip(chunks[0]["names"].tolist(), scores.T, strict=True)))


def chunk_name(kind: str, files: Sequence[Path]) -> str:
    """Of a checkpoint. FairFace numbers its pictures from 1."""
    return f"{kind}-{files[0].parent.name}-{int(files[0].stem) - 1}-{files[-1].stem}"


def _label(files: Sequence[Path], task: Path, run: Run) -> Arrays:
    with closing(Teacher(task)) as teacher:
        every = (_read(teacher, read_photo(file)) for file in run.progress(files, "Labelling"))
        readings = {index: reading for index, reading in enumerate(every) if reading}
    return {
        "index": np.array(list(readings)),
        "meshes": np.array([r.mesh for r in readings.values()], np.float32),
        "scores": np.array([list(r.shapes.values()) for r in readings.values()], np.float32),
        "names": np.array(list(next(iter(readings.values())).shapes)),
    }


def _read(teacher: Teacher, portrait: np.ndarray) -> Reading | None:
    for width, kind in BORDERS:
        image = cv2.copyMakeBorder(portrait, width, width, width, width, kind, value=(110,) * 3)
        if reading := teacher.read_square(image):
            return reading._replace(mesh=reading.mesh - (width, width, 0))
    return None
