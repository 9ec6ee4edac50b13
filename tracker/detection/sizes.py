"""The smallest face to seek. By default it follows the picture's shorter side."""

from numbers import Real

import numpy as np

from tracker.errors import InputError

LEAST_MIN_FACE = 12
# Shorter sides, and the smallest face at each. Past the last, the face grows in proportion.
PHOTO = ((160, 360, 1080), (16, 24, 24))
VIDEO = ((240, 480, 1080), (16, 24, 40))


def default_min_face(
    table: tuple[tuple[int, ...], tuple[int, ...]], size: tuple[int, int]
) -> float:
    sides, faces = table
    return float(np.interp(min(size), sides, faces)) * max(1, min(size) / sides[-1])


def checked_min_face(min_face: float | None) -> float | None:
    if min_face is None or (isinstance(min_face, Real) and LEAST_MIN_FACE <= min_face < 1e6):
        return min_face
    raise InputError(f"min_face must be {LEAST_MIN_FACE} pixels or more, not {min_face!r}")
