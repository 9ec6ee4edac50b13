"""The faces of the eye and expression nets: where each is, and what people and MediaPipe say."""

import csv
import functools
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tracker.face import Box, Face, bounds
from tracker.landmarker import Landmarker
from tracker.media.read.photo import read_photo
from tracker.training.data.datasets import read_dataset, split_by_photo
from tracker.training.details.teacher import EYE_OUTLINES, IRISES, Teacher
from tracker.training.run import Arrays, Run

PORTRAITS = 16000
# The bounds of a face's points in FairFace's pictures.
PORTRAIT_BOX = Box(25, 45, 199, 219)
CHUNK = 2000
LEAST_SCORE = 0.5


@dataclass(frozen=True)
class Entry:
    """One face, and the labels that people gave it."""

    source: str
    picture: Path
    held_out: bool
    box: Box | None = None
    """Without one, the face is the picture's largest."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """Its row of the data set's table."""
    points: np.ndarray | None = None


@dataclass(frozen=True)
class Example:
    """An entry with its model-made labels. MediaPipe's are NaN or empty if it found no face."""

    entry: Entry
    points: np.ndarray
    visibility: np.ndarray
    taught_points: np.ndarray
    """(68, 3)."""
    irises: np.ndarray
    outlines: np.ndarray
    """(2, 6, 2): each eye from its outer corner, over the upper lid."""
    shapes: Mapping[str, float]


def is_held_out(name: str, one_in: int = 12) -> bool:
    return zlib.crc32(name.encode()) % one_in == 0


def read_table(table: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(table.read_text("utf-8").splitlines()))


def coded_faces(data: Path) -> list[Entry]:
    """The faces with action units. A quarter of the people are held out."""
    folder = data / "action_units"
    return [
        Entry("action_units", folder / row["file"], is_held_out(row["person"], 4), labels=row)
        for row in read_table(folder / "labels.csv")
    ]


def tabled_faces(data: Path) -> Iterator[Entry]:
    """The faces of the other sets that have a table."""
    for source, table in (
        ("irises", "irises/labels.csv"),
        ("smiles", "smiles/train/labels.csv"),
        ("unlabelled", "unlabelled/boxes.csv"),
        ("wild", "wild/boxes.csv"),
    ):
        for row in read_table(data / table):
            box = Box(*(float(row[side]) for side in Box._fields)) if "left" in row else None
            picture = (data / table).parent / row["file"]
            if source != "wild" or (box and box.right - box.left >= 60):
                yield Entry(source, picture, is_held_out(row["file"]), box, row)


def entries(data: Path, fairface: Path, portraits: int) -> Iterator[Entry]:
    yield from coded_faces(data)
    yield from tabled_faces(data)
    for held_out, samples in enumerate(split_by_photo(read_dataset([data / "300w" / "train"]))):
        for sample in samples:
            box = bounds(sample.points)
            yield Entry("300w", sample.picture, bool(held_out), box, points=sample.points)
    for row in read_table(fairface / "fairface_label_train.csv")[:portraits]:
        yield Entry("fairface", fairface / row["file"], is_held_out(row["file"]), PORTRAIT_BOX, row)


def find(landmarker: Landmarker, image: np.ndarray, box: Box | None) -> Face | None:
    """The face in `box`, or else the largest."""
    return landmarker.fit(image, box) if box else next(iter(landmarker.detect(image)), None)


def labelled(data: Path, fairface: Path, run: Run) -> list[Example]:
    """Every face that the `default` model fits well, labelled by it and by MediaPipe."""
    every, examples = list(entries(data, fairface, run.scaled(PORTRAITS))), []
    for first in range(0, len(every), CHUNK):
        chunk = every[first : first + CHUNK]
        found = run.step(f"labels-{first}", functools.partial(_label, chunk, data, run))
        names = found["names"].tolist()
        for row, index in enumerate(found["index"]):
            scores = found["shapes"][row].tolist()
            shapes = {} if np.isnan(scores[0]) else dict(zip(names, scores, strict=True))
            parts = ("points", "visibility", "taught_points", "irises", "outlines")
            arrays = {part: found[part][row] for part in parts}
            examples.append(Example(chunk[index], shapes=shapes, **arrays))
    return examples


def _label(chunk: Sequence[Entry], data: Path, run: Run) -> Arrays:
    landmarker, rows = Landmarker(details=False), []
    names: list[str] = []
    to_68 = np.load(data / "peers" / "mediapipe_mesh_to_68.npy")
    with closing(Teacher(data / "peers" / "face_landmarker.task")) as teacher:
        for index, entry in enumerate(run.progress(chunk, "Labelling")):
            image = read_photo(entry.picture)
            face = find(landmarker, image, entry.box)
            if face is None or face.score < LEAST_SCORE:
                continue
            reading = teacher.read(image, face.points)
            mesh = reading.mesh if reading else np.full((478, 3), np.nan)
            names = list(reading.shapes) if reading else names
            rows.append(
                {
                    "index": index,
                    "points": face.points,
                    "visibility": face.visibility,
                    "taught_points": to_68 @ mesh,
                    "irises": mesh[IRISES, :2],
                    "outlines": mesh[EYE_OUTLINES, :2],
                    "shapes": list(reading.shapes.values()) if reading else [np.nan] * 52,
                }
            )
    return {key: np.array([row[key] for row in rows]) for key in rows[0]} | {
        "names": np.array(names)
    }
