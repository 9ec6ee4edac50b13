"""A track: one face, followed from frame to frame until it is lost. `people` says who it is."""

import math

import numpy as np

from tracker.detection.face_odds import Found
from tracker.face import Box, bounds
from tracker.geometry import middle, side
from tracker.landmarks.model import Fit, Measures
from tracker.tracking.liveness import Liveness
from tracker.tracking.smoothing import Smoother

# A new track is reported once its evidence, in log odds that it is a face, reaches this.
CONFIRM_ODDS = 5.0
# Each further frame adds its own log odds less this cost, which ghosts seldom keep paying.
EVIDENCE_COST = 3.5
# A track ends at a fit with a lower score, or when its mean over about SCORE_SECONDS is too low.
MIN_SCORE, MIN_MEAN_SCORE, SCORE_SECONDS = 0.15, 0.35, 0.5
# For this many seconds, a lost face is expected to go on moving, and is sought in every frame.
COAST_SECONDS = 0.5
# A face found this near to where it is expected, in face sizes, needs no more evidence.
NEAR = 1.5
# The prediction falls a little short, so that a face that stops or turns round stays in reach.
DAMPING = 0.75
# Less motion in a frame, in face sizes, is noise.
MIN_MOTION = 0.01
SPEED_SECONDS = 0.15


class Track:
    def __init__(self, found: Found, now: float) -> None:
        self.fit = fit = found.fit
        self.box = self.first_box = bounds(fit.points)
        self.box_score, self.evidence = found.box_score, found.odds
        self.born = self.seen = now
        self.measures, self.smoother = fit.measures, Smoother(*fit.measures)
        self.velocity, self.speed = (0.0, 0.0), 0.0
        """In pixels a second; and in face sizes a second, averaged over SPEED_SECONDS."""
        self.liveness = Liveness(fit, now)
        self._mean_score = fit.score

    @property
    def is_confirmed(self) -> bool:
        """Whether it is reported. Until then it is *tentative*."""
        return self.evidence >= CONFIRM_ODDS

    def confirm(self) -> None:
        self.evidence = CONFIRM_ODDS

    def add_evidence(self, odds: float) -> None:
        self.evidence += odds - EVIDENCE_COST

    def continue_from(self, earlier: "Track") -> None:
        """Take over what is known from the same person's last track."""
        self.liveness.moved = max(self.liveness.moved, earlier.liveness.moved)
        if self.seen == self.born:
            self.velocity = earlier.velocity_to(self.box, self.seen)

    def is_held_by(self, fit: Fit) -> bool:
        """Whether the next fit is still on a face."""
        return fit.score >= MIN_SCORE and self._mean_score >= MIN_MEAN_SCORE and self.evidence > 0

    def advance(self, fit: Fit, now: float, smooth: bool) -> None:
        seconds = now - self.seen
        rate = 1 - math.exp(-seconds / SCORE_SECONDS)
        self._mean_score += (fit.score - self._mean_score) * rate
        self.measures = fit.measures
        if smooth:
            points, reading = fit.measures
            self.measures = Measures(
                self.smoother.update(points, fit.confidence, seconds),
                None if reading is None else self.smoother.update_reading(reading, seconds),
            )
        self._move(fit, now)

    def _move(self, fit: Fit, now: float) -> None:
        box = bounds(fit.points)
        self.velocity = self.velocity_to(box, now)
        seconds, shift = now - self.seen, math.dist(middle(box), middle(self.box)) / (side(box) + 1)
        speed = shift / seconds if shift > MIN_MOTION else 0.0
        self.speed += (speed - self.speed) * (1 - math.exp(-seconds / SPEED_SECONDS))
        self.fit, self.box, self.seen = fit, box, now

    def velocity_to(self, box: Box, now: float) -> tuple[float, float]:
        (x, y), (last_x, last_y), seconds = middle(box), middle(self.box), now - self.seen
        rate = 1 / seconds if 0 < seconds < COAST_SECONDS else 0.0
        return (x - last_x) * rate, (y - last_y) * rate

    def seed(self, now: float) -> np.ndarray:
        """Where the points are expected."""
        x, y = self._travel(now)
        if math.hypot(x, y) < MIN_MOTION * side(self.box):
            return self.fit.points
        return self.fit.points + np.array((x, y), np.float32)

    def distance(self, box: Box, now: float) -> float:
        """How far `box` is from the expected place and size, in face sizes."""
        (x, y), (last_x, last_y), (dx, dy) = middle(box), middle(self.box), self._travel(now)
        size = side(self.box) + 1
        moved = min(
            math.hypot(x - last_x - dx, y - last_y - dy), math.hypot(x - last_x, y - last_y)
        )
        return moved / size + abs(math.log((side(box) + 1) / size))

    def is_near(self, fit: Fit, now: float) -> bool:
        return self.distance(bounds(fit.points), now) < NEAR

    def _travel(self, now: float) -> tuple[float, float]:
        seconds = DAMPING * min(now - self.seen, COAST_SECONDS)
        return self.velocity[0] * seconds, self.velocity[1] * seconds
