"""A square out of a picture, with no aliasing however much it shrinks."""

import math

import cv2
import numpy as np

from tracker.picture import Picture, as_bgr

BLUR = 0.6  # the standard deviation of the low-pass filter, in the crop's pixels
REACH = 5  # how far the filters read around a sample, in the coarser of the two kinds of pixel


def resampled(picture: Picture, matrix: np.ndarray, size: int) -> np.ndarray:
    """BGR (size, size, 3), black outside the picture. `matrix` maps its pixels to the picture's."""
    steps = np.linalg.norm(matrix[:, :2], axis=1)
    halvings = max(math.floor(math.log2(steps.min())), 0)
    corners = np.array([[0, 0, 1], [size, 0, 1], [0, size, 1], [size, size, 1]]) @ matrix.T
    margin = REACH * max(steps.max(), 1)
    # The patch starts on a grid, so that chroma and halved pixels do not shift as the face moves.
    grid = 2 ** max(halvings, 1)
    start = np.maximum((corners.min(axis=0) - margin) // grid * grid, 0).astype(int)
    end = np.minimum((corners.max(axis=0) + margin) // 2 * 2, picture.size).astype(int)
    if (end <= start).any():
        return np.zeros((size, size, 3), np.uint8)
    patch = as_bgr(picture.crop((*start.tolist(), *end.tolist())))
    for _ in range(halvings):
        patch = cv2.pyrDown(patch)
    across, down = BLUR * np.sqrt(np.maximum((steps / 2**halvings) ** 2 - 1, 1e-6))
    patch = cv2.GaussianBlur(patch, (0, 0), sigmaX=across, sigmaY=down)
    to_patch = np.column_stack([matrix[:, :2], matrix[:, 2] - start]) / 2**halvings
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(patch, to_patch, (size, size), flags=flags)
