"""Cutting a small colour patch out of any picture. Only the patch is converted to colour."""

import numpy as np

from tracker.kernel import kernel, single
from tracker.landmarks.crop import channel_weights, cut_weighted
from tracker.picture import Picture

_CHANNELS = channel_weights(16, 0, 0), channel_weights(0, 16, 0), channel_weights(0, 0, 16)


def cut_colour(picture: Picture, placement: np.ndarray, crop: np.ndarray) -> None:
    """Fill the float32 `crop` (3, height, width) with blue, green and red, from 0 to 255.

    `placement` and the filtering are those of `crop.cut`. A grey picture gives three equal planes.
    """
    pixels, chroma, first = picture.pixels, picture.chroma, _CHANNELS[0]
    if chroma is not None:
        halved = _on_chroma(placement)
        cut_weighted(pixels, first, placement, crop[0])
        cut_weighted(chroma.u, first, halved, crop[1])
        cut_weighted(chroma.v, first, halved, crop[2])
        _convert(chroma.to_bgr, crop)
    elif pixels.shape[2] == 1:
        cut_weighted(pixels, first, placement, crop[0])
        crop[1:] = crop[0]
    else:
        for channel, weights in enumerate(_CHANNELS):
            cut_weighted(pixels, weights, placement, crop[channel])


@kernel
def _on_chroma(placement: np.ndarray) -> np.ndarray:
    """The same placement on planes whose samples each cover 2 x 2 pixels."""
    halved = np.empty((2, 3), np.float32)
    for row in range(2):
        halved[row, 0], halved[row, 1] = placement[row, 0] / 2, placement[row, 1] / 2
        halved[row, 2] = (placement[row, 2] - 0.5) / 2
    return halved


@kernel
def _convert(matrix: np.ndarray, crop: np.ndarray) -> None:
    """Apply the affine colour `matrix` (3, 4) to `crop`, in place."""
    for row in range(crop.shape[1]):
        for column in range(crop.shape[2]):
            y, u, v = crop[0, row, column], crop[1, row, column], crop[2, row, column]
            for i in range(3):
                value = matrix[i, 0] * y + matrix[i, 1] * u + matrix[i, 2] * v + matrix[i, 3]
                crop[i, row, column] = min(max(value, single(0)), single(255))
