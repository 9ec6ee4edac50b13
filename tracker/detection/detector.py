"""What a face detector answers. Users may bring their own."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from tracker.face import Box
from tracker.picture import Picture, Rectangle


class Detection(NamedTuple):
    box: Box
    """Left, top, right and bottom: about from the brows to the chin."""
    score: float = 1.0
    roll: float = 0.0
    """Degrees, clockwise."""


@runtime_checkable
class Detector(Protocol):
    """The public interface. `adapter.Adapter` makes a `Finder` of it."""

    def detect(self, image: np.ndarray) -> Sequence[Detection]:
        """The faces in a uint8 BGR picture."""


class Candidate(NamedTuple):
    """A detection, as the fitter takes it."""

    box: Box
    score: float
    rolls: tuple[float, ...]
    """Those worth fitting, in clockwise radians, the likeliest first."""


class Search(NamedTuple):
    """What is wanted of a detector. It may leave the rest out, to save time."""

    min_face: float
    """In pixels."""
    window: Rectangle | None = None
    """None is the whole picture."""
    quick: bool = False
    """Whether a faint face can wait for the next search, as in video."""


class Finder(Protocol):
    """What the fitter runs. Threads may share one."""

    keeps_to_window: bool
    """Whether it searches only a `Search.window`, and so saves time."""
    calibration: np.ndarray
    """For `face_odds.rated`."""

    def find(self, picture: Picture, search: Search) -> list[Candidate]:
        """Possible faces, the likeliest first."""
