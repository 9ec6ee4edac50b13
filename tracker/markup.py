"""The iBUG 68-point scheme. Indices start at 0; left and right are the subject's own."""

import numpy as np

POINTS = 68

JAW = tuple(range(17))
RIGHT_BROW = tuple(range(17, 22))
LEFT_BROW = tuple(range(22, 27))
NOSE_BRIDGE = tuple(range(27, 31))
NOSE_BASE = tuple(range(31, 36))
RIGHT_EYE = tuple(range(36, 42))
LEFT_EYE = tuple(range(42, 48))
OUTER_LIPS = tuple(range(48, 60))
INNER_LIPS = tuple(range(60, 68))
INNER = tuple(range(17, 68))

RIGHT_EAR, CHIN, LEFT_EAR = 0, 8, 16
NOSE_ROOT, NOSE_TIP, RIGHT_NOSTRIL, LEFT_NOSTRIL = 27, 30, 31, 35
RIGHT_EYE_OUTER, RIGHT_EYE_INNER, LEFT_EYE_INNER, LEFT_EYE_OUTER = 36, 39, 42, 45
RIGHT_MOUTH_CORNER, MOUTH_TOP, LEFT_MOUTH_CORNER, MOUTH_BOTTOM = 48, 51, 54, 57
RIGHT_EYE_CORNERS = (RIGHT_EYE_OUTER, RIGHT_EYE_INNER)
LEFT_EYE_CORNERS = (LEFT_EYE_INNER, LEFT_EYE_OUTER)
# Points that face each other: of the inner lips, and of the right eye's lids, then the left's.
UPPER_LIP, LOWER_LIP = [61, 62, 63], [67, 66, 65]
UPPER_LIDS, LOWER_LIDS = [37, 38, 43, 44], [41, 40, 47, 46]

OPEN_CONTOURS = (JAW, RIGHT_BROW, LEFT_BROW, NOSE_BRIDGE, NOSE_BASE)
CLOSED_CONTOURS = (RIGHT_EYE, LEFT_EYE, OUTER_LIPS, INNER_LIPS)

# A point counts as right within this share of `tolerance_scale`.
TOLERANCE = 0.08
# A frontal face's eye distance is a little more than this share of its size.
LEAST_SCALE = 0.55

# Where each point goes when the picture is flipped left to right.
MIRROR = np.array(
    [
        *range(16, -1, -1),
        *range(26, 16, -1),
        *NOSE_BRIDGE,
        *range(35, 30, -1),
        *(45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40),
        *range(54, 47, -1),
        *range(59, 54, -1),
        *range(64, 59, -1),
        *(67, 66, 65),
    ]
)


def eye_distance(points: np.ndarray) -> np.ndarray:
    """The distance between the outer eye corners of shapes (..., 68, 2)."""
    return np.linalg.norm(points[..., LEFT_EYE_OUTER, :] - points[..., RIGHT_EYE_OUTER, :], axis=-1)


def tolerance_scale(points: np.ndarray) -> np.ndarray:
    """The eye distance of shapes (..., 68, 2), or a share of their size: a profile has none."""
    return np.maximum(eye_distance(points), LEAST_SCALE * np.ptp(points, axis=-2).max(axis=-1))


def lip_opening(points: np.ndarray) -> np.ndarray:
    """The mean gap between the inner lips of shapes (..., 68, 2), in eye distances."""
    return _opening(points, UPPER_LIP, LOWER_LIP)


def lid_opening(points: np.ndarray) -> np.ndarray:
    """The mean gap between the lids of both eyes of shapes (..., 68, 2), in eye distances."""
    return _opening(points, UPPER_LIDS, LOWER_LIDS)


def _opening(points: np.ndarray, upper: list[int], lower: list[int]) -> np.ndarray:
    gaps = points[..., upper, :] - points[..., lower, :]
    return np.linalg.norm(gaps, axis=-1).mean(axis=-1) / eye_distance(points)
