"""What the signature's net is shown: the face in colour, from the brows to the chin."""

from typing import Any

import numpy as np

from tracker import markup
from tracker.geometry import inverse, similarity

SIZE = 64
# Where the crop has the eyes' middles, the nose's tip and the mouth's corners.
TEMPLATE = np.array([(17.5, 19.5), (45.5, 19.5), (31.5, 33), (20, 47), (43, 47)], np.float32)
_ANCHORS = np.zeros((len(TEMPLATE), markup.POINTS), np.float32)
_ANCHORS[0, markup.RIGHT_EYE] = _ANCHORS[1, markup.LEFT_EYE] = 1 / len(markup.LEFT_EYE)
_ANCHORS[(2, 3, 4), (markup.NOSE_TIP, markup.RIGHT_MOUTH_CORNER, markup.LEFT_MOUTH_CORNER)] = 1
# From BGR, by BT.601.
TO_YCBCR = np.array(
    [(0.114, 0.587, 0.299), (0.5, -0.3313, -0.1687), (-0.0813, -0.4187, 0.5)], np.float32
)
# The part of the crop that is all face.
_MIDDLE = np.s_[:, SIZE // 4 : SIZE * 3 // 4, SIZE // 4 : SIZE * 3 // 4]


def place_on_face(
    points: np.ndarray, pixel_aspect: float, template: np.ndarray = TEMPLATE
) -> np.ndarray:
    """The placement of the crop in which the face (68, 2) lies closest to `template`."""
    to_square = np.array((pixel_aspect, 1), np.float32)
    # Fitted from the face to the template, which keeps the scale of a turned face.
    return inverse(similarity(_ANCHORS @ points * to_square, template)) / to_square[:, None]


def net_input(luma: Any, chroma: Any, xp: Any = np) -> Any:
    """(n, 3, s, s) without exposure and contrast, from luma (n, s, s) and chroma (n, 2, s, s).

    Luma runs from 0 to 1, and Cb and Cr from -0.5 to 0.5. `xp` is `numpy` or `torch`.
    """
    mean = luma[_MIDDLE].mean((1, 2))[:, None, None]
    centred = luma - mean
    deviation = (centred[_MIDDLE] ** 2).mean((1, 2))[:, None, None] ** 0.5
    channels = (centred / (deviation + 0.005))[:, None], chroma * (6 / (mean[:, None] + 0.1))
    return xp.concatenate(channels, 1).clip(-4, 4)
