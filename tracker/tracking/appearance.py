"""What a person looks like, and when a track's face must be compared with that again."""

from collections import deque

import numpy as np

from tracker.landmarks import crop
from tracker.picture import Picture
from tracker.tracking.scene import correlation
from tracker.tracking.signature import Signature, Views, mean_signature, same_person_odds

# New signatures wait this many seconds to join the reference, or a slow cross-fade would drag
# the reference along. A person's first ones join at once.
REFERENCE_DELAY, FIRST_SECONDS = 3.0, 0.3
# The reference weighs at most as much as about 20 clear views, so that it follows slow changes.
MAX_REFERENCE_WEIGHT = 10.0

THUMBNAIL_SIZE = 12
# A face is compared with its person again when its thumbnail correlates less than this with the
# last compared one.
MIN_CORRELATION = 0.9
# A change is sudden if the face correlates less than this with the last frame's.
SUDDEN_CORRELATION = 0.8


class Appearance:
    """One person's signatures."""

    def __init__(self, first: Signature, now: float) -> None:
        self.mean = self._reference = first
        self._began = now
        self._waiting: deque[tuple[float, Signature]] = deque()

    def odds(self, signature: Signature) -> float:
        """The log likelihood ratio that a face is this person's."""
        return float(
            min(
                same_person_odds(own, signature, Views.ONE_TRACK)
                for own in (self._reference, self.mean)
            )
        )

    def learn(self, signature: Signature, now: float) -> None:
        self._waiting.append((now, signature))
        delay = 0.0 if now - self._began < FIRST_SECONDS else REFERENCE_DELAY
        while self._waiting and now - self._waiting[0][0] >= delay:
            joined = mean_signature([self._reference, self._waiting.popleft()[1]])
            self._reference = joined._replace(weight=min(joined.weight, MAX_REFERENCE_WEIGHT))
        self.mean = mean_signature([self._reference, *(each for _, each in self._waiting)])

    def forget_recent(self) -> None:
        """Drop the signatures that have not joined the reference: they may be of a mix."""
        self._waiting.clear()
        self.mean = self._reference


class FaceChanges:
    """Watches one track's face in thumbnails, which cost far less than a signature."""

    def __init__(self, picture: Picture, points: np.ndarray, now: float) -> None:
        self._before = self._latest = self._checked = _thumbnail(picture, points)
        self._checked_at = now

    def is_check_due(
        self, picture: Picture, points: np.ndarray, now: float, interval: float
    ) -> bool:
        """Take in the next frame. A check is due after a change, or `interval` seconds."""
        self._before, self._latest = self._latest, _thumbnail(picture, points)
        has_changed = correlation(self._checked, self._latest) < MIN_CORRELATION
        if is_due := has_changed or abs(now - self._checked_at) >= interval:
            self._checked, self._checked_at = self._latest, now
        return is_due

    def was_sudden(self) -> bool:
        return correlation(self._before, self._latest) < SUDDEN_CORRELATION


def _thumbnail(picture: Picture, points: np.ndarray) -> np.ndarray:
    """The face alone, upright, with nothing around it."""
    placement = crop.place_on_points(points, float(picture.pixel_aspect))
    size = round(THUMBNAIL_SIZE * crop.SIZE / crop.FILL)
    whole, margin = np.empty((size, size), np.float32), (size - THUMBNAIL_SIZE) // 2
    crop.cut(picture.pixels, crop.rescaled(placement, size), whole)
    return whole[margin:-margin, margin:-margin].ravel()
