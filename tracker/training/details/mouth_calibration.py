"""Fits what `details.lips` applies: the mouth net's share in the lips, and their `confidence`."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from tracker.details.lips import POINT_CUES, blend_lips, compare_lips
from tracker.details.mouth import MouthNet
from tracker.details.mouth_layout import FIRST_LIP, LIPS
from tracker.details.reading import ROWS
from tracker.geometry import inverse, transform
from tracker.landmarks.model import Model
from tracker.markup import eye_distance
from tracker.model_file import ModelFile
from tracker.picture import as_picture
from tracker.training.augmentation.backend import NumpyBackend
from tracker.training.augmentation.pipeline import Augmentation, augmented
from tracker.training.calibration import fit_calibration
from tracker.training.data.datasets import Sample
from tracker.training.data.scenery import scenery
from tracker.training.data.views import stacked, view_of
from tracker.training.evaluation.metrics import starting_box, within_tolerance
from tracker.training.run import Run
from tracker.training.synthetic.variations import with_variations

# Keeps the weight of a cue that seldom varies from growing without bound.
RIDGE = 1e-4


def calibrated(
    file: ModelFile, unseen: Sequence[Sample], models: Sequence[Model], run: Run
) -> ModelFile:
    """`file` with its calibration, from faces that neither it nor the `models` learnt from."""
    net, rng, reading = MouthNet(file), run.rng("boxes"), np.empty((ROWS, 2), np.float32)
    cases, truths, errors = [], [], []
    for image, truth in run.progress(list(_easy_and_hard(unseen, run)), "Calibrating"):
        for model in models:
            fit = model.start(picture := as_picture(image), starting_box(truth, rng))
            outputs, placement = net.read(picture, fit.points, reading)
            found, true = (transform(inverse(placement), each) for each in (fit.points, truth))
            cases.append((outputs, placement, fit.points, fit.confidence, fit.visibility))
            truths.append(truth)
            errors.append((found - true)[FIRST_LIP:])

    moves, cues = map(np.array, zip(*(compare_lips(*case) for case in cases), strict=True))
    share = _fit_share(cues, np.array(errors), moves).astype(np.float32)

    blank = np.zeros((LIPS, POINT_CUES + 1), np.float32)
    cues = np.array([blend_lips(*case, share, blank)[1] for case in cases])
    right = within_tolerance(np.array([points for _, _, points, *_ in cases]), np.array(truths))
    return file.with_arrays(
        {"share": share[None], "confidence": fit_calibration(cues, right[:, FIRST_LIP:])}
    )


def _fit_share(cues: np.ndarray, errors: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """The logistic regression whose share of the `moves` (n, k, 2) leaves the least of `errors`."""

    def left(row: np.ndarray) -> float:
        share = expit(cues @ row[:-1] + row[-1])[:, None, None]
        return np.linalg.norm(errors + share * moves, axis=-1).mean() + RIDGE * row[:-1] @ row[:-1]

    return minimize(left, np.zeros(cues.shape[1] + 1)).x


def _easy_and_hard(samples: Sequence[Sample], run: Run) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each face as it is, three times; then covered, turned and spoilt, for low confidence."""
    rng, photos = run.rng("calibration"), [(face.image(), face.points) for face in samples]
    yield from 3 * photos
    for image, points in 2 * photos:
        yield _with_covered_mouth(image, points, rng), points
    textures = scenery((), samples, len(samples), rng)
    views = [view_of(*photo) for photo in photos]
    profiles = with_variations(views, textures, rng, run, plenty=1).get("profile", [])
    yield from (view[:2] for view in profiles)
    pictures, points, _ = stacked([views[index] for index in rng.permutation(len(views))])
    floats = pictures / np.float32(255)
    spoilt, _ = augmented(
        NumpyBackend(floats, rng), floats, points, textures / np.float32(255), Augmentation()
    )
    yield from zip((255 * spoilt).astype(np.uint8), points, strict=True)


def _with_covered_mouth(
    image: np.ndarray, points: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Partly or wholly, by an ellipse of the same picture upside down, in other colours."""
    middle, radii = points[rng.integers(FIRST_LIP, len(points))], rng.uniform(0.3, 1.2, 2)
    outline = middle.tolist(), (radii * eye_distance(points)).tolist(), rng.uniform(0, 180)
    mask = cv2.ellipse(np.zeros(image.shape, np.uint8), outline, (1, 1, 1), cv2.FILLED)
    paint = image[::-1, :, rng.permutation(3)] * rng.uniform(0.3, 1.5) + rng.normal(0, 30, 3)
    return np.where(mask, paint.clip(0, 255).astype(np.uint8), image)
