"""The crops that `ferns` and `lgbp` learn from: each face in many poses, lights and placements."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from tracker.landmarks.crop import FILL, SIZE
from tracker.markup import POINTS
from tracker.training.augmentation.backend import NumpyBackend
from tracker.training.augmentation.camera import add_noise
from tracker.training.augmentation.pipeline import Augmentation, augmented
from tracker.training.data.datasets import Sample
from tracker.training.data.scenery import scenery
from tracker.training.data.views import CANVAS, ZOOM, View, in_crop, mirrored, view_of
from tracker.training.run import Run
from tracker.training.synthetic.variations import with_variations

KIND_SHARES = {"photo": 0.46, "blend": 0.16, "expression": 0.08, "nod": 0.11, "profile": 0.19}
# Milder than a net's, since these models have less room to learn it in.
AUGMENTATION = Augmentation(
    dark_skin=0.27,
    bright_eyes=1.0,
    occluded=0.2,
    shadow=0.05,
    spotlight=0.1,
    motion_blur=0.0,
    sharpening=0.0,
    compression=0.0,
)
NOISE = 0.1
# Small enough to stay in the processor's cache.
BATCH = 20
# So that memory stays bounded, however large the data set.
MOST_VARIED = 3000
MIDDLE = (SIZE - 1) / 2


class Examples:
    """Draws uint8 crops (n, 96, 96) of some faces, and of the scenery around them."""

    def __init__(
        self,
        samples: Sequence[Sample],
        negatives: Sequence[Path],
        run: Run,
        name: str,
        difficulty: float = 1.0,
    ) -> None:
        """`difficulty` scales how often faces are in profile and how badly they are placed."""
        self.difficulty = difficulty
        self.run, self.rng = run, run.rng(name)
        varied = min(len(samples), MOST_VARIED)
        self.scenery = scenery((), samples, varied, self.rng)
        if negatives:
            more = scenery(negatives, (), 3 * varied, self.rng)
            self.scenery = np.concatenate([self.scenery, more])
        photos = [view_of(s.image(), s.points) for s in run.progress(samples, "Reading faces")]
        some = [photos[index] for index in self.rng.permutation(len(photos))[:varied]]
        self.views = with_variations(some, self.scenery, self.rng, run) | {"photo": photos}

    def faces(self, count: int, natural: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """Crops and their true points. A `natural` share are photos that were only moved."""
        rng, kinds = self.rng, list(self.views)
        shares = np.array(
            [KIND_SHARES[kind] * (self.difficulty if kind == "profile" else 1) for kind in kinds]
        )
        crops = np.empty((count, SIZE, SIZE), np.uint8)
        truth = np.empty((count, POINTS, 2), np.float32)
        chosen = rng.choice(kinds, count, p=shares / shares.sum())
        untouched = rng.random(count) < natural
        for i in self.run.progress(range(count), "Cutting faces"):
            views = self.views["photo" if untouched[i] else chosen[i]]
            view = views[rng.integers(len(views))]
            crops[i], truth[i] = self._placed(mirrored(view) if i % 2 else view)
        for rows in self.run.progress(_batches(np.flatnonzero(~untouched)), "Augmenting faces"):
            crops[rows] = [self._at_edge(c) for c in self._augmented(crops[rows], truth[rows])]
        return crops, truth

    def backgrounds(self, count: int) -> np.ndarray:
        crops = np.stack([self._patch() for _ in range(count)])
        anyone = in_crop(self.views["photo"][0].points)  # for the occluders to lie on
        for rows in _batches(np.arange(count)):
            crops[rows] = self._augmented(crops[rows], np.stack([anyone] * len(rows)))
        return crops

    def _placed(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """With other proportions, rolled, and in a box that is a little off."""
        rng = self.rng
        roll, slack = (
            rng.normal(0, rng.choice((0.08, 0.28 * self.difficulty))),
            rng.uniform(0.4, 1.6) * self.difficulty**0.5,
        )
        turn = np.array([[np.cos(roll), -np.sin(roll)], [np.sin(roll), np.cos(roll)]])
        turn = turn @ (np.eye(2) + rng.normal(0, 0.035, (2, 2)))
        points = view.points @ turn.T
        low, high = points.min(axis=0), points.max(axis=0)
        scale = FILL / (high - low).max() * np.exp(rng.normal(0, 0.05 * slack))
        shift = MIDDLE - (low + high) / 2 * scale + rng.normal(0, 2.5 * slack, 2)
        matrix = np.column_stack([turn * scale, shift])
        crop = cv2.warpAffine(view.picture, matrix, (SIZE, SIZE), borderMode=cv2.BORDER_REPLICATE)
        return crop, points * scale + shift

    def _patch(self) -> np.ndarray:
        canvas = self.scenery[self.rng.integers(len(self.scenery))]
        side = self.rng.integers(SIZE, CANVAS)
        top, left = self.rng.integers(CANVAS - side, size=2)
        patch = cv2.resize(canvas[top : top + side, left : left + side], (SIZE, SIZE))
        return np.rot90(patch, int(self.rng.integers(4)))

    def _augmented(self, crops: np.ndarray, points: np.ndarray) -> np.ndarray:
        backend = NumpyBackend(crops, self.rng, ZOOM)
        textures = np.stack([self._patch() for _ in crops]) / np.float32(255)
        pictures, _ = augmented(
            backend, crops / np.float32(255), backend.to_canvas(points), textures, AUGMENTATION
        )
        return (255 * add_noise(backend, pictures, NOISE)).round().clip(0, 255).astype(np.uint8)

    def _at_edge(self, crop: np.ndarray) -> np.ndarray:
        """Sometimes cut by the picture's edge, which then repeats."""
        if self.rng.random() < 0.06:
            rows, edge = np.rot90(crop, int(self.rng.integers(4))), self.rng.integers(8, 36)
            rows[:edge] = rows[edge]
        return crop


def _batches(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[first : first + BATCH] for first in range(0, len(rows), BATCH)]
