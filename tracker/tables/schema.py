"""A face's fields, listed once: every table format, `Tracks` and the reader follow `FIELDS`.

A table has one row for each face in each frame, and one for a frame with no face.
"""

import dataclasses
import math
from collections.abc import Iterator, Sequence

import numpy as np

from tracker.details.shapes import SHAPES
from tracker.face import Face, Gaze, Mode, Pose
from tracker.markup import POINTS
from tracker.media.frame import Frame
from tracker.tables.field import Alias, Field, MappingField, TupleField
from tracker.version import RELEASE_NUMBER

# Goes up when a stored column or field changes its meaning; adding one does not.
FORMAT = 1


def per_point(prefix: str) -> list[str]:
    return [f"{prefix}_{point}" for point in range(POINTS)]


def per_axis(*prefixes: str) -> list[tuple[str, ...]]:
    """Names for an array (68, axes)."""
    return list(zip(*map(per_point, prefixes), strict=True))


def _radians(face: Face) -> list[float]:
    return [math.radians(angle) for angle in face.pose.angles]


def _gaze_angles(face: Face) -> list[float]:
    """OpenFace's: radians, positive towards the picture's right and bottom."""
    x, y, z = face.gaze.direction.tolist()
    return [math.atan2(x, -z), math.atan2(y, -z)]


# In the order of their columns. New ones go last, so that the others keep their places.
FIELDS = (
    Field(
        "id",
        "face_id",
        0,
        meaning="The person's id, from 0 in each file. In a photo, 0 is the largest face.",
    ),
    Field(
        "score",
        "confidence",
        meaning="The face's score: the probability that this is a well-fitted face.",
    ),
    Field(
        "pose.translation",
        ["pose_Tx", "pose_Ty", "pose_Tz"],
        2,
        name="translation",
        meaning="The head's position in the camera's axes, in mm.",
    ),
    Alias(
        "radians",
        ["pose_Rx", "pose_Ry", "pose_Rz"],
        5,
        _radians,
        meaning="Pitch, yaw and roll in radians.",
    ),
    Field(
        "points",
        per_axis("x", "y"),
        order="F",
        meaning="The points, in the upright frame's own pixels, even if those are not square.",
    ),
    Field("confidence", per_point("c"), meaning="Each point's confidence, from 0 to 1."),
    Field(
        "visibility",
        per_point("v"),
        meaning="Each point's visibility, from 0 to 1. Empty with `lgbp` and `ferns`.",
    ),
    Field("pose.yaw", "yaw", name="yaw", meaning="Degrees, positive towards the subject's right."),
    Field("pose.pitch", "pitch", name="pitch", meaning="Degrees, positive with the head down."),
    Field("pose.roll", "roll", name="roll", meaning="Degrees, positive clockwise in the picture."),
    TupleField("mode", Mode, 0, meaning="The modes that the fit used. Empty with `ferns`."),
    Field(
        "pose.rotation",
        [[f"rotation_{row}{column}" for column in range(3)] for row in range(3)],
        6,
        name="rotation",
        dtype=np.float64,
        meaning="The head's rotation matrix, row by row. Near profile, use it instead of angles.",
    ),
    # A number, because programs may take every cell for one.
    Alias(
        "release",
        ["lear_release"],
        0,
        lambda face: [RELEASE_NUMBER],
        meaning="The release, as 10000 * major + 100 * minor + patch: 200 is 0.2.0.",
    ),
    Field(
        "points_3d",
        per_axis("X", "Y", "Z"),
        2,
        order="F",
        meaning="The points in the camera's axes, in mm.",
    ),
    Field(
        "irises",
        [["iris_0_x", "iris_0_y"], ["iris_1_x", "iris_1_y"]],
        meaning="The irises' centres in pixels; 0 is the right eye. Empty if shut or hidden.",
    ),
    Field(
        "gaze.direction",
        ["gaze_0_x", "gaze_0_y", "gaze_0_z"],
        5,
        meaning="The gaze of both eyes, as a unit vector. Empty with no iris in sight.",
    ),
    Alias(
        "gaze_1",
        ["gaze_1_x", "gaze_1_y", "gaze_1_z"],
        5,
        lambda face: face.gaze.direction,
        meaning="The same again, because OpenFace has a vector for each eye.",
    ),
    Alias(
        "gaze_angle",
        ["gaze_angle_x", "gaze_angle_y"],
        5,
        _gaze_angles,
        meaning="The gaze in radians, positive towards the picture's right and bottom.",
    ),
    Field("gaze.yaw", "gaze_yaw", meaning="Degrees, signed as `yaw`."),
    Field("gaze.pitch", "gaze_pitch", meaning="Degrees, signed as `pitch`."),
    Field("gaze.confidence", "gaze_confidence", meaning="How far to trust the gaze, from 0 to 1."),
    MappingField("expression", SHAPES, meaning="Each expression shape, from 0 to 1."),
    Field(
        "change",
        "change",
        meaning="Mean grey levels by which the face differs from the frame before: 0 if repeated.",
    ),
)
FACE_FIELDS = tuple(field for field in FIELDS if not isinstance(field, Alias))

# OpenFace puts the frame's three columns around a face's first two.
_LAYOUT = (
    Field("frame", "frame", 0, meaning="The frame's number, from 1 (from 0 in Python)."),
    FIELDS[0],
    Field("time", "timestamp", 6, dtype=np.float64, meaning="Seconds from the first frame."),
    FIELDS[1],
    Field("success", "success", 0, meaning="1 with a face, 0 without."),
    *FIELDS[2:],
)
COLUMNS = {column: field for field in _LAYOUT for column in field.columns}
NAMES = list(COLUMNS)
AT = {
    field.name: slice(NAMES.index(field.columns[0]), NAMES.index(field.columns[-1]) + 1)
    for field in _LAYOUT
}
"""Where each field's cells lie in a row."""


def rows(frame: Frame, faces: list[Face]) -> Iterator[np.ndarray]:
    """A frame's rows, as float64 in the order of `NAMES`. An empty cell is NaN."""
    return rows_at(frame.index + 1, frame.time, faces)


def rows_at(number: int, time: float, faces: Sequence[Face]) -> Iterator[np.ndarray]:
    """`rows`, for the frame with this number, from 1."""
    if not faces:
        start = [number, math.nan, time, math.nan, 0]
        yield np.array(start + [math.nan] * (len(NAMES) - len(start)))
    for face in faces:
        start = [number, face.id, time, face.score, 1]
        yield np.concatenate([start, *[field.cells(face) for field in FIELDS[2:]]], dtype=float)


def face_of(row: np.ndarray) -> Face:
    """The face of a row. A field that is a plain attribute of `Face` needs no line here."""
    values = {field.name: field.value(row[AT[field.name]]) for field in FACE_FIELDS}
    values["pose"] = Pose(values["rotation"], values["translation"])
    values["gaze"] = Gaze(values["gaze_direction"], values["gaze_confidence"])
    known = (part.name for part in dataclasses.fields(Face) if part.init and part.name in values)
    return Face(**{name: values[name] for name in known})
