"""Blinks, winks, puckers, full lips and wide-open mouths, warped into photos that lack them."""

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from tracker.markup import (
    CHIN,
    INNER_LIPS,
    JAW,
    LEFT_EYE,
    LOWER_LIP,
    OUTER_LIPS,
    RIGHT_EYE,
    UPPER_LIP,
    lip_opening,
)
from tracker.training.data.views import CANVAS, View

_X, _Y = np.meshgrid(np.arange(CANVAS, dtype=np.float32), np.arange(CANVAS, dtype=np.float32))


def with_expression(view: View, rng: np.random.Generator) -> View:
    """`view` with an eye or both more shut, its mouth more open, or its lips puckered or full."""
    kind = rng.random()
    if rng.random() < 0.35:
        is_shut = lip_opening(view.points) < 0.04
        return _pucker(view, rng) if is_shut and kind < 0.7 else _fuller_lips(view, rng)
    if kind < 0.7:
        amount = min(rng.uniform(0.45, 1.4), 1.0)
        eyes = RIGHT_EYE[0], LEFT_EYE[0]
        for first in eyes if rng.random() < 0.67 else (int(rng.choice(eyes)),):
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


def _fuller_lips(view: View, rng: np.random.Generator) -> View:
    """Thicken each lip away from the opening, which stays as it is."""
    points, down = view.points, np.zeros_like(_Y)
    for way, inner, outer in ((-1, UPPER_LIP, OUTER_LIPS[1:6]), (1, LOWER_LIP, OUTER_LIPS[:6:-1])):
        inside = _curve(points, [INNER_LIPS[0], *inner, INNER_LIPS[4]])
        outside = _curve(points, [OUTER_LIPS[0], *outer, OUTER_LIPS[6]])
        thickness = np.maximum(way * (outside - inside), 0)
        growth = np.minimum(thickness * rng.uniform(0.2, 0.8), 4)
        beyond, thickened = np.maximum(way * (_Y - inside), 0), thickness + growth + 1e-3
        fading = np.clip(1 - (beyond - thickened) / 10, 0, 1)
        down += way * growth * np.minimum(beyond / thickened, 1) * fading
    return _warped(view, np.zeros_like(_X), down)


def _pucker(view: View, rng: np.random.Generator) -> View:
    """Draw shut lips together and push them out: narrow, full, creased, and with a shadow."""
    view = _fuller_lips(view, rng)
    x, y = view.points[list(INNER_LIPS)].mean(axis=0)
    half = np.ptp(view.points[list(OUTER_LIPS), 0]) / 2 + 1
    reach = np.exp(-(((_X - x) / (1.5 * half)) ** 2) - ((_Y - y) / 18) ** 4)
    view = _warped(view, (x - _X) * rng.uniform(0.35, 0.95) * reach, np.zeros_like(_Y))

    outline = view.points[list(OUTER_LIPS)]
    lips = cv2.blur(cv2.fillPoly(np.zeros_like(_X), [outline.round().astype(np.int32)], 1), (3, 3))
    creases = np.interp(
        np.arctan2(_X - x, abs(_Y - y) + 6), np.linspace(-1.5, 1.5, 24), rng.normal(0, 1, 24)
    )
    shadow = cv2.blur(np.roll(lips, int(rng.integers(2, 6)), axis=0), (7, 7)) * (1 - lips)
    # Light catches the bulge of the lower lip, where it can pass for teeth or a tongue.
    bulge = np.clip(cv2.blur(lips, (7, 7)) * 2 - 1, 0, 1) * np.clip((_Y - y) / 2, 0, 1)
    shade = 1 + lips * (rng.uniform(0, 0.12) * creases - rng.uniform(0, 0.35))
    shade = shade - rng.uniform(0, 0.5) * shadow + rng.uniform(0, 0.5) * bulge
    return view._replace(picture=(view.picture * shade).clip(0, 255).round().astype(np.uint8))


def _warped(view: View, right: np.ndarray, down: np.ndarray) -> View:
    """`view` moved by a smooth field, which is given where a pixel lands."""
    points = view.points
    for _ in range(12):
        places = points[:, ::-1].T
        moves = [map_coordinates(field, places, order=1, mode="nearest") for field in (right, down)]
        points = (points + view.points + np.column_stack(moves)) / 2
    columns, rows = (_X - right).astype(np.float32), (_Y - down).astype(np.float32)
    picture = cv2.remap(view.picture, columns, rows, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
    return View(picture, points.astype(np.float32), view.visible)
