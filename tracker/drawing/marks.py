"""The two things that overlays are made of: anti-aliased strokes, and ready-made labels."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from tracker.kernel import kernel
from tracker.picture import Rectangle

INK = (255, 255, 255)
PAPER = (28, 24, 22)
DARK, LIGHT = np.array([[PAPER], [INK]], np.float32)  # as palettes
LABEL_OPACITY = 0.82


class Strokes(NamedTuple):
    """Round-ended lines between pairs of points. A point linked to itself is a dot."""

    points: np.ndarray
    """float32 (n, 2)."""
    levels: np.ndarray
    """float32 (n,): each point's place in the palette, from 0 to 1."""
    links: np.ndarray
    """intp (m, 2)."""
    palette: np.ndarray
    """float32 (k, 3), BGR."""
    radius: float
    opacity: float = 1.0

    def rectangle(self) -> Rectangle:
        points = self.points[np.isfinite(self.points).all(axis=1)]
        if not len(points):
            return 0, 0, 0, 0
        reach = self.radius + 2
        (left, top), (right, bottom) = points.min(axis=0) - reach, points.max(axis=0) + reach
        return int(left), int(top), int(right), int(bottom)

    def paint(self, image: np.ndarray, left: int, top: int) -> None:
        _stroke(image, left, top, *self)


class Label(NamedTuple):
    """A small BGR picture, laid almost opaquely with its top left corner at x, y."""

    sprite: np.ndarray
    x: int
    y: int

    def rectangle(self) -> Rectangle:
        return self.x, self.y, self.x + self.sprite.shape[1], self.y + self.sprite.shape[0]

    def paint(self, image: np.ndarray, left: int, top: int) -> None:
        x, y = self.x - left, self.y - top
        sprite = self.sprite[max(-y, 0) :, max(-x, 0) :]
        x, y = max(x, 0), max(y, 0)
        under = image[y : y + sprite.shape[0], x : x + sprite.shape[1]]
        if under.size:
            sprite = sprite[: under.shape[0], : under.shape[1]]
            cv2.addWeighted(sprite, LABEL_OPACITY, under, 1 - LABEL_OPACITY, 0, dst=under)


Mark = Strokes | Label


@functools.lru_cache(maxsize=256)
def text_sprite(text: str, height: int, paper: tuple[int, int, int] = PAPER) -> np.ndarray:
    """One line of text on a dark strip. It is cached: lettering costs more than tracking."""
    font, scale, margin = cv2.FONT_HERSHEY_SIMPLEX, height / 48, height // 3
    thickness = max(1, round(height / 30))
    (width, _), _ = cv2.getTextSize(text, font, scale, thickness)
    sprite = np.full((height, width + 2 * margin, 3), paper, np.uint8)
    cv2.putText(
        sprite, text, (margin, round(0.7 * height)), font, scale, INK, thickness, cv2.LINE_AA
    )
    return sprite


def text_column(texts: Sequence[str], line: int) -> np.ndarray:
    sprites = [text_sprite(text, line) for text in texts]
    column = np.full((len(texts) * line, max(s.shape[1] for s in sprites), 3), PAPER, np.uint8)
    for row, sprite in enumerate(sprites):
        column[row * line : (row + 1) * line, : sprite.shape[1]] = sprite
    return column


@kernel
def _stroke(
    image: np.ndarray,
    left: int,
    top: int,
    points: np.ndarray,
    levels: np.ndarray,
    links: np.ndarray,
    palette: np.ndarray,
    radius: float,
    opacity: float,
) -> None:
    """Blend `Strokes` into `image` (height, width, 3), whose first pixel is at left, top."""
    height, width = image.shape[0], image.shape[1]
    reach = radius + 0.5  # coverage fades over one pixel
    for link in range(len(links)):
        a, b = links[link, 0], links[link, 1]
        x, y = points[a, 0] - left, points[a, 1] - top
        dx, dy = points[b, 0] - left - x, points[b, 1] - top - y
        squared = dx * dx + dy * dy
        if not squared + abs(x) + abs(y) < 1e12:  # not finite, or nowhere near
            continue
        level = (levels[a] + levels[b]) / 2
        shade = int(min(level, 1.0) * (len(palette) - 1) + 0.5) if level > 0 else 0
        blue, green, red = palette[shade, 0], palette[shade, 1], palette[shade, 2]
        inverse = 1 / (squared + 1e-9)
        # In each row, only the pixels within `half` of where the line crosses it can be touched.
        slope = dx / dy if abs(dy) > 1 else 0.0
        half = reach * math.sqrt(1 + slope * slope) if abs(dy) > 1 else reach + abs(dx)
        low, high = max(x + min(dx, 0.0) - reach, -1.0), min(x + max(dx, 0.0) + reach, width - 1.0)
        first, last = y + min(dy, 0.0) - reach, y + max(dy, 0.0) + reach
        for row in range(int(max(first + 1, 0.0)), int(min(last + 1, height + 0.0))):
            v = row - y
            middle = x + v * slope
            for column in range(
                int(max(middle - half, low) + 1), int(min(middle + half, high) + 1)
            ):
                u = column - x
                along = min(max((u * dx + v * dy) * inverse, 0.0), 1.0)
                across, down = u - along * dx, v - along * dy
                cover = reach - math.sqrt(across * across + down * down)
                if cover > 0:
                    alpha = min(cover, 1.0) * opacity
                    keep = 1 - alpha
                    image[row, column, 0] = int(keep * image[row, column, 0] + alpha * blue + 0.5)
                    image[row, column, 1] = int(keep * image[row, column, 1] + alpha * green + 0.5)
                    image[row, column, 2] = int(keep * image[row, column, 2] + alpha * red + 0.5)
