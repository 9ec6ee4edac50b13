"""One person's track: where they are, how they move, and what they look like."""

import math

import numpy as np

from tracker.face import Box, bounds
from tracker.geometry import side
from tracker.landmarks.model import Fit
from tracker.picture import Picture
from tracker.tracking.changes import Changes
from tracker.tracking.identity import Gallery, signature
from tracker.tracking.smoothing import Smoother

# A lost face is expected to go on moving for this long.
COASTING_SECONDS = 0.5
# Motion under this share of the face in a frame is noise, and does not move the seed.
STILL = 0.01
TRUST_SECONDS = 0.5
# The scores of a face that is reported at once, and of one that is after a short trial.
CONFIDENT, CONFIRMED = 0.85, 0.7
# A face's looks are checked this often, and whenever it jumps by this share of its size.
CHECK_SECONDS, JUMP = 0.4, 0.05
# Or whenever its pixels correlate with the last frame's this little, and this much less than usual.
SUDDEN = (0.88, 0.06)
# A track that lurches by this share of its size may have slid onto another face.
LURCH = 0.12
# Below these likenesses a face is someone else's: after a sudden change in a calm face, and
# after rough going, where blur spoils the comparison. Calm is under 1.5 faces a second.
STRANGER, UNLIKE, CALM = 0.38, 0.22, 1.5


def in_plain_view(fit: Fit) -> bool:
    """Whether a face can be judged by its looks. A model that cannot tell gives NaN."""
    return fit.score > CONFIDENT and not fit.visibility.mean() < 0.9


class Track:
    def __init__(self, fit: Fit, looks: np.ndarray, picture: Picture, now: float) -> None:
        self.id: int | None = None
        """None until the track is confirmed."""
        self.gallery = Gallery(looks)
        self.born, self.born_plain = now, in_plain_view(fit)
        self.cut_off = False
        """Whether the scene has changed since the face was last seen."""
        self.box, self.seen = bounds(fit.points), now
        self._face = Changes(*SUDDEN)
        self._face.at(picture.pixels, *self.box)
        self.restart(fit, now)

    def restart(self, fit: Fit, now: float) -> None:
        """Take up a fit that was not seeded by the last one."""
        self._move(fit, bounds(fit.points), now)
        if self.cut_off:
            self.velocity = (0.0, 0.0)
        self.points, self.smoother = fit.points, Smoother(fit.points)
        self.trust = fit.score
        """The recent mean of the score."""
        self.cut_off = False
        self._checked, self._was_plain, self._shaken = now, in_plain_view(fit), False

    def still_fits(self, fit: Fit, box: Box, picture: Picture, now: float) -> bool:
        """Whether the next fit shows the same person. One who changes gradually is the same."""
        surprise = self.surprise(box, now)
        changed = self._face.at(picture.pixels, *box) or now - self.seen > 1
        self._shaken |= surprise > LURCH or fit.score < CONFIRMED
        if changed or surprise > JUMP or now - self._checked > CHECK_SECONDS:
            was_plain, self._checked, self._was_plain = self._was_plain, now, in_plain_view(fit)
            if self._was_plain:
                calm = was_plain and math.hypot(*self.velocity) < CALM * side(box)
                least = STRANGER if changed and calm else UNLIKE if changed or self._shaken else -1
                looks = signature(picture, fit.points)
                if self.gallery.likeness(looks) < least:
                    return False
                self.gallery.add(looks)
                self._shaken = False
        return True

    def advance(self, fit: Fit, box: Box, now: float, smooth: bool) -> None:
        seconds = now - self.seen
        self.trust += (fit.score - self.trust) * (1 - math.exp(-seconds / TRUST_SECONDS))
        self.points = (
            self.smoother.update(fit.points, fit.confidence, seconds) if smooth else fit.points
        )
        self._move(fit, box, now)

    def _move(self, fit: Fit, box: Box, now: float) -> None:
        (x, y), (last_x, last_y), seconds = _middle(box), _middle(self.box), now - self.seen
        rate = 1 / seconds if 0 < seconds < COASTING_SECONDS else 0.0
        self.velocity = ((x - last_x) * rate, (y - last_y) * rate)
        self.fit, self.box, self.seen = fit, box, now

    def seed(self, now: float) -> np.ndarray:
        """Where the points are expected."""
        x, y = self._travel(now)
        if math.hypot(x, y) < STILL * side(self.box):
            return self.fit.points
        return self.fit.points + np.array((x, y), np.float32)

    def surprise(self, box: Box, now: float) -> float:
        """How far `box` is from the expected place and size, in faces."""
        (x, y), (last_x, last_y), (dx, dy) = _middle(box), _middle(self.box), self._travel(now)
        size = side(self.box) + 1
        moved = min(
            math.hypot(x - last_x - dx, y - last_y - dy), math.hypot(x - last_x, y - last_y)
        )
        return moved / size + abs(math.log((side(box) + 1) / size))

    def _travel(self, now: float) -> tuple[float, float]:
        # A little short, so that a face that stops or turns round stays within reach.
        seconds = 0.75 * min(now - self.seen, COASTING_SECONDS)
        return self.velocity[0] * seconds, self.velocity[1] * seconds


def _middle(box: Box) -> tuple[float, float]:
    return (box.left + box.right) / 2, (box.top + box.bottom) / 2
