"""Noticing a face that is too narrow, as in a picture that was saved in the wrong shape."""

import numpy as np

from tracker import markup

# A frontal face's outer eye corners are this many times as far apart as its eyes and mouth are.
USUAL = 1.3
# A turned face is narrow too. Up to this offset of its nose, in eye distances, hardly so.
FRONTAL = 0.35
LEAST, MOST = 1.35, 2.2
_CORNERS = [markup.RIGHT_MOUTH_CORNER, markup.LEFT_MOUTH_CORNER]


def squeeze_of(points: np.ndarray, pixel_aspect: float) -> float:
    """How many times wider the picture of an upright face (68, 2) should be; 1 for nearly all."""
    at = points[:, 0] * pixel_aspect + 1j * points[:, 1]
    right, left = at[markup.RIGHT_EYE_OUTER], at[markup.LEFT_EYE_OUTER]
    across, eyes = left - right, (left + right) / 2
    if not across.real > abs(across.imag):
        return 1.0
    nose, mouth = (at[markup.NOSE_TIP] - eyes) / across, (at[_CORNERS].mean() - eyes) / across
    squeeze = USUAL * float(mouth.imag)
    return min(squeeze, MOST) if squeeze > LEAST and abs(nose.real) < FRONTAL else 1.0
