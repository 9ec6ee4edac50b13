"""The 3D morphable face that is fitted to the points. `scripts/build_head.py` makes it."""

import functools
from typing import NamedTuple

import numpy as np

from tracker.markup import JAW, POINTS
from tracker.model_file import read_model_file, shipped_file


class HeadModel(NamedTuple):
    """Float32, in mm, in the axes of a camera that the head faces.

    No component moves the middle of the eyes' corners, which keeps the origin fixed in the skull.
    """

    basis: np.ndarray
    """(1 + k, 3, 68): the mean face, then one standard deviation of each of k components."""
    noise: np.ndarray
    """(68,): the standard deviation of each point about the fitted face."""
    outline: np.ndarray
    """(views, 3, 17): how far each jaw point slides over the cheek to stay on the face's outline.

    The views are evenly spaced in the sine of the yaw, from -1 to 1.
    """


@functools.cache
def head_model() -> HeadModel:
    file = read_model_file(shipped_file("head.npz"))
    return HeadModel(
        file.array("basis", np.float32, None, 3, POINTS),
        file.array("noise", np.float32, POINTS),
        file.array("outline", np.float32, None, 3, len(JAW)),
    )


@functools.cache
def head_surface() -> np.ndarray:
    """(1 + k, 3, n): the model's `basis` for vertices all over the front of the face."""
    return read_model_file(shipped_file("head.npz")).array("surface", np.float32, None, 3, None)
