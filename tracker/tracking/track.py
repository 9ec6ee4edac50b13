"""One person's track: its state, where they are, how they move, and what they look like."""

import math
from enum import Enum, auto

import numpy as np

from tracker.face import Box, bounds
from tracker.geometry import middle, side
from tracker.landmarks.model import Fit, Measures
from tracker.markup import POINTS
from tracker.picture import Picture
from tracker.tracking.changes import ChangeDetector
from tracker.tracking.fades import FadeDetector, Span
from tracker.tracking.identity import Gallery, signature_of
from tracker.tracking.liveness import Liveness
from tracker.tracking.smoothing import Smoother
from tracker.tracking.thresholds import (
    Correlation,
    Distance,
    Fade,
    Score,
    Seconds,
    Similarity,
    Speed,
)


class State(Enum):
    """Only `Roster` moves a track from one state to another."""

    TENTATIVE = auto()
    """Followed, but with no id yet, and not reported. Leads to CONFIRMED or DELETED."""
    CONFIRMED = auto()
    """Followed and reported. Leads to LOST, or to CUT_OFF in a cross-fade or if displaced."""
    LOST = auto()
    """Out of sight. Leads to CONFIRMED, CUT_OFF or DELETED."""
    CUT_OFF = auto()
    """Lost, and the scene has changed since. Leads to CONFIRMED or DELETED."""
    DELETED = auto()


def in_plain_view(fit: Fit) -> bool:
    """Whether a face can be judged by its signature. A model that cannot tell gives NaN."""
    visible = sum(fit.visibility.tolist()) / POINTS  # much quicker than NumPy's, now and then
    return fit.score > Score.CONFIRM_AT_ONCE and not visible < Score.PLAIN_VISIBILITY


class Track:
    id: int
    """Given when the track is first confirmed."""
    companions: set[int]
    """The ids in view at that time, which are surely other people's."""
    is_awaited: bool
    """Once it is lost: whether its place among `max_faces` is kept for a while."""

    def __init__(self, fit: Fit, signature: np.ndarray, picture: Picture, now: float) -> None:
        self.state = State.TENTATIVE
        self.gallery = Gallery(signature)
        self.liveness = Liveness(fit, now)
        self.born, self.born_in_plain_view = now, in_plain_view(fit)
        self.box, self.seen = bounds(fit.points), now
        self._pixels = ChangeDetector(*Correlation.FACE_CHANGE)
        self._pixels.changed(picture.pixels, *self.box)
        self.fades = FadeDetector()
        self.restart(fit, now)

    def restart(self, fit: Fit, now: float) -> None:
        """Take up a fit that was not seeded by the last one."""
        self._move(fit, bounds(fit.points), now)
        if self.state is State.CUT_OFF:
            self.velocity = (0.0, 0.0)
        self.measures, self.smoother = fit.measures, Smoother(*fit.measures)
        self._mean_score = fit.score
        self._checked, self._was_plain, self._shaken = now, in_plain_view(fit), False

    @property
    def speed(self) -> float:
        return math.hypot(*self.velocity) / (side(self.box) + 1)

    def is_held_by(self, fit: Fit) -> bool:
        """Whether the next fit is still on a face."""
        least = Score.KEEP_TENTATIVE if self.state is State.TENTATIVE else Score.KEEP_CONFIRMED
        return fit.score >= least and self._mean_score >= Score.KEEP_ON_AVERAGE

    def is_same_person(self, fit: Fit, box: Box, picture: Picture, now: float) -> bool:
        """Whether the next fit shows the same person.

        A turn, a laugh or blur can leave a face as unlike itself as a stranger's. So the signature
        decides only where the pixels show a cut or a cross-fade, or the track has been shaken.
        """
        distance = self.distance(box, now)
        changed = self._pixels.changed(picture.pixels, *box) or now - self.seen > 1
        self._shaken |= changed or distance > Distance.LURCH or fit.score < Score.CONFIRM
        calm = self.speed < Speed.CALM
        spans = self.fades.observe(picture.pixels, box, now, calm)
        if spans and self._has_faded(signature_of(picture, fit.points), spans):
            return False
        if not (
            changed or distance > Distance.JUMP or now - self._checked > Seconds.SIGNATURE_CHECK
        ):
            return True
        was_plain, self._checked, self._was_plain = self._was_plain, now, in_plain_view(fit)
        signature = signature_of(picture, fit.points)
        if changed and self.gallery.hidden_similarity(signature) < Similarity.STRANGER_IF_HIDDEN:
            return self.speed > Speed.BLURRING
        if not self._was_plain:
            self.gallery.glimpse = signature
            return True
        # To a model that cannot tell what is hidden, a passing hand is a change in plain view.
        if changed and was_plain and not math.isnan(fit.visibility[0]):
            stark = self._pixels.correlation < Correlation.STARK_CHANGE
            sudden = stark and calm and now - self.seen < Seconds.SUDDEN
            least = Similarity.NEARBY if sudden else Similarity.STRANGER
        else:
            least = Similarity.STRANGER_IF_SHAKEN if self._shaken else -1.0
        if self.gallery.similarity(signature) < least:
            return self.speed > Speed.BLURRING
        self.gallery.add(signature, now)
        self._shaken = False
        return True

    def _has_faded(self, signature: np.ndarray, spans: list[Span]) -> bool:
        return any(
            self.gallery.similarity(signature, until=start)
            < np.interp(residual, Fade.RESIDUAL, Similarity.STRANGER_IF_FADED)
            for start, residual in spans
        )

    def advance(self, fit: Fit, box: Box, now: float, smooth: bool) -> None:
        seconds = now - self.seen
        rate = 1 - math.exp(-seconds / Seconds.SCORE_MEMORY)
        self._mean_score += (fit.score - self._mean_score) * rate
        self.measures = fit.measures
        if smooth:
            points, reading = fit.measures
            self.measures = Measures(
                self.smoother.update(points, fit.confidence, seconds),
                None if reading is None else self.smoother.update_reading(reading, seconds),
            )
        self._move(fit, box, now)

    def _move(self, fit: Fit, box: Box, now: float) -> None:
        (x, y), (last_x, last_y), seconds = middle(box), middle(self.box), now - self.seen
        rate = 1 / seconds if 0 < seconds < Seconds.COASTING else 0.0
        self.velocity = ((x - last_x) * rate, (y - last_y) * rate)
        self.fit, self.box, self.seen = fit, box, now

    def seed(self, now: float) -> np.ndarray:
        """Where the points are expected."""
        x, y = self._travel(now)
        if math.hypot(x, y) < Distance.NOISE * side(self.box):
            return self.fit.points
        return self.fit.points + np.array((x, y), np.float32)

    def distance(self, box: Box, now: float) -> float:
        """How far `box` is from the expected place and size, in faces."""
        (x, y), (last_x, last_y), (dx, dy) = middle(box), middle(self.box), self._travel(now)
        size = side(self.box) + 1
        moved = min(
            math.hypot(x - last_x - dx, y - last_y - dy), math.hypot(x - last_x, y - last_y)
        )
        return moved / size + abs(math.log((side(box) + 1) / size))

    def _travel(self, now: float) -> tuple[float, float]:
        # A little short, so that a face that stops or turns round stays within reach.
        seconds = 0.75 * min(now - self.seen, Seconds.COASTING)
        return self.velocity[0] * seconds, self.velocity[1] * seconds
