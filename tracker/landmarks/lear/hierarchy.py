"""The hierarchy of point groups (Jaiswal et al., section 5.4 and figure 2)."""

import numpy as np

from tracker import markup
from tracker.kernel import inner

STABLE = (30, 31, 35, 36, 39, 42, 45)
# Points 68, 69 and 70 are the composite ones: both eyes and the nose.
COMPOSITE = (68, 69, 70)
WITH_COMPOSITE = markup.POINTS + len(COMPOSITE)
LARGEST = 13

_MOUTH = (48, 51, 54, 57, 62, 66)
_OUTLINE = (0, 4, 8, 12, 16)
# Each group's own points, and the points found earlier that its shape model includes.
GROUPS = (
    (STABLE, ()),
    (markup.RIGHT_BROW, COMPOSITE),
    (markup.LEFT_BROW, COMPOSITE),
    ((37, 38, 40, 41), (36, 39, 69, 70)),
    ((43, 44, 46, 47), (42, 45, 68, 70)),
    ((27, 28, 29, 32, 33, 34), COMPOSITE),
    (_MOUTH, COMPOSITE),
    ((49, 50, 58, 59, 60, 61, 67), _MOUTH),
    ((52, 53, 55, 56, 63, 64, 65), _MOUTH),
    (_OUTLINE, COMPOSITE),
    ((1, 2, 3, 5, 6, 7), _OUTLINE),
    ((9, 10, 11, 13, 14, 15), _OUTLINE),
)

# The same as arrays, for kernels. A group's own points come first.
OWN = np.array([len(own) for own, _ in GROUPS])
SIZES = np.array([len(own) + len(parents) for own, parents in GROUPS])
MEMBERS = np.array([(*own, *parents, *[0] * LARGEST)[:LARGEST] for own, parents in GROUPS])


@inner
def add_composites(points: np.ndarray) -> None:
    """Fill rows 68 to 70 of `points` (71, 2 or more) from the stable points."""
    for axis in range(2):
        points[68, axis] = (points[36, axis] + points[39, axis]) / 2
        points[69, axis] = (points[42, axis] + points[45, axis]) / 2
        points[70, axis] = (points[30, axis] + points[31, axis] + points[35, axis]) / 3
