"""Specialised model selection (Jaiswal et al., section 4.3).

Modes are four ints: pose, left eye, right eye, mouth. A point's *variant* is the one of its
2 x poses models that those modes select.
"""

import math
from typing import Any

import numpy as np

from tracker import markup
from tracker.kernel import inner, kernel

PARTS = 3
MOUTH = 3
# Which of the four modes holds each point's expression; 0 for a point that has none.
PART_OF_POINT = np.zeros(markup.POINTS, np.int64)
PART_OF_POINT[list(markup.LEFT_EYE)] = 1
PART_OF_POINT[list(markup.RIGHT_EYE)] = 2
PART_OF_POINT[[*markup.OUTER_LIPS, *markup.INNER_LIPS]] = MOUTH
_FACING_LIPS = np.column_stack([markup.UPPER_LIP, markup.LOWER_LIP])

# A tracked face keeps a mode until another one's SVM margin is ahead by this much.
HYSTERESIS = 0.6


def variants_of(modes: Any, parts: Any = PART_OF_POINT) -> Any:
    """Each point's variant (n, 68) under modes (n, 4). For tensors, give `parts` as one too."""
    return 2 * modes[:, :1] + modes[:, parts] * (parts > 0)


@inner
def variant_of(modes: np.ndarray, point: int) -> int:
    part = PART_OF_POINT[point]
    return 2 * modes[0] + (modes[part] if part else 0)


@inner
def choose_modes(svms: np.ndarray, descriptor: np.ndarray, modes: np.ndarray) -> None:
    """Update `modes` (4,), which hold the previous frame's, or -1 for a new face.

    `svms` (poses, 4, features + 1) holds for each pose its one-against-rest SVM, then the SVMs
    of its three expressions.
    """
    chosen, best = 0, -np.inf
    for pose in range(len(svms)):
        margin = svm_margin(svms[pose, 0], descriptor) + (HYSTERESIS if pose == modes[0] else 0.0)
        if margin > best:
            chosen, best = pose, margin
    modes[0] = chosen
    for part in range(1, 1 + PARTS):
        modes[part] = svm_margin(svms[chosen, part], descriptor) + _leaning(modes[part]) > 0


@inner
def choose_mouth_by_shape(
    priors: np.ndarray, points: np.ndarray, previous: int, modes: np.ndarray
) -> None:
    """Set the mouth of `modes` to the one whose prior has the lip gap nearer that of `points`.

    `points` (68, 2 or more) are an earlier fit's, in crop units. Before a face's first fit they all
    coincide, and `modes` stay as they are. `previous` is the last frame's mouth mode, or -1.
    """
    gap = _lip_gap(points)
    if gap > 0:
        shut, wide = _lip_gap(priors[2 * modes[0]]), _lip_gap(priors[2 * modes[0] + 1])
        # As with an SVM, the two modes lie at margins of -1 and 1.
        modes[MOUTH] = gap + _leaning(previous) * (wide - shut) / 2 > (shut + wide) / 2


@inner
def _leaning(previous: int) -> float:
    """What is added to an expression's margin in favour of its `previous` mode."""
    return 0.0 if previous < 0 else HYSTERESIS * (previous - 0.5)


@inner
def _lip_gap(points: np.ndarray) -> float:
    total = 0.0
    for pair in range(len(_FACING_LIPS)):
        upper, lower = points[_FACING_LIPS[pair, 0]], points[_FACING_LIPS[pair, 1]]
        total += math.hypot(upper[0] - lower[0], upper[1] - lower[1])
    return total / len(_FACING_LIPS)


@kernel
def chosen_modes(svms: np.ndarray, descriptors: np.ndarray) -> np.ndarray:
    """The modes (n, 4) of new faces."""
    modes = np.full((len(descriptors), 1 + PARTS), -1)
    for face in range(len(descriptors)):
        choose_modes(svms, descriptors[face], modes[face])
    return modes


@inner
def svm_margin(svm: np.ndarray, descriptor: np.ndarray) -> float:
    margin = svm[len(descriptor)]
    for i in range(len(descriptor)):
        margin += svm[i] * descriptor[i]
    return margin
