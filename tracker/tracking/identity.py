"""What a tracked person looks like: enough to know them again in one video, not to name them."""

import functools
import math
from collections.abc import Sequence

import cv2
import numpy as np

from tracker.geometry import inverse, transform
from tracker.landmarks import crop
from tracker.markup import POINTS
from tracker.model_file import read_model_file, shipped_file
from tracker.picture import Picture
from tracker.tracking.thresholds import Count, Similarity

SIDE = 32
LENGTH = 256


@functools.cache
def _model() -> tuple[np.ndarray, np.ndarray]:
    """A grid over the face, as weights on its points; and the map from texture to signature."""
    file = read_model_file(shipped_file("signature.npz"))
    grid = file.array("grid", np.float32, SIDE**2, POINTS)
    return grid, file.array("projection", np.float32, LENGTH, SIDE**2)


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
    grid, projection = _model()
    return _unit(projection @ texture(picture, points, grid))


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (float(vector @ vector) ** 0.5 + 1e-6)


class Gallery:
    """One person's signatures, oldest first: the first, the latest, and unlike ones between."""

    def __init__(self, first: np.ndarray) -> None:
        self.signatures = first[None]
        self._times = np.array([-math.inf])
        self._latest_is_novel = True
        self.glimpse: np.ndarray | None = None
        """The latest signature, while the face is partly hidden. It serves only to find it again."""

    def similarity(self, other: np.ndarray, until: float = math.inf) -> float:
        """To the person as they were `until` then: about 0.1 for a stranger, 0.7 for themselves."""
        return float((self.signatures @ other)[self._times <= until].max())

    def resembles(self, other: "Gallery") -> bool:
        return bool((self.signatures @ other.signatures.T).max() > Similarity.ANYWHERE)

    def add(self, signature: np.ndarray, now: float) -> None:
        self.glimpse = None
        if self._latest_is_novel:
            self.signatures = np.vstack([self.signatures, signature])
            self._times = np.append(self._times, now)
            if len(self._times) > Count.SIGNATURES:
                self._keep(np.arange(len(self._times)) != 1)
        else:
            self.signatures[-1], self._times[-1] = signature, now
        self._latest_is_novel = (self.signatures[:-1] @ signature).max() < Similarity.NOVEL

    def forget(self, since: float) -> None:
        self._keep(self._times <= since)
        self._latest_is_novel, self.glimpse = True, None

    def _keep(self, which: np.ndarray) -> None:
        self.signatures, self._times = self.signatures[which], self._times[which]


class Lineup:
    """Many people's galleries as they are now, to compare a face with all of them at once."""

    def __init__(self, galleries: Sequence[Gallery]) -> None:
        views = [
            each.signatures if each.glimpse is None else np.vstack([each.signatures, each.glimpse])
            for each in galleries
        ]
        self._signatures = np.concatenate(views)
        self._starts = np.cumsum([0, *map(len, views[:-1])])

    def similarities(self, signature: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(self._signatures @ signature, self._starts)
