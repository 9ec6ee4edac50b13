"""A layer for the eyes: a ring on each iris, and a ray to where it looks."""

import math
from collections.abc import Iterator

import numpy as np

from tracker.drawing.canvas import Canvas, PlacedFace
from tracker.drawing.layers import projected
from tracker.drawing.marks import DARK, Mark, Strokes

# Okabe and Ito's reddish purple, lightened: no other mark has this hue.
GAZE_COLOUR = np.array([(235, 160, 255)], np.float32)
# In shares of the face's extent.
IRIS_RADIUS, RAY_LENGTH = 0.04, 0.6

_SIDES = 12
_RING = np.exp(2j * np.pi * np.arange(_SIDES) / _SIDES).view(float).reshape(-1, 2)
# One eye's points are its ring, then the ray's two ends.
_LINKS = np.array([*((i, (i + 1) % _SIDES) for i in range(_SIDES)), (_SIDES, _SIDES + 1)])
_LINKS = np.concatenate([_LINKS, _LINKS + _SIDES + 2])
_LEVELS = np.zeros(2 * (_SIDES + 2), np.float32)


def irises_and_gaze(canvas: Canvas, placed: PlacedFace) -> Iterator[Mark]:
    """They fade with the gaze's confidence. An iris that is NaN is not drawn."""
    face, extent = placed.face, placed.extent
    if math.isnan(face.gaze.yaw) or math.isnan(face.gaze.confidence):
        return
    ray = projected(face.pose, face.gaze.direction.tolist(), RAY_LENGTH * extent)
    figure = np.concatenate([IRIS_RADIUS * extent * _RING, [(0, 0), ray]])
    points = canvas.placed((face.irises[:, None] + figure).reshape(-1, 2))
    opacity, width = 0.5 + 0.5 * face.gaze.confidence, max(0.4 * placed.dot, 0.6)
    yield Strokes(points, _LEVELS, _LINKS, DARK, 1.6 * width, 0.5 * opacity)
    yield Strokes(points, _LEVELS, _LINKS, GAZE_COLOUR, width, opacity)
