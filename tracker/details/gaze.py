"""From where the irises lie in their sockets to where the eyes look. Lengths are in mm.

Across the line of sight, an iris leaves its place of rest in proportion to the sine of the angle
through which the eye has turned in the head.
"""

import math
from typing import Any

import numpy as np

from tracker.details.crops import SIDES, place_on_eye, ramp
from tracker.details.reading import BLINK, CLEAR, IRISES, OFFSETS, SEEN
from tracker.kernel import subkernel

# These were fitted on training faces that look at the camera from heads turned every way, given
# that a pupil lies 10.5 mm from the eye's pivot and that the net shows 0.92 of its teacher's moves.
# The right iris of an eye that looks straight ahead, from the middle of its corners, in head axes:
REST = (-1.3, -2.0, -4.5)
# How far it moves across and down, for a sine of 1. The lids follow it down, and hide much.
REACH = (9.7, 5.4)
# An eye that is more shut than this, or less likely seen, has no iris to report.
MAX_BLINK, MIN_SEEN = 0.85, 0.5
# An `eyeLook` shape is 1 at this many radians from straight ahead.
FULL_LOOK = math.radians(35)


@subkernel
def irises_and_gaze(
    reading: np.ndarray,
    points: np.ndarray,
    pixel_aspect: float,
    rotation: np.ndarray,
    points_3d: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, float, np.ndarray]:
    """The irises (2, 2), the gaze's direction (3,) and its confidence. NaN is what is not seen.

    Last comes the direction for `looks`. Lids follow a look down until they hide the irises, so
    when both eyes are that low, it is read from where the net guesses them to be.
    """
    irises, eye = np.full((2, 2), np.nan, np.float32), np.empty(3)
    direction, guessed = np.zeros(3), np.zeros(3)
    confidence, millimetres = 0.0, _millimetres(points, pixel_aspect, points_3d)
    for side in range(2):
        if reading[SEEN, side] < MIN_SEEN:
            continue
        placement = place_on_eye(points, side, pixel_aspect)
        scale = math.hypot(placement[0, 0] * pixel_aspect, placement[1, 0])
        x = reading[OFFSETS + side, 0] * scale * pixel_aspect * millimetres
        y = reading[OFFSETS + side, 1] * scale * millimetres
        _eye_direction(x, y, side, rotation, points_3d, eye)
        for axis in range(3):
            guessed[axis] += eye[axis]
        if reading[BLINK, side] > MAX_BLINK:
            continue
        outer, inner = SIDES[side, 36], SIDES[side, 39]
        for axis in range(2):
            corners = (points[outer, axis] + points[inner, axis]) / 2
            irises[side, axis] = corners + scale * reading[IRISES + side, axis]
        clear = reading[CLEAR, side]
        confidence += clear / 2
        for axis in range(3):
            direction[axis] += (clear + 1e-3) * eye[axis]
    _normalise(direction)
    _normalise(guessed)
    return irises, direction, confidence, guessed if math.isnan(direction[0]) else direction


@subkernel
def _millimetres(points: np.ndarray, pixel_aspect: float, points_3d: np.ndarray) -> float:
    """The size of a square pixel at the eyes: their depth, over the focal length."""
    depth = (points_3d[36, 2] + points_3d[39, 2] + points_3d[42, 2] + points_3d[45, 2]) / 4
    slopes = 0.0
    for axis in range(2):
        slopes += (
            points_3d[8, axis] / points_3d[8, 2] - points_3d[27, axis] / points_3d[27, 2]
        ) ** 2
    pixels = math.hypot((points[8, 0] - points[27, 0]) * pixel_aspect, points[8, 1] - points[27, 1])
    return depth * math.sqrt(slopes) / pixels


@subkernel
def _eye_direction(
    x: float, y: float, side: int, rotation: np.ndarray, points_3d: np.ndarray, eye: np.ndarray
) -> None:
    """Fill `eye` with one eye's unit direction, from its iris's offset in the picture, in mm."""
    ray = np.empty(3)
    for axis in range(3):
        ray[axis] = points_3d[SIDES[side, 36], axis] + points_3d[SIDES[side, 39], axis]
    _normalise(ray)
    rest = (REST[0] * (1 - 2 * side), REST[1], REST[2])
    for axis, offset in enumerate((x, y, 0.0)):
        eye[axis] = offset - _dot(rotation[axis], rest)
    _set_along(eye, ray, 0.0)
    down = _dot(eye, rotation[:, 1]) * (1 / REACH[1] - 1 / REACH[0])
    for axis in range(3):
        eye[axis] = eye[axis] / REACH[0] + down * rotation[axis, 1] - rotation[axis, 2]
    _set_along(eye, ray, 0.0)
    _set_along(eye, ray, -math.sqrt(max(1 - _dot(eye, eye), 0.05)))


@subkernel
def _dot(first: Any, second: Any) -> float:
    """NumPy's would load BLAS."""
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


@subkernel
def _normalise(vector: np.ndarray) -> None:
    """Scale to length 1, in place. Zero becomes NaN."""
    length = math.sqrt(_dot(vector, vector))
    for axis in range(3):
        vector[axis] /= length


@subkernel
def _set_along(vector: np.ndarray, unit: np.ndarray, length: float) -> None:
    """Make the part of `vector` that lies along `unit` this long."""
    change = length - _dot(vector, unit)
    for axis in range(3):
        vector[axis] += change * unit[axis]


@subkernel
def looks(direction: np.ndarray, rotation: np.ndarray) -> tuple[float, ...]:
    """The values of `shapes.LOOKS`, for the right and the left eye in turn; 0 for NaN."""
    left = down = 0.0
    if not math.isnan(direction[0]):
        left, down = _dot(rotation[:, 0], direction), _dot(rotation[:, 1], direction)
    full = math.sin(FULL_LOOK)
    upward, downward = ramp(-down, 0.0, full), ramp(down, 0.0, full)
    leftward, rightward = ramp(left, 0.0, full), ramp(-left, 0.0, full)
    return upward, upward, downward, downward, leftward, rightward, rightward, leftward
