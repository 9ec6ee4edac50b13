"""The basic layers: points coloured by confidence, the head's axes, a name tag; and the legend."""

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence

import cv2
import numpy as np

from tracker import markup
from tracker.drawing.canvas import Canvas, PlacedFace
from tracker.drawing.marks import DARK, LIGHT, PAPER, Label, Mark, Strokes, text_sprite
from tracker.face import Face, Pose
from tracker.text import printable

# Viridis gets steadily lighter, so it reads the same with every kind of colour blindness.
# Its darkest third is left out: it is lost on a dark picture.
_VIRIDIS = cv2.applyColorMap(np.arange(85, 256, dtype=np.uint8)[None], cv2.COLORMAP_VIRIDIS)
SCALE = _VIRIDIS[0].astype(np.float32)
# A point's rim is light while its own colour is dark.
RIMS = np.concatenate([LIGHT, DARK, DARK]) * np.float32(0.8)
# Okabe and Ito's vermilion, bluish green and sky blue, for x, y and z.
AXIS_COLOURS = np.array([(0, 94, 213), (115, 158, 0), (233, 180, 86)], np.float32)

LONGEST_NAME = 40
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


def landmarks(canvas: Canvas, placed: PlacedFace) -> Iterator[Mark]:
    points, dot = placed.points, placed.dot
    confidence = placed.face.confidence.astype(np.float32)
    yield Strokes(points, confidence, _CONTOURS, SCALE, 0.3 * dot, 0.85)
    yield Strokes(points, confidence, _DOTS, RIMS, 1.3 * dot, 0.55)
    yield Strokes(points, confidence, _DOTS, SCALE, dot)
    yield Strokes(points, confidence, _DOTS[placed.face.visibility < 0.5], LIGHT, 0.5 * dot)


def pose_axes(canvas: Canvas, placed: PlacedFace) -> Iterator[Mark]:
    ends = canvas.placed(_axis_ends(placed.face, 0.36 * placed.extent))
    yield Strokes(ends, _AXIS_LEVELS, _AXIS_LINKS, DARK, 0.85 * placed.dot, 0.55)
    yield Strokes(ends, _AXIS_LEVELS, _AXIS_LINKS, AXIS_COLOURS, 0.55 * placed.dot)


def name_tag(canvas: Canvas, placed: PlacedFace, names: Mapping[int, str]) -> Iterator[Mark]:
    name = printable(names.get(placed.face.id, ""))
    return tag(canvas, placed, name[:LONGEST_NAME] or f"#{placed.face.id}")


def tag(canvas: Canvas, placed: PlacedFace, text: str) -> Iterator[Mark]:
    """`text` above the face, kept inside the picture."""
    (width, height), line = canvas.size, canvas.line_height
    left, top, right, bottom = placed.box
    if right <= 0 or bottom <= 0 or left >= width or top >= height:
        return
    sprite = text_sprite(text, line)
    x = min(round((left + right - sprite.shape[1]) / 2), width - sprite.shape[1])
    y = round(top - 0.14 * placed.extent) - line
    yield Label(sprite, max(x, 0), max(y, 0))


def legend(canvas: Canvas, fps: float | None) -> Iterator[Mark]:
    """The colours' meaning, where there is room for it, and the frame rate."""
    (width, height), line = canvas.size, canvas.line_height
    sprite, margin = _legend_sprite(line), line // 2
    if sprite.shape[1] + 2 * margin <= width and 8 * line <= height:
        yield Label(sprite, margin, height - line - margin)
    if fps is not None:
        yield Label(text_sprite(f"{fps:.0f} fps", line), margin, margin)


def _axis_ends(face: Face, length: float) -> np.ndarray:
    """(6, 2): the nose tip three times, then the ends of the head's left, up and forward axes."""
    x, y = face.points[NOSE_TIP].tolist()
    axes = zip(face.pose.rotation.T.tolist(), (length, -length, -length), strict=True)
    steps = [(0.0, 0.0)] * 3 + [projected(face.pose, axis, reach) for axis, reach in axes]
    return np.array([(x + dx, y + dy) for dx, dy in steps])


def projected(pose: Pose, direction: Sequence[float], length: float) -> tuple[float, float]:
    """The pixels that a line from the head covers, if it is `length` long when seen side on."""
    (right, down, away), (dx, dy, dz) = pose.translation.tolist(), direction
    ray_x, ray_y = (right / away, down / away) if away > 0 else (0, 0)
    # In perspective, a step away from the camera is also a step towards the picture's middle.
    return length * (dx - ray_x * dz), length * (dy - ray_y * dz)


@functools.lru_cache(maxsize=8)
def _legend_sprite(height: int) -> np.ndarray:
    bar = np.full((height, 3 * height, 3), PAPER, np.uint8)
    inset = round(height / 3)
    bar[inset:-inset] = cv2.resize(_VIRIDIS, (bar.shape[1], 1), interpolation=cv2.INTER_AREA)
    hidden = np.full((height, height // 2, 3), PAPER, np.uint8)
    centre, level = np.array([[height / 4, height / 2]], np.float32), np.array([0.4], np.float32)
    for palette, radius in ((SCALE, height / 5), (LIGHT, height / 10)):
        Strokes(centre, level, _DOTS[:1], palette, radius).paint(hidden, 0, 0)
    words = [text_sprite(text, height) for text in ("confidence  0", "1  ", "hidden")]
    return np.hstack([words[0], bar, words[1], hidden, words[2]])
