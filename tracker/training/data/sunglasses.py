"""Telling by their darkness that eyes are behind sunglasses. Data sets label them all the same."""

import numpy as np

from tracker.details.crops import place_on_eye
from tracker.landmarks import crop

# An `eye_light` under these is that of sunglasses, or may be.
SUNGLASSES, SHADOW = 0.38, 0.5
# The eye and its lids, within an eye's crop.
_LIDS = np.array([[0.8, 0, 7.1], [0, 0.8, 11.9], [0, 0, 1]], np.float32)


def eye_light(pixels: np.ndarray, points: np.ndarray) -> float:
    """The brightness around the brighter eye, over that of the nose and the cheeks."""
    skin = np.array([points[30], (points[31] + points[3]) / 2, (points[35] + points[13]) / 2])
    x, y = skin.round().clip(0, np.array(pixels.shape[1::-1]) - 1).astype(int).T
    lids = np.empty((2, 24, 32), np.float32)
    for side in (0, 1):
        crop.cut(pixels, place_on_eye(points, side, 1.0) @ _LIDS, lids[side])
    return float(np.percentile(lids, 70, axis=(1, 2)).max() / (np.median(pixels[y, x]) + 1))
