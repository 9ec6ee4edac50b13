"""The expression net's training faces: patches, points and labels, some of them turned."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from tracker.details.crops import FACE_SIZE, facing, place_on_face
from tracker.details.expression import half_points
from tracker.details.eyes import EyeNet
from tracker.details.reading import ROWS
from tracker.details.shapes import LEARNT
from tracker.face import bounds
from tracker.landmarker import Landmarker
from tracker.media.read.photo import read_photo
from tracker.picture import as_pixels
from tracker.training.data.views import view_of
from tracker.training.details.augment import cut_patch
from tracker.training.details.corpus import LEAST_SCORE, Example
from tracker.training.details.expression_labels import peoples_labels, taught_labels
from tracker.training.run import Arrays, Run
from tracker.training.synthetic.turning import Head

PATCH, ZOOM = 100, 1.25
MOUTH = np.array([shape.startswith("mouth") for shape in LEARNT])
# For the faces that people labelled: how often each is drawn, and its turned copies.
OFTEN = {"action_units": 16.0, "irises": 4.0, "unlabelled": 4.0, "smiles": 3.0}
TURNS = {"action_units": 6, "irises": 3, "unlabelled": 1, "smiles": 0}


def labelled_faces(
    examples: Sequence[Example], eyes: EyeNet, backdrops: np.ndarray, run: Run
) -> Arrays:
    examples = [example for example in examples if example.shapes]
    landmarker, rng, rows = Landmarker(details=False), run.rng("turns"), []
    taught = taught_labels(examples)
    # A face is drawn more often the stronger its shapes are, and the rarer.
    strengths = taught.mean(axis=1) ** 2
    rarities = (strengths / strengths.mean(axis=0)).mean(axis=1).clip(max=8)
    labelled = list(zip(examples, taught, rarities, strict=True))
    for example, labels, rarity in run.progress(labelled, "Cutting faces"):
        entry = example.entry
        if entry.labels.get("shows") == "masks" or example.visibility[48:].mean() < 0.3:
            labels = labels * np.array([shape.startswith(("brow", "eye")) for shape in LEARNT])
        by_people = np.isfinite(peoples_labels(example)).any()
        grey = cv2.cvtColor(read_photo(entry.picture), cv2.COLOR_BGR2GRAY)
        turns = TURNS[entry.source] if by_people else 0
        views = [(grey, example.points), *_turned(grey, example, turns, landmarker, backdrops, rng)]
        weight = OFTEN[entry.source] if by_people else 0.5 + 0.6 * rarity
        for number, (picture, found) in enumerate(views):
            pixels, points = as_pixels(picture), np.array(found, np.float32)
            eyes.read(pixels, 1.0, points, np.empty((ROWS, 2), np.float32))
            patch = cut_patch(pixels, place_on_face(points, 1.0), FACE_SIZE, PATCH, ZOOM)
            faced = [facing(points, side) for side in (0, 1)]
            share = 0.5 / turns if number else 1.0
            rows.append(
                (patch, half_points(points, 1.0), labels, faced, weight * share, entry.held_out)
            )
    names = ("patches", "points", "labels", "facing", "weights", "held_out")
    return dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))


def _turned(
    grey: np.ndarray,
    example: Example,
    count: int,
    landmarker: Landmarker,
    backdrops: np.ndarray,
    rng: np.random.Generator,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The face in other poses, with the points that the landmark model then finds."""
    if not count:
        return
    view = view_of(grey, example.points)
    head = Head(view.points)
    for _ in range(count):
        yaw, pitch = rng.choice((-1, 1)) * rng.uniform(5, 65), rng.uniform(-25, 25)
        turned = head.turned(view, yaw, pitch, backdrops[rng.integers(len(backdrops))])
        face = landmarker.fit(turned.picture, bounds(turned.points))
        if face.score >= LEAST_SCORE:
            yield turned.picture, face.points
