"""Blinks, winks and wide-open mouths, warped into photos that lack them."""

import cv2
import numpy as np

from tracker.markup import (
    CHIN,
    INNER_LIPS,
    JAW,
    LEFT_EYE,
    LOWER_LIP,
    OUTER_LIPS,
    RIGHT_EYE,
    UPPER_LIP,
)
from tracker.training.data.views import CANVAS, View

_X, _Y = np.meshgrid(np.arange(CANVAS, dtype=np.float32), np.arange(CANVAS, dtype=np.float32))


def with_expression(view: View, rng: np.random.Generator) -> View:
    """`view` with one or both eyes more shut, or its mouth more open, or both."""
    kind = rng.random()
    if kind < 0.7:
        amount = min(rng.uniform(0.45, 1.4), 1.0)
        eyes = RIGHT_EYE[0], LEFT_EYE[0]
        for first in eyes if rng.random() < 0.8 else (int(rng.choice(eyes)),):
            view = _shut_eye(view, first, amount)
    return _open_mouth(view, rng) if kind > 0.6 else view


def _curve(points: np.ndarray, indices: list[int]) -> np.ndarray:
    """The height of a contour in each column."""
    x, y = points[indices].T
    return cv2.GaussianBlur(np.interp(_X[0], np.maximum.accumulate(x), y)[None], (5, 1), 0)[0]


def _moved_down(picture: np.ndarray, by: np.ndarray) -> np.ndarray:
    rows = (_Y - by).astype(np.float32)
    return cv2.remap(picture, _X, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _shut_eye(view: View, first: int, amount: float) -> View:
    """Draw the upper lid down over the eye; the lower one rises a little to meet it."""
    points = view.points.copy()
    upper = _curve(points, [first, first + 1, first + 2, first + 3])
    lower = _curve(points, [first, first + 5, first + 4, first + 3])
    gap = np.maximum(lower - upper, 0) * amount
    lid = upper + 0.85 * gap
    drawn = _moved_down(view.picture, 0.95 * gap * np.clip((_Y - upper + 4) / (gap + 3), 0, 1))
    under = _moved_down(view.picture, -0.3 * gap * np.clip((lower + 5 - _Y) / 5, 0, 1))
    cover = np.clip(lid + 1 - _Y, 0, 1)
    opening = (points[[first + 5, first + 4]] - points[[first + 1, first + 2]]) * amount
    points[[first + 1, first + 2]] += 0.75 * opening
    points[[first + 5, first + 4]] -= 0.15 * opening
    picture = (drawn * cover + under * (1 - cover)).round().astype(np.uint8)
    return View(picture, points, view.visible)


def _open_mouth(view: View, rng: np.random.Generator) -> View:
    """Drop the jaw and the lower lip, and darken the gap."""
    points, drop = view.points.copy(), rng.uniform(4, 18)
    right, left = INNER_LIPS[::4]
    upper, lower = (_curve(points, [right, *lip, left]) for lip in (UPPER_LIP, LOWER_LIP))
    seam = 0.8 * lower + 0.2 * upper
    middle = (points[right, 0] + points[left, 0]) / 2
    half = abs(points[left, 0] - points[right, 0]) / 2 + 1
    lip = drop * np.clip(1 - ((_X[0] - middle) / half) ** 2, 0, 1) ** 0.6
    jaw = drop * np.exp(-(((_X[0] - points[CHIN, 0]) / 45) ** 2))
    descent = np.clip((_Y - seam) / (15 + 1.5 * drop), 0, 1)
    fall = (lip * (1 - descent) + jaw * descent) * (seam < _Y)
    gap = np.clip(np.minimum(_Y - seam, seam + lip - _Y) / 1.5 + 0.3, 0, 1) * np.minimum(lip, 1)
    tongue = np.clip((_Y - seam) / drop, 0, 1) ** 2 * rng.uniform(0, 0.6)
    inside = view.picture[60:110, 60:110].mean() * (rng.uniform(0.05, 0.35) + tongue)
    picture = _moved_down(view.picture, fall) * (1 - gap) + inside * gap
    moving = [*JAW[2:-2], *OUTER_LIPS[7:], *LOWER_LIP]
    columns = points[moving, 0].round().clip(0, CANVAS - 1).astype(int)
    rows = np.maximum(points[moving, 1], seam[columns] + 1)
    below = points[moving, 1] > seam[columns] - 2
    shift = np.zeros(len(moving))
    for _ in range(6):  # `fall` is given where a pixel lands
        shift = fall[(rows + shift).round().clip(0, CANVAS - 1).astype(int), columns] * below
    points[moving, 1] += shift
    return View(picture.clip(0, 255).round().astype(np.uint8), points, view.visible)
