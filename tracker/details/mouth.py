"""The mouth net: the lips, and the blendshapes of speech, from a colour crop."""

import numpy as np

from tracker.details import mouth_layout as net
from tracker.details.crops import MOUTH_SIZE, place_on_mouth, tile
from tracker.details.net import Net, dense, sigmoid
from tracker.details.reading import FIRST_MOUTH, ROWS
from tracker.kernel import kernel, single
from tracker.landmarks import crop
from tracker.landmarks.colour_crop import cut_colour
from tracker.model_file import ModelFile
from tracker.picture import Picture


class MouthNet(Net):
    def __init__(self, file: ModelFile) -> None:
        super().__init__(file, (1, net.PLANES, MOUTH_SIZE, MOUTH_SIZE), net.FEATURES)
        self._head = file.array("head", np.float32, net.OUTPUTS, net.FEATURES + 1)

    def read(
        self, picture: Picture, points: np.ndarray, reading: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Fill the mouth's rows of `reading`. Gives the net's outputs, and its crop's placement."""
        placement = place_on_mouth(points, picture.pixel_aspect)
        colours = np.empty((net.PLANES, MOUTH_SIZE, MOUTH_SIZE), np.float32)
        cut_colour(picture, placement, colours)
        _show(colours, self._tiles)
        self._run()
        return _interpret(self._features, self._head, reading), placement


@kernel
def _show(planes: np.ndarray, tiles: np.ndarray) -> None:
    """Turn blue, green and red into the planes of `mouth_layout`, in place, and tile those."""
    first, second, third = planes[0].ravel(), planes[1].ravel(), planes[2].ravel()
    for i in range(len(first)):
        blue, green, red = first[i], second[i], third[i]
        luma = single(net.LUMA[0]) * blue + single(net.LUMA[1]) * green + single(net.LUMA[2]) * red
        gain = single(net.TINT_GAIN) / (luma + single(255 * net.TINT_FLOOR))
        first[i], second[i], third[i] = luma, gain * (blue - green), gain * (red - green)
    crop.normalise(planes[0])
    for tint in (second, third):
        total = single(0)
        for i in range(len(tint)):
            total += tint[i]
        mean = total / single(len(tint))
        for i in range(len(tint)):
            tint[i] = min(max(tint[i] - mean, single(-crop.CLIP)), single(crop.CLIP))
    for plane in range(net.PLANES):
        tile(planes[plane], tiles[0], plane, False)


@kernel
def _interpret(features: np.ndarray, head: np.ndarray, reading: np.ndarray) -> np.ndarray:
    outputs = np.empty(net.OUTPUTS, np.float32)
    dense(head, features[0], outputs)
    for i in range(ROWS - FIRST_MOUTH):
        value = sigmoid(outputs[net.BLENDSHAPES + i])
        reading[FIRST_MOUTH + i, 0] = reading[FIRST_MOUTH + i, 1] = value
    return outputs
