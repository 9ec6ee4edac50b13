"""Warping a portrait to order."""

import cv2
import numpy as np


def fitted(landmarker, picture, points):
    return landmarker.fit(picture, (*points.min(axis=0), *points.max(axis=0)))


def pulled(picture, places, by, reach):
    """`picture` with what lies within `reach` of each place moved `by` (x, y)."""
    grid = np.indices(picture.shape[1::-1], np.float32).T
    pull = sum(np.exp(-((((grid - place) ** 2).sum(axis=-1) / reach**2) ** 2)) for place in places)
    return cv2.remap(
        picture, (grid - pull[..., None] * by).astype(np.float32), None, cv2.INTER_CUBIC
    )
