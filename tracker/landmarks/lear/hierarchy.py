"""The hierarchy of point groups (Jaiswal et al., section 5.4 and figure 2)."""

import numpy as np

from tracker import markup
from tracker.kernel import inner

_NOSE = (markup.NOSE_TIP, markup.RIGHT_NOSTRIL, markup.LEFT_NOSTRIL)
STABLE = (*_NOSE, *markup.RIGHT_EYE_CORNERS, *markup.LEFT_EYE_CORNERS)
# The composite points follow the 68: each is the mean of some stable ones.
WITH_COMPOSITE = markup.POINTS + 3
COMPOSITE = _RIGHT_EYE_MEAN, _LEFT_EYE_MEAN, _NOSE_MEAN = tuple(
    range(markup.POINTS, WITH_COMPOSITE)
)
LARGEST = 13

_MOUTH = (*markup.OUTER_LIPS[::3], markup.UPPER_LIP[1], markup.LOWER_LIP[1])
_OUTLINE = markup.JAW[::4]
# The lips between the points of _MOUTH, which the markup has no names for.
_RIGHT_LIPS, _LEFT_LIPS = (49, 50, 58, 59, 60, 61, 67), (52, 53, 55, 56, 63, 64, 65)


def _except(points: tuple[int, ...], found: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(point for point in points if point not in found)


# Each group's own points, and the points found earlier that its shape model includes.
GROUPS = (
    (STABLE, ()),
    (markup.RIGHT_BROW, COMPOSITE),
    (markup.LEFT_BROW, COMPOSITE),
    (_except(markup.RIGHT_EYE, STABLE), (*markup.RIGHT_EYE_CORNERS, _LEFT_EYE_MEAN, _NOSE_MEAN)),
    (_except(markup.LEFT_EYE, STABLE), (*markup.LEFT_EYE_CORNERS, _RIGHT_EYE_MEAN, _NOSE_MEAN)),
    (_except(markup.NOSE_BRIDGE + markup.NOSE_BASE, STABLE), COMPOSITE),
    (_MOUTH, COMPOSITE),
    (_RIGHT_LIPS, _MOUTH),
    (_LEFT_LIPS, _MOUTH),
    (_OUTLINE, COMPOSITE),
    (_except(markup.JAW[: markup.CHIN], _OUTLINE), _OUTLINE),
    (_except(markup.JAW[markup.CHIN :], _OUTLINE), _OUTLINE),
)

# The same as arrays, for kernels. A group's own points come first.
OWN = np.array([len(own) for own, _ in GROUPS])
SIZES = np.array([len(own) + len(parents) for own, parents in GROUPS])
MEMBERS = np.array([(*own, *parents, *[0] * LARGEST)[:LARGEST] for own, parents in GROUPS])


@inner
def add_composites(points: np.ndarray) -> None:
    """Fill the composite rows of `points` (71, 2 or more) from the stable ones."""
    tip, right_nostril, left_nostril, right_outer, right_inner, left_inner, left_outer = STABLE
    for axis in range(2):
        place = points[:, axis]
        place[_RIGHT_EYE_MEAN] = (place[right_outer] + place[right_inner]) / 2
        place[_LEFT_EYE_MEAN] = (place[left_inner] + place[left_outer]) / 2
        place[_NOSE_MEAN] = (place[tip] + place[right_nostril] + place[left_nostril]) / 3
