"""What every landmark model answers, whatever its method."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from tracker.errors import ModelError
from tracker.face import Box, Evidence, Mode
from tracker.geometry import are_finite
from tracker.picture import Picture


class Measures(NamedTuple):
    """What is reported of a fit, and smoothed on the way."""

    points: np.ndarray
    reading: np.ndarray | None = None
    """Irises and expression, as `details.reading` lays them out."""


@dataclass(slots=True)
class Fit:
    """One model's answer for one face, before smoothing and pose. Arrays are float32."""

    points: np.ndarray
    confidence: np.ndarray
    visibility: np.ndarray
    score: float
    mode: Mode | None = None
    tested: int = 0
    """How many test locations were evaluated."""
    evidence: Evidence | None = None
    memory: Any = None
    """Whatever the model wants back on the next frame, and what its `score` is made from."""
    stretch: float = 1.0
    """How many times wider the picture had to be made, because the face in it is squeezed."""
    measures: Measures = field(init=False)
    """`points`, until details are read. They move lids and lips here only, so never the track."""
    reported_confidence: np.ndarray = field(init=False)
    """That of the points in `measures`."""

    def __post_init__(self) -> None:
        if not are_finite(self.points):
            raise ModelError("the landmark model gives points that are not finite")
        self.measures, self.reported_confidence = Measures(self.points), self.confidence


class Model(Protocol):
    """A model keeps nothing about a face between calls; one instance serves one thread."""

    def clone(self) -> Self:
        """A model for another thread. It shares the weights, so it costs next to nothing."""

    def glance(self, picture: Picture, box: Box, roll: float) -> float:
        """The log odds that there is a face, for much less than `start` costs."""

    def start(self, picture: Picture, box: Box, roll: float = 0.0, explain: bool = False) -> Fit:
        """Fit a new face. `box` is about the bounds of its points; `roll` is clockwise radians."""

    def follow(
        self, picture: Picture, previous: Fit, seed: np.ndarray, explain: bool = False
    ) -> Fit:
        """Fit the face of `previous` again. `seed` (68, 2) is where its points are expected now."""
