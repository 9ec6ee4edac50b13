"""New people from two photos: both warp to one shape, and each shows in part of the face."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.interpolate import RBFInterpolator

from tracker.training.data.views import CANVAS, View, view_of

_STEP = 4
_KNOTS = np.mgrid[:CANVAS:_STEP, :CANVAS:_STEP][::-1].reshape(2, -1).T + (_STEP - 1) / 2
_CORNERS = np.array([(x, y) for x in (-20, CANVAS + 20) for y in (-20, CANVAS + 20)])
# Partners must be alike in pose and expression, or the warp tears.
CANDIDATES = 40


def partners(shapes: np.ndarray, face: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` faces to blend with `face`, each the nearest in shape of a few random ones."""
    candidates = rng.integers(len(shapes), size=(count, CANDIDATES))
    distances = np.square(shapes[candidates] - shapes[face]).sum(axis=(2, 3))
    return candidates[np.arange(count), distances.argmin(axis=1)]


def warped_to(points: np.ndarray, views: Sequence[View]) -> list[np.ndarray]:
    """The float32 picture of each view, warped so that its points lie at `points`."""
    ends = np.concatenate([points, _CORNERS])
    shifts = np.hstack([np.concatenate([v.points, _CORNERS]) - ends for v in views])
    knots = RBFInterpolator(ends, shifts, smoothing=4)(_KNOTS).astype(np.float32)
    field = cv2.resize(knots.reshape(CANVAS // _STEP, -1, 2 * len(views)), (CANVAS, CANVAS))
    pixels = np.mgrid[:CANVAS, :CANVAS][::-1].transpose(1, 2, 0).astype(np.float32)
    return [
        cv2.remap(
            view.picture.astype(np.float32),
            pixels + shift,
            None,
            cv2.INTER_CUBIC,
            borderMode=cv2.BORDER_REPLICATE,
        )
        for view, shift in zip(views, np.split(field, len(views), axis=-1), strict=True)
    ]


def blended(first: View, second: View, rng: np.random.Generator) -> View:
    points = first.points + rng.uniform(0.2, 0.8) * (second.points - first.points)
    a, b = warped_to(points, (first, second))
    b = cv2.divide(
        b * (cv2.blur(a, (41, 41)) + 10), cv2.blur(b, (41, 41)) + 10
    )  # one lighting for both
    patches = cv2.resize(
        rng.normal(0.5, 2, (6, 6)), (CANVAS, CANVAS), interpolation=cv2.INTER_CUBIC
    ).clip(0, 1)
    x, y = points.clip(0, CANVAS - 1).astype(int).T
    visible = first.visible + patches[y, x] * (second.visible - first.visible)
    return view_of((a + patches * (b - a)).clip(0, 255).round().astype(np.uint8), points, visible)
