"""Each mouth's patch, and what the mouth net should say of it. NaN marks what is not known."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from tracker.details.crops import MOUTH_SIZE, place_on_mouth
from tracker.details.mouth_layout import FIRST_LIP
from tracker.details.shapes import MOUTH
from tracker.face import bounds
from tracker.landmarks.colour_crop import cut_colour
from tracker.landmarks.model import Model
from tracker.picture import as_picture
from tracker.training.data.datasets import Sample
from tracker.training.data.fairface import chunk_name, labelled_portraits
from tracker.training.details.augment import centred, patch_placement
from tracker.training.run import Arrays, Run

PATCH, ZOOM = 88, 1.25
WEBP_QUALITY = 88
# The middles of the lips' edges, which show at any yaw.
MIDDLES = [51, 62, 66, 57]


class Sources(NamedTuple):
    """What the mouth net learns from. FairFace and MediaPipe alone will do."""

    portraits: Sequence[Path]
    """FairFace's pictures."""
    task: Path
    """MediaPipe's model file."""
    to_68: np.ndarray | None = None
    """(68, 478): from MediaPipe's mesh to the points. Without it, the nearest vertices serve."""
    annotated: Sequence[Sample] = ()
    """Faces whose points people placed."""


def taught_faces(
    files: Sequence[Path], sources: Sources, run: Run
) -> tuple[list[Sample], np.ndarray]:
    """The portraits in which MediaPipe finds a face, and its values (n, 5) for `MOUTH`."""
    portraits = labelled_portraits(files, sources.task, run)
    points = portraits.points if sources.to_68 is None else sources.to_68 @ portraits.meshes
    samples = list(map(Sample, portraits.files, points[..., :2].astype(np.float32, order="C")))
    return samples, np.column_stack([portraits.blendshapes[name] for name in MOUTH])


def taught_mouths(files: Sequence[Path], sources: Sources, model: Model, run: Run) -> Arrays:
    return run.step(
        chunk_name("mouths", files),
        lambda: _patches(*taught_faces(files, sources, run), model, run),
    )


def annotated_mouths(samples: Sequence[Sample], model: Model, run: Run) -> Arrays:
    unknown = np.full((len(samples), len(MOUTH)), np.nan)
    return run.step(
        f"mouths-annotated-{len(samples)}", lambda: _patches(samples, unknown, model, run)
    )


def decoded(mouths: Arrays) -> np.ndarray:
    """The patches, as uint8 BGR (n, 3, PATCH, PATCH)."""
    files = np.split(mouths["webp"], mouths["ends"][:-1])
    return np.array([cv2.imdecode(file, cv2.IMREAD_COLOR) for file in files]).transpose(0, 3, 1, 2)


def _patches(faces: Sequence[Sample], blendshapes: np.ndarray, model: Model, run: Run) -> Arrays:
    """Patches around the mouths that `model` finds. Places are in the crop's pixels.

    `disagreement` is the distance of its fit from the labels: on the lips, and on nose and eyes.
    """
    patch, files, rows = np.empty((3, PATCH, PATCH), np.float32), [], []
    for face in run.progress(faces, "Cutting mouths"):
        picture = as_picture(face.image())
        fit = model.start(picture, bounds(face.points))
        placement = place_on_mouth(fit.points, 1.0)
        cut_colour(picture, patch_placement(placement, MOUTH_SIZE, PATCH, ZOOM), patch)
        image = cv2.merge(list(patch.round().astype(np.uint8)))
        files.append(cv2.imencode(".webp", image, (cv2.IMWRITE_WEBP_QUALITY, WEBP_QUALITY))[1])
        points, fitted = (centred(each.points, placement, MOUTH_SIZE) for each in (face, fit))
        apart = np.linalg.norm(points - fitted, axis=1)
        disagreement = apart[FIRST_LIP:].mean(), apart[27:FIRST_LIP].mean()
        rows.append((points, disagreement, fit.visibility[MIDDLES].mean()))
    names = ("points", "disagreement", "visibility")
    columns = (np.array(column, np.float16) for column in zip(*rows, strict=True))
    packed = {"webp": np.concatenate(files), "ends": np.cumsum([len(file) for file in files])}
    return (
        dict(zip(names, columns, strict=True))
        | packed
        | {"blendshapes": blendshapes.astype(np.float16)}
    )
