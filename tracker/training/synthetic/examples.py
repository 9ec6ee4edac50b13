"""The crops that `ferns` and `lgbp` learn from: each face in many poses, lights and placements."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from tracker.landmarks.crop import FILL, SIZE
from tracker.markup import INNER_LIPS, LEFT_EYE, POINTS, RIGHT_EYE
from tracker.training.data.datasets import Sample
from tracker.training.data.scenery import scenery
from tracker.training.data.views import CANVAS, View, mirrored, view_of
from tracker.training.run import Run
from tracker.training.synthetic.variations import with_variations

SHARES = {"photo": 0.46, "blend": 0.16, "expression": 0.08, "nod": 0.11, "profile": 0.19}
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
        hardship: float = 1.0,
    ) -> None:
        """`hardship` scales how often faces are in profile and how badly they are placed."""
        self.hardship = hardship
        self.run, self.rng = run, run.rng(name)
        varied = min(len(samples), MOST_VARIED)
        self.scenery = scenery((), samples, varied, self.rng)
        if negatives:
            more = scenery(negatives, (), 3 * varied, self.rng)
            self.scenery = np.concatenate([self.scenery, more])
        photos = [view_of(s.image(), s.points) for s in run.progress(samples, "Reading faces")]
        some = [photos[index] for index in self.rng.permutation(len(photos))[:varied]]
        self.views = with_variations(some, self.scenery, self.rng, run) | {"photo": photos}
        self._noise = self.rng.standard_normal((4 * SIZE, 4 * SIZE), np.float32)

    def faces(self, count: int, natural: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """Crops and their true points. A `natural` share are photos that were only moved."""
        rng, kinds = self.rng, list(self.views)
        shares = np.array(
            [SHARES[kind] * (self.hardship if kind == "profile" else 1) for kind in kinds]
        )
        crops = np.empty((count, SIZE, SIZE), np.uint8)
        truth = np.empty((count, POINTS, 2), np.float32)
        chosen = rng.choice(kinds, count, p=shares / shares.sum())
        for i in self.run.progress(range(count), "Cutting faces"):
            untouched = rng.random() < natural
            views = self.views["photo" if untouched else chosen[i]]
            view = views[rng.integers(len(views))]
            crop, truth[i] = self._placed(mirrored(view) if i % 2 else view)
            crops[i] = (
                crop if untouched else self._filmed(self._covered(self._toned(crop, truth[i])))
            )
        return crops, truth

    def backgrounds(self, count: int) -> np.ndarray:
        return np.stack([self._filmed(self._patch()) for _ in range(count)])

    def _placed(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """With other proportions, rolled, and in a box that is a little off."""
        rng = self.rng
        roll, slack = (
            rng.normal(0, rng.choice((0.08, 0.28 * self.hardship))),
            rng.uniform(0.4, 1.6) * self.hardship**0.5,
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

    def _toned(self, crop: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Sometimes with darker skin, and a background that is brighter or darker than it was."""
        rng = self.rng
        if rng.random() > 0.27:
            return crop
        forehead = points[:27] + 0.6 * (points[27] - points[8]) * (np.arange(27) > 16)[:, None]
        head = cv2.convexHull(np.concatenate([points, forehead]))
        whites = [points[list(part)] for part in (RIGHT_EYE, LEFT_EYE, INNER_LIPS)]
        tones = crop / np.float32(255)
        skin = tones ** rng.uniform(0.7, 2.2) * rng.uniform(0.3, 0.9)
        # Eyes and teeth do not darken with the skin, and may be the brightest part of the face.
        white = (tones / (tones[32:64, 32:64].mean() + 0.01)) ** rng.uniform(1, 2) * rng.uniform(
            0.3, 1
        )
        face = _inlaid(skin, np.maximum(skin, white.clip(0, 1)), whites, 0.6)
        around = tones ** float(np.exp(rng.normal(0, 0.7))) * rng.uniform(0.2, 1)
        return (255 * _inlaid(around, face, [head], rng.uniform(0.7, 2))).astype(np.uint8)

    def _covered(self, crop: np.ndarray) -> np.ndarray:
        """Sometimes behind something, sometimes cut by the picture's edge, which then repeats."""
        rng = self.rng
        if rng.random() < 0.25:
            middle, axes = rng.uniform(10, SIZE - 10, 2).tolist(), rng.uniform(12, 55, 2).tolist()
            outline = middle, axes, rng.uniform(0, 180)
            mask = cv2.ellipse(np.zeros_like(crop), outline, (1,), cv2.FILLED)
            crop = np.where(mask, self._patch(), crop)
        if rng.random() < 0.06:
            rows, edge = np.rot90(crop, int(rng.integers(4))), rng.integers(8, 36)
            rows[:edge] = rows[edge]
        return crop

    def _filmed(self, crop: np.ndarray) -> np.ndarray:
        """With another camera's focus, gamma, shading, exposure and noise."""
        rng = self.rng
        focus = rng.uniform(0.4, 1.5) if rng.random() < 0.3 else 0.4
        tones = np.linspace(0, 1, 256, dtype=np.float32) ** float(np.exp(rng.normal(0, 0.3)))
        if rng.random() < 0.1:  # a spotlight: black shadows and burnt-out skin
            tones = (tones / tones[int(crop[32:64, 32:64].mean())].clip(0.1)) ** rng.uniform(1.5, 3)
        seen: np.ndarray = cv2.GaussianBlur(
            cv2.LUT(np.ascontiguousarray(crop), tones), (0, 0), focus
        )
        shading = np.exp(rng.normal(0, rng.uniform(0, 0.5), (3, 3))).astype(np.float32)
        exposure = rng.uniform(25, 120) if rng.random() < 0.12 else 230.0
        seen = seen * exposure * cv2.resize(shading, (SIZE, SIZE))
        top, left = rng.integers(len(self._noise) - SIZE, size=2)
        seen += self._noise[top : top + SIZE, left : left + SIZE] * rng.exponential(exposure / 200)
        return seen.clip(0, 255).round().astype(np.uint8)


def _inlaid(
    outside: np.ndarray, inside: np.ndarray, polygons: Sequence[np.ndarray], softness: float
) -> np.ndarray:
    mask = np.zeros(outside.shape, np.float32)
    cv2.fillPoly(mask, [polygon.round().astype(np.int32) for polygon in polygons], (1,))
    return outside + cv2.GaussianBlur(mask, (0, 0), softness) * (inside - outside)
