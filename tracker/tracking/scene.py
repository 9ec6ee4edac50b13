"""Cuts and cross-fades, seen in thumbnails of the last seconds' frames."""

import math
from collections import deque

import cv2
import numpy as np

from tracker.detection.pyramid import as_grey
from tracker.face import Box
from tracker.geometry import middle, side
from tracker.kernel import kernel
from tracker.picture import Picture

THUMBNAIL = (48, 36)
# A frame is a cut if it correlates with the last one less than this, and by MIN_CUT_DROP less than
# is usual lately: in a fast pan every frame is unlike the last.
MAX_CUT_CORRELATION, MIN_CUT_DROP = 0.6, 0.25
# A cross-fade is sought over each of these spans, in thumbnails, which are kept this often.
THUMBNAIL_INTERVAL = 0.025
FADE_SPANS = (4, 6, 10, 16, 24, 36, 54, 80, 110)
# In a fade, the frames between two are mixes of them, to within this share of their difference.
MAX_FADE_RESIDUAL = 0.22
# A slight movement is a mix too, so the two must correlate less than this.
MAX_FADE_CORRELATION = 0.85
# It is sought this far from a face's middle, in face sizes.
SURROUNDINGS = 1.1


class Scene:
    def __init__(self) -> None:
        self._thumbnails: deque[np.ndarray] = deque(maxlen=FADE_SPANS[-1] + 1)
        self._size, self._usual, self._kept_at = (0, 0), 1.0, -math.inf
        self.began = -math.inf
        """The time of the last cut."""

    def observe(self, picture: Picture, now: float, is_restart: bool) -> bool:
        """Take in the next frame. Whether it begins a scene, as a change of size does too."""
        small = cv2.resize(picture.pixels, THUMBNAIL, interpolation=cv2.INTER_NEAREST)
        thumbnail, is_cut = as_grey(small).astype(np.float32), picture.size != self._size
        if not is_cut:
            alike = correlation(self._thumbnails[-1].ravel(), thumbnail.ravel())
            is_cut = is_restart or alike < min(MAX_CUT_CORRELATION, self._usual - MIN_CUT_DROP)
            self._usual += 0.3 * (alike - self._usual)
        if is_cut:
            self._thumbnails.clear()
            self._size, self.began = picture.size, now
        elif now - self._kept_at < THUMBNAIL_INTERVAL:
            self._thumbnails[-1] = thumbnail
            return False
        self._thumbnails.append(thumbnail)
        self._kept_at = now
        return is_cut

    def is_fading(self, face: Box) -> bool:
        """Whether the picture has lately changed there by mixing, and not by moving."""
        scale = np.divide(THUMBNAIL, self._size)
        half = np.maximum(SURROUNDINGS * side(face) * scale, 5)
        centre = np.clip(middle(face) * scale, 0, THUMBNAIL)
        left, top = (centre - half).clip(min=0).astype(int)
        right, bottom = (centre + half + 1).astype(int)
        parts = [each[top:bottom, left:right] for each in self._thumbnails]
        frames = cv2.blur(np.dstack(parts), (3, 3)).reshape(-1, len(parts)).T
        frames = np.ascontiguousarray(frames - frames.mean(axis=1, keepdims=True))
        return any(_is_mix(frames[-1 - span :]) for span in FADE_SPANS if span < len(frames))


def _is_mix(frames: np.ndarray) -> bool:
    """Whether frames (n, pixels) go from the first to the last along a straight line."""
    if correlation(frames[0], frames[-1]) > MAX_FADE_CORRELATION:
        return False
    changes = frames - frames[0]
    length = changes[-1] @ changes[-1] + 1
    shares = changes @ changes[-1] / length
    residuals = np.sqrt(((changes**2).sum(axis=1) / length - shares**2).clip(min=0))
    halfway = abs(shares - 0.5) < 0.3
    return bool(halfway.sum() > 1 and residuals[halfway].mean() < MAX_FADE_RESIDUAL)


@kernel
def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Pearson's, of grey levels (n,). Two flat pictures agree, whatever their noise."""
    count = len(first)
    a = b = aa = bb = ab = 0.0
    for i in range(count):
        x, y = float(first[i]), float(second[i])
        a, b, aa, bb, ab = a + x, b + y, aa + x * x, bb + y * y, ab + x * y
    noise = 25.0 * count
    variances = (aa - a * a / count + noise) * (bb - b * b / count + noise)
    return (ab - a * b / count + noise) / math.sqrt(variances)
