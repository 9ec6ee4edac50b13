"""What a tracked person looks like: enough to know them again in one video, not to name them."""

import functools
import math
from bisect import bisect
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
# Light and contrast are levelled over this many pixels.
NEIGHBOURHOOD = (5, 5)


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
    xs, ys = (grid @ transform(inverse(placement), points)).T.reshape(2, SIDE, SIDE)
    warped = cv2.remap(face, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    detail = warped - cv2.blur(warped, NEIGHBOURHOOD)
    strength = np.abs(detail)
    contrast = cv2.blur(strength, NEIGHBOURHOOD) + (0.5 * cv2.mean(strength)[0] + 1e-3)
    return _unit((detail / contrast).ravel())


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (math.sqrt(vector @ vector) + 1e-6)


def signature_of(picture: Picture, points: np.ndarray) -> np.ndarray:
    """How the face differs from everyone's, as a unit vector."""
    grid, projection = _model()
    return _unit(projection @ texture(picture, points, grid))


class Gallery:
    """One person's signatures, oldest first: the first, the latest, and unlike ones between."""

    def __init__(self, first: np.ndarray) -> None:
        self.signatures = first[None]
        self._times = [-math.inf]
        self._latest_is_novel = True
        self.glimpse: np.ndarray | None = None
        """The latest signature, if the face is partly hidden. What hides it may be another face."""

    def similarity(self, other: np.ndarray, until: float = math.inf) -> float:
        """To the person as they were `until` then: about 0.1 for a stranger, 0.7 for themselves."""
        return max((self.signatures[: bisect(self._times, until)] @ other).tolist())

    def hidden_similarity(self, other: np.ndarray) -> float:
        return max((self.with_glimpse() @ other).tolist())

    def with_glimpse(self) -> np.ndarray:
        if self.glimpse is None:
            return self.signatures
        return np.vstack([self.signatures, self.glimpse])

    def resembles(self, other: "Gallery") -> bool:
        return bool((self.signatures @ other.signatures.T).max() > Similarity.ANYWHERE)

    def add(self, signature: np.ndarray, now: float) -> None:
        self.glimpse = None
        if self._latest_is_novel:
            self.signatures = np.vstack([self.signatures, signature])
            self._times.append(now)
            if len(self._times) > Count.SIGNATURES:
                self.signatures = np.delete(self.signatures, 1, axis=0)
                del self._times[1]
        else:
            self.signatures[-1], self._times[-1] = signature, now
        self._latest_is_novel = max((self.signatures[:-1] @ signature).tolist()) < Similarity.NOVEL

    def forget(self, since: float) -> None:
        kept = bisect(self._times, since)
        self.signatures, self._times = self.signatures[:kept].copy(), self._times[:kept]
        self._latest_is_novel, self.glimpse = True, None


class Lineup:
    """Many people's galleries as they are now, to compare a face with all of them at once."""

    def __init__(self, galleries: Sequence[Gallery]) -> None:
        views = [gallery.with_glimpse() for gallery in galleries]
        self._signatures = np.concatenate(views)
        self._starts = np.cumsum([0, *map(len, views[:-1])])

    def similarities(self, signature: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(self._signatures @ signature, self._starts)
