"""Training faces on a common canvas: upright, centred, with room around them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tracker.geometry import inverse, transform
from tracker.landmarks import crop
from tracker.markup import MIRROR, POINTS
from tracker.picture import ArrayPicture

CANVAS = 176
ZOOM = 10 / 7
"""Canvas pixels to one pixel of a model's crop."""
MIDDLE = (CANVAS - 1) / 2


class View(NamedTuple):
    """One face on the canvas, or a stack of them."""

    picture: np.ndarray
    """uint8 (176, 176)."""
    points: np.ndarray
    visible: np.ndarray


def canvas_placement(placement: np.ndarray) -> np.ndarray:
    """The canvas's placement around a crop's."""
    shift = (crop.SIZE - 1) / 2 - MIDDLE / ZOOM
    to_crop = np.array([[1 / ZOOM, 0, shift], [0, 1 / ZOOM, shift], [0, 0, 1]])
    return (placement @ to_crop).astype(np.float32)


def cut_canvas(image: np.ndarray, placement: np.ndarray) -> np.ndarray:
    canvas = np.empty((CANVAS, CANVAS), np.float32)
    crop.cut(ArrayPicture(image).pixels, placement, canvas)
    return canvas.round().astype(np.uint8)


def view_of(image: np.ndarray, points: np.ndarray, visible: np.ndarray | None = None) -> View:
    points = np.ascontiguousarray(points, np.float32)
    placement = canvas_placement(crop.place_on_points(points, 1.0))
    shown = np.ones(POINTS, np.float32) if visible is None else visible.astype(np.float32)
    return View(cut_canvas(image, placement), transform(inverse(placement), points), shown)


def mirrored(view: View) -> View:
    return View(
        np.ascontiguousarray(view.picture[:, ::-1]),
        mirrored_points(view.points),
        view.visible[MIRROR],
    )


def mirrored_points(points: np.ndarray) -> np.ndarray:
    """Shapes (..., 68, 2) as they lie in the canvas's mirror image."""
    flipped = points[..., MIRROR, :]
    flipped[..., 0] = CANVAS - 1 - flipped[..., 0]
    return flipped


def stacked(views: Sequence[View]) -> View:
    return View(*map(np.stack, zip(*views, strict=True)))


def in_crop(points: np.ndarray) -> np.ndarray:
    """Canvas points in the pixels of the crop at the canvas's middle."""
    return (points - MIDDLE) / ZOOM + (crop.SIZE - 1) / 2


def registered(points: np.ndarray) -> np.ndarray:
    """A face's points as they lie in a perfectly placed crop."""
    return transform(inverse(crop.place_on_points(points, 1.0)), points)
