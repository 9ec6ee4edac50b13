"""What the tracker reports."""

import math
import reprlib
from collections.abc import ItemsView, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np

from tracker.errors import InputError
from tracker.markup import POINTS


class Box(NamedTuple):
    """An upright rectangle, in pixels."""

    left: float
    top: float
    right: float
    bottom: float


class Mode(NamedTuple):
    """The modes whose regressors and shape models were used. Eyes are the subject's own."""

    pose: int
    left_eye: int
    right_eye: int
    mouth: int


@dataclass(frozen=True, slots=True, eq=False)
class Pose:
    """Head pose in camera axes: x right, y down, z away; R = Rx(pitch) Ry(yaw) Rz(roll)."""

    rotation: np.ndarray
    """(3, 3); the identity faces the camera."""
    translation: np.ndarray
    """(3,) in mm: a point fixed in the skull, at the middle of a typical resting face's points."""

    def __post_init__(self) -> None:
        self.rotation.setflags(write=False)
        self.translation.setflags(write=False)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return _rebuilt(self)

    @property
    def matrix(self) -> np.ndarray:
        """(4, 4): from the head's axes to the camera's, for columns (x, y, z, 1) in mm."""
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.rotation, self.translation
        return matrix

    @property
    def angles(self) -> tuple[float, float, float]:
        """Pitch, yaw and roll, in degrees.

        Two triples give each rotation. This is the one with less pitch and yaw, so a head that
        turns past profile gets a yaw over 90, and not half a turn of both pitch and roll.
        """
        (_, _, xz), (yx, yy, yz), (zx, zy, zz) = self.rotation.tolist()
        cos_yaw = math.hypot(yz, zz)
        # In exact profile, pitch and roll turn about one axis: roll takes it all.
        pitch = 0.0 if cos_yaw < 1e-6 else math.atan2(-yz, zz)
        yaw = math.atan2(xz, cos_yaw)
        if abs(pitch) + abs(yaw) > math.pi:
            pitch, yaw = pitch - math.copysign(math.pi, pitch), math.atan2(xz, -cos_yaw)
        cos, sin = math.cos(pitch), math.sin(pitch)
        roll = math.atan2(cos * yx + sin * zx, cos * yy + sin * zy)
        return math.degrees(pitch), math.degrees(yaw), math.degrees(roll)

    @property
    def pitch(self) -> float:
        """Degrees; positive with the head down."""
        return self.angles[0]

    @property
    def yaw(self) -> float:
        """Degrees; positive towards the subject's right, and over 90 past profile."""
        return self.angles[1]

    @property
    def roll(self) -> float:
        """Degrees; positive clockwise in the picture."""
        return self.angles[2]


@dataclass(frozen=True, slots=True, eq=False)
class Gaze:
    """Where the eyes look, in camera axes. With no iris in sight, the direction is NaN."""

    direction: np.ndarray
    """(3,): a unit vector out of the eyes; (0, 0, -1) is against the camera's axis."""
    confidence: float
    """From 0 to 1. It falls for eyes that are shut, tiny, turned away or covered."""

    def __post_init__(self) -> None:
        self.direction.setflags(write=False)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return _rebuilt(self)

    @property
    def yaw(self) -> float:
        """Degrees; positive towards the subject's right."""
        x, y, z = self.direction.tolist()
        return math.degrees(math.atan2(-x, math.hypot(y, z)))

    @property
    def pitch(self) -> float:
        """Degrees; positive looking down."""
        _, y, z = self.direction.tolist()
        return math.degrees(math.atan2(y, -z))


class Expression(Mapping[str, float]):
    """ARKit's shapes by name, each from 0 to 1. It is read-only, and can be pickled."""

    def __init__(self, places: Mapping[str, int], values: Sequence[float]) -> None:
        """`places` gives each name's index in `values`. Faces share it, to be quick to make."""
        self._places, self._values = places, values

    def __getitem__(self, name: str) -> float:
        return self._values[self._places[name]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def items(self) -> ItemsView[str, float]:
        """Several times quicker than `Mapping`'s."""
        return {name: self._values[place] for name, place in self._places.items()}.items()

    def __repr__(self) -> str:
        return f"Expression({dict(self)})"


class Evidence(NamedTuple):
    """How LEAR came to a fit, in the picture's pixels. One vote per test location."""

    regions: np.ndarray
    """(68, 3): x, y and radius of each point's first sampling region."""
    point: np.ndarray
    """(n,): the point that each vote is for."""
    locations: np.ndarray
    """(n, 2): the test locations."""
    votes: np.ndarray
    """(n, 2): where each test location puts its point."""
    weights: np.ndarray
    """(n,): each vote's likelihood, from 0 to 1."""


@dataclass(frozen=True, slots=True, eq=False)
class Face:
    """One face in one picture. It is immutable, and so are its arrays."""

    id: int
    """One person's track; in a photo, faces count from the largest."""
    points: np.ndarray
    """float32 (68, 2): x then y, with pixel centres at whole numbers, in iBUG order."""
    confidence: np.ndarray
    """(68,): probability of lying within 8% of the outer eye-corner distance of the truth, or of
    0.55 of the face's size if that is more, as it is in profile."""
    visibility: np.ndarray
    """(68,): probability of not being covered, turned away or outside; NaN if unknown."""
    score: float
    """Probability that this is a well-fitted face."""
    mode: Mode | None
    pose: Pose
    evidence: Evidence | None = None
    """Sampling regions and votes, when asked for with `explain`."""
    points_3d: np.ndarray = field(default_factory=lambda: np.full((POINTS, 3), np.nan, np.float32))
    """float32 (68, 3): mm in the camera's axes, each on the ray through its place in `points`."""
    irises: np.ndarray = field(default_factory=lambda: np.full((2, 2), np.nan, np.float32))
    """float32 (2, 2): the centres, the subject's right first; NaN for a shut or hidden eye."""
    gaze: Gaze = field(default_factory=lambda: Gaze(np.full(3, np.nan), math.nan))
    expression: Mapping[str, float] = field(default_factory=lambda: Expression({}, ()))
    """From ARKit's names to values from 0 to 1. Left is the subject's."""
    change: float = math.nan
    """Mean grey levels by which the face differs from the frame before; NaN in its first."""

    def __post_init__(self) -> None:
        self.points.setflags(write=False)
        self.points_3d.setflags(write=False)
        self.irises.setflags(write=False)
        self.confidence.setflags(write=False)
        self.visibility.setflags(write=False)
        for array in self.evidence or ():
            array.setflags(write=False)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return _rebuilt(self)

    @property
    def box(self) -> Box:
        """The bounds of the points."""
        return bounds(self.points)


def bounds(points: np.ndarray) -> Box:
    """The smallest box around points (n, 2)."""
    axes = points.T.copy()
    axes.sort()  # several times quicker than minima and maxima
    return Box(axes.item(0, 0), axes.item(1, 0), axes.item(0, -1), axes.item(1, -1))


def checked_box(box: Sequence[Any], name: str) -> Box:
    try:
        corners = Box(*map(float, box))
    except (TypeError, ValueError):
        raise InputError(
            f"{name} must be four numbers (left, top, right, bottom), not {reprlib.repr(box)}"
        ) from None
    if not all(abs(corner) < 1e6 for corner in corners):
        raise InputError(f"{name} {tuple(corners)} must be finite, and under a million pixels")
    if not (corners.left < corners.right and corners.top < corners.bottom):
        raise InputError(
            f"{name} {tuple(corners)} must have left < right and top < bottom, in pixels"
        )
    return corners


def _rebuilt(result: "Face | Pose | Gaze") -> tuple[type, tuple[object, ...]]:
    """Copy through the constructor, so that the copy's arrays are read-only too."""
    return type(result), tuple(getattr(result, each.name) for each in fields(result))
