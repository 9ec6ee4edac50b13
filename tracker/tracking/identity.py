"""What a tracked person looks like: enough to know them again within seconds, not to name them."""

import functools

import cv2
import numpy as np

from tracker.geometry import inverse, transform
from tracker.landmarks import crop
from tracker.markup import POINTS
from tracker.model_file import read_model_file, shipped_file
from tracker.picture import Picture

SIDE = 32
REMEMBERED = 48
# A signature takes a new place in a gallery only if it is less like the others than this.
NOVEL = 0.8


@functools.cache
def _common_face() -> tuple[np.ndarray, np.ndarray]:
    """A grid over the face, as weights (1024, 68) on its points; and the unit mean `texture`."""
    file = read_model_file(shipped_file("signature.npz"))
    grid = file.array("grid", np.float32, SIDE**2, POINTS)
    return grid, _unit(file.array("texture", np.float32, SIDE**2))


def texture(picture: Picture, points: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """The face's fine structure, with its pose, expression and lighting taken out."""
    placement = crop.place_on_points(points, float(picture.pixel_aspect))
    placement[:, :2] *= 2  # half a crop's resolution
    face = np.empty((crop.SIZE // 2, crop.SIZE // 2), np.float32)
    crop.cut(picture.pixels, placement, face)
    places = (grid @ transform(inverse(placement), points)).reshape(SIDE, SIDE, 2)
    flat = cv2.remap(
        face, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    detail = flat - cv2.blur(flat, (5, 5))
    strength = np.abs(detail)
    return _unit(
        (detail / (cv2.blur(strength, (5, 5)) + (0.5 * cv2.mean(strength)[0] + 1e-3))).ravel()
    )


def signature_of(picture: Picture, points: np.ndarray) -> np.ndarray:
    """How the face differs from everyone's, as a unit vector."""
    grid, common = _common_face()
    own = texture(picture, points, grid)
    return _unit(own - (own @ common) * common)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (float(vector @ vector) ** 0.5 + 1e-6)


class Gallery:
    """The signatures of one person: the latest, and others in the poses that they have shown."""

    def __init__(self, first: np.ndarray) -> None:
        self._signatures = np.stack([first, first])

    def similarity(self, other: np.ndarray) -> float:
        """About 0.1 for a stranger, who seldom reaches 0.5; about 0.8 for the same person."""
        return float((self._signatures @ other).max())

    def add(self, other: np.ndarray) -> None:
        self._signatures[0] = other
        if (self._signatures[1:] @ other).max() < NOVEL:
            self._signatures = np.vstack([other, self._signatures[:REMEMBERED]])
