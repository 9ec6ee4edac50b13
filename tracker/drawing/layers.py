"""The overlay: contours and points coloured by confidence, pose axes, labels and a legend."""

import functools
import itertools
import math
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from tracker import markup
from tracker.drawing.marks import DARK, LIGHT, PAPER, Label, Mark, Rectangle, Strokes, text_sprite
from tracker.errors import InputError
from tracker.face import Face
from tracker.picture import as_bgr, checked_image

# Viridis gets steadily lighter, so it reads the same with every kind of colour blindness.
_VIRIDIS = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[None], cv2.COLORMAP_VIRIDIS)
SCALE = _VIRIDIS[0].astype(np.float32)
# Okabe and Ito's vermilion, bluish green and sky blue, for x, y and z.
AXIS_COLOURS = np.array([(0, 94, 213), (115, 158, 0), (233, 180, 86)], np.float32)

NOSE_TIP = 30
_AXIS_LINKS = np.array([(0, 3), (1, 4), (2, 5)])
_AXIS_LEVELS = np.array([0, 0.5, 1] * 2, np.float32)
_DOTS = np.array([(point, point) for point in range(markup.POINTS)])
_CONTOURS = np.array(
    [
        link
        for contour in (*markup.OPEN_CONTOURS, *((*c, c[0]) for c in markup.CLOSED_CONTOURS))
        for link in itertools.pairwise(contour)
    ]
)


def draw(
    image: np.ndarray,
    faces: Iterable[Face],
    *,
    fps: float | None = None,
    axes: bool = True,
    labels: bool = True,
) -> np.ndarray:
    """A new BGR picture: `image` with `faces` drawn on it.

    `axes` shows each head's pose; `labels` shows ids, modes, the legend and `fps` if given.
    """
    if not isinstance(faces, Iterable):
        raise InputError(f"faces must be a list of Face, not {type(faces).__name__}")
    picture = bgr_copy(image)
    size = picture.shape[1], picture.shape[0]
    Overlay(size, faces, fps=fps, axes=axes, labels=labels).paint(picture)
    return picture


def bgr_copy(image: np.ndarray) -> np.ndarray:
    coloured = as_bgr(checked_image(image))
    return image.copy() if coloured is image else coloured


class Overlay:
    """What `draw` puts on a picture of `size` (width, height), to be painted whole or in parts.

    With `mirrored`, it suits the picture flipped left to right; text still reads forwards.
    `boldness` scales points and lines.
    """

    def __init__(
        self,
        size: tuple[int, int],
        faces: Iterable[Face],
        *,
        fps: float | None = None,
        axes: bool = True,
        labels: bool = True,
        mirrored: bool = False,
        boldness: float = 1.0,
    ) -> None:
        self.size = size
        self.mirrored, self.boldness = mirrored, boldness
        self.line_height = max(18, round(math.sqrt(size[0] * size[1]) / 40))
        self.marks: list[Mark] = []
        for face in faces:
            self.marks.extend(self._face(face, axes, labels))
        if labels:
            self._add_legend(fps)

    def paint(self, image: np.ndarray, left: int = 0, top: int = 0) -> None:
        """Draw in place on `image`: contiguous BGR, the picture's part that starts at left, top."""
        for mark in self.marks:
            mark.paint(image, left, top)

    def rectangles(self) -> list[Rectangle]:
        """Disjoint rectangles that hold all of the drawing. Sides are even, or the picture's."""
        width, height = self.size
        found: list[Rectangle] = []
        for left, top, right, bottom in (mark.rectangle() for mark in self.marks):
            left, top = max(left, 0) & ~1, max(top, 0) & ~1
            right, bottom = min((right + 1) & ~1, width), min((bottom + 1) & ~1, height)
            if left < right and top < bottom:
                _merge(found, (left, top, right, bottom))
        return found

    def placed(self, points: np.ndarray) -> np.ndarray:
        """A float32 copy of points (n, 2), mirrored if the overlay is."""
        points = points.astype(np.float32, order="C")
        if self.mirrored:
            points[:, 0] = self.size[0] - 1 - points[:, 0]
        return points

    def _face(self, face: Face, axes: bool, labels: bool) -> Iterator[Mark]:
        points, confidence = self.placed(face.points), face.confidence.astype(np.float32)
        xs, ys = points.T.tolist()
        left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
        extent = max(right - left, bottom - top)
        if not math.isfinite(extent):
            return
        dot = max(0.7, self.boldness * (0.3 + extent / 120))
        if axes:
            ends = self.placed(_axis_ends(face, 0.36 * extent))
            yield Strokes(ends, _AXIS_LEVELS, _AXIS_LINKS, DARK, 0.85 * dot, 0.55)
            yield Strokes(ends, _AXIS_LEVELS, _AXIS_LINKS, AXIS_COLOURS, 0.55 * dot)
        yield Strokes(points, confidence, _CONTOURS, SCALE, 0.3 * dot, 0.85)
        yield Strokes(points, confidence, _DOTS, DARK, 1.3 * dot, 0.55)
        yield Strokes(points, confidence, _DOTS, SCALE, dot)
        yield Strokes(points, confidence, _DOTS[face.visibility < 0.5], LIGHT, 0.5 * dot)
        if labels and right > 0 and bottom > 0 and left < self.size[0] and top < self.size[1]:
            yield self._name(face, (left + right) / 2, top - 0.14 * extent, extent)

    def _name(self, face: Face, middle: float, bottom: float, extent: float) -> Label:
        """The id and modes, as fully as suits the face's size, kept inside the picture."""
        text = f"#{face.id}"
        if face.mode is not None and extent > 3 * self.line_height:
            roomy = extent > 6 * self.line_height
            form = "  pose {}  eyes {} {}  mouth {}" if roomy else "  p{} e{}{} m{}"
            text += form.format(*face.mode)
        sprite = text_sprite(text, self.line_height)
        x = min(round(middle - sprite.shape[1] / 2), self.size[0] - sprite.shape[1])
        return Label(sprite, max(x, 0), max(round(bottom) - self.line_height, 0))

    def _add_legend(self, fps: float | None) -> None:
        (width, height), line = self.size, self.line_height
        legend, margin = _legend(line), line // 2
        if legend.shape[1] + 2 * margin <= width and 8 * line <= height:
            self.marks.append(Label(legend, margin, height - line - margin))
        if fps is not None:
            self.marks.append(Label(text_sprite(f"{fps:.0f} fps", line), margin, margin))


def _axis_ends(face: Face, length: float) -> np.ndarray:
    """(6, 2): the nose tip three times, then the ends of the head's left, up and forward axes."""
    x, y = face.points[NOSE_TIP].tolist()
    right, down, away = face.pose.translation.tolist()
    ray_x, ray_y = (right / away, down / away) if away > 0 else (0, 0)
    ends = [(x, y)] * 3
    axes = zip(face.pose.rotation.T.tolist(), (length, -length, -length), strict=True)
    for (dx, dy, dz), reach in axes:
        # In perspective, a step away from the camera is also a step towards the picture's middle.
        ends.append((x + reach * (dx - ray_x * dz), y + reach * (dy - ray_y * dz)))
    return np.array(ends)


@functools.lru_cache(maxsize=8)
def _legend(height: int) -> np.ndarray:
    bar = np.full((height, 3 * height, 3), PAPER, np.uint8)
    inset = round(height / 3)
    bar[inset:-inset] = cv2.resize(_VIRIDIS, (bar.shape[1], 1), interpolation=cv2.INTER_AREA)
    hidden = np.full((height, height // 2, 3), PAPER, np.uint8)
    centre, level = np.array([[height / 4, height / 2]], np.float32), np.array([0.4], np.float32)
    for palette, radius in ((SCALE, height / 5), (LIGHT, height / 10)):
        Strokes(centre, level, _DOTS[:1], palette, radius).paint(hidden, 0, 0)
    words = [text_sprite(text, height) for text in ("confidence  0", "1  ", "hidden")]
    return np.hstack([words[0], bar, words[1], hidden, words[2]])


def _merge(disjoint: list[Rectangle], new: Rectangle) -> None:
    """Add `new` to `disjoint`, joined with every rectangle that it comes to overlap."""
    for old in disjoint:
        if old[0] < new[2] and new[0] < old[2] and old[1] < new[3] and new[1] < old[3]:
            disjoint.remove(old)
            left, top, right, bottom = zip(old, new, strict=True)
            return _merge(disjoint, (min(left), min(top), max(right), max(bottom)))
    return disjoint.append(new)
