"""The turns and flips that files ask for in their tags."""

from typing import NamedTuple

import cv2
import numpy as np


class Orientation(NamedTuple):
    """The steps that set a stored picture upright, in their order."""

    transpose: bool = False
    flip_left_right: bool = False
    flip_top_bottom: bool = False


UPRIGHT = Orientation()
EXIF_ORIENTATIONS = {
    2: Orientation(False, True, False),
    3: Orientation(False, True, True),
    4: Orientation(False, False, True),
    5: Orientation(True, False, False),
    6: Orientation(True, True, False),
    7: Orientation(True, True, True),
    8: Orientation(True, False, True),
}


def oriented(image: np.ndarray, orientation: Orientation) -> np.ndarray:
    """An upright copy of a picture, or of one of its planes."""
    transpose, across, down = orientation
    image = cv2.transpose(image) if transpose else image.copy()
    if across or down:
        cv2.flip(image, -1 if across and down else int(across), image)
    return image
