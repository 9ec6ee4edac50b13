"""The overlay: every face's layers and a legend, painted on a picture."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from tracker.drawing.canvas import Canvas, Layer, PlacedFace
from tracker.drawing.eyes import irises_and_gaze
from tracker.drawing.layers import landmarks, legend, name_tag, pose_axes
from tracker.drawing.marks import Mark
from tracker.errors import InputError
from tracker.face import Face
from tracker.picture import Picture, Rectangle, as_bgr, checked_image


def standard_layers(
    axes: bool = True, labels: bool = True, names: Mapping[int, str] | None = None
) -> list[Layer]:
    """What is drawn of each face, from the bottom up."""
    shown: dict[Layer, bool] = {
        pose_axes: axes,
        landmarks: True,
        irises_and_gaze: True,
        functools.partial(name_tag, names=names or {}): labels,
    }
    return [layer for layer in shown if shown[layer]]


def draw(
    image: np.ndarray | Picture,
    faces: Iterable[Face],
    *,
    fps: float | None = None,
    axes: bool = True,
    labels: bool = True,
    names: Mapping[int, str] | None = None,
) -> np.ndarray:
    """A new BGR picture: `image` with `faces` drawn on it.

    `axes` shows each head's pose; `labels` shows ids, the legend and `fps` if given.
    An id that is in `names` is shown by its name.
    """
    if not isinstance(faces, Iterable):
        raise InputError(f"faces must be a list of Face, not {type(faces).__name__}")
    picture = bgr_copy(image.image if isinstance(image, Picture) else image)
    size = picture.shape[1], picture.shape[0]
    layers = standard_layers(axes, labels, names)
    Overlay(Canvas(size), faces, layers, fps=fps, with_legend=labels).paint(picture)
    return picture


def bgr_copy(image: np.ndarray) -> np.ndarray:
    coloured = as_bgr(checked_image(image))
    return image.copy() if coloured is image else coloured


class Overlay:
    """The marks of `layers` for each face, to be painted whole or in parts.

    `boldness` scales points and lines. The legend shows `fps` if that is given.
    """

    def __init__(
        self,
        canvas: Canvas,
        faces: Iterable[Face],
        layers: Sequence[Layer],
        *,
        with_legend: bool = True,
        fps: float | None = None,
        boldness: float = 1.0,
    ) -> None:
        self._canvas = canvas
        self.marks: list[Mark] = []
        for face in faces:
            placed = PlacedFace(face, canvas, boldness)
            if math.isfinite(placed.extent):
                for layer in layers:
                    self.marks.extend(layer(canvas, placed))
        if with_legend:
            self.marks.extend(legend(canvas, fps))

    def paint(self, image: np.ndarray, left: int = 0, top: int = 0) -> None:
        """Draw in place on `image`: contiguous BGR, the picture's part that starts at left, top."""
        for mark in self.marks:
            mark.paint(image, left, top)

    def rectangles(self) -> list[Rectangle]:
        """Disjoint rectangles that hold all of the drawing. Sides are even, or the picture's."""
        width, height = self._canvas.size
        found: list[Rectangle] = []
        for left, top, right, bottom in (mark.rectangle() for mark in self.marks):
            left, top = max(left, 0) & ~1, max(top, 0) & ~1
            right, bottom = min((right + 1) & ~1, width), min((bottom + 1) & ~1, height)
            if left < right and top < bottom:
                _merge(found, (left, top, right, bottom))
        return found


def _merge(disjoint: list[Rectangle], new: Rectangle) -> None:
    """Add `new` to `disjoint`, joined with every rectangle that it comes to overlap."""
    for old in disjoint:
        if old[0] < new[2] and new[0] < old[2] and old[1] < new[3] and new[1] < old[3]:
            disjoint.remove(old)
            left, top, right, bottom = zip(old, new, strict=True)
            return _merge(disjoint, (min(left), min(top), max(right), max(bottom)))
    return disjoint.append(new)
