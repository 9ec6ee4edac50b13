"""Specialised model selection (Jaiswal et al., section 4.3).

Modes are four ints: pose, left eye, right eye, mouth. A point's *variant* is the one of its
2 x poses models that those modes select.
"""

from typing import Any

import numpy as np

from tracker import markup
from tracker.kernel import inner, kernel

PARTS = 3
# Which of the four modes holds each point's expression; 0 for a point that has none.
PART_OF_POINT = np.zeros(markup.POINTS, np.int64)
PART_OF_POINT[list(markup.LEFT_EYE)] = 1
PART_OF_POINT[list(markup.RIGHT_EYE)] = 2
PART_OF_POINT[[*markup.OUTER_LIPS, *markup.INNER_LIPS]] = 3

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
        leaning = 0.0 if modes[part] < 0 else HYSTERESIS * (modes[part] - 0.5)
        modes[part] = svm_margin(svms[chosen, part], descriptor) + leaning > 0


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
