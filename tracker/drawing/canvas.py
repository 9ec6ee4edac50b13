"""What a layer is given: the picture's geometry, and one face placed on it."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from tracker.drawing.marks import Mark
from tracker.face import Face, bounds


class Canvas:
    """A picture of `size` (width, height). If `mirrored`, it is shown flipped left to right."""

    def __init__(self, size: tuple[int, int], mirrored: bool = False) -> None:
        self.size, self.mirrored = size, mirrored
        self.line_height = max(18, round(math.sqrt(size[0] * size[1]) / 40))

    def placed(self, points: np.ndarray) -> np.ndarray:
        """A float32 copy of a face's points (n, 2), where they are to be drawn."""
        points = points.astype(np.float32, order="C")
        if self.mirrored:
            points[:, 0] = self.size[0] - 1 - points[:, 0]
        return points


class PlacedFace:
    """A face on a canvas, with the measures that its layers share."""

    def __init__(self, face: Face, canvas: Canvas, boldness: float) -> None:
        self.face = face
        self.points = canvas.placed(face.points)
        self.box = bounds(self.points)
        self.extent = max(self.box.right - self.box.left, self.box.bottom - self.box.top)
        self.dot = max(0.7, boldness * (0.3 + self.extent / 120))
        """A point's radius, by which other marks are sized too."""


Layer = Callable[[Canvas, PlacedFace], Iterator[Mark]]
"""Gives the marks that show one thing about one face."""
