"""A face's fields, listed once: every table format, `Tracks` and the reader follow `FIELDS`.

A table has one row for each face in each frame, and one for a frame with no face.
"""

import dataclasses
import math
from collections.abc import Iterator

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
    Field("id", "face_id", 0),
    Field("score", "confidence"),
    Field("pose.translation", ["pose_Tx", "pose_Ty", "pose_Tz"], 2, name="translation"),
    Alias("radians", ["pose_Rx", "pose_Ry", "pose_Rz"], 5, _radians),
    Field("points", per_axis("x", "y"), order="F"),
    Field("confidence", per_point("c")),
    Field("visibility", per_point("v")),
    Field("pose.yaw", "yaw", name="yaw"),
    Field("pose.pitch", "pitch", name="pitch"),
    Field("pose.roll", "roll", name="roll"),
    TupleField("mode", Mode, 0),
    Field(
        "pose.rotation",
        [[f"rotation_{row}{column}" for column in range(3)] for row in range(3)],
        6,
        name="rotation",
        dtype=np.float64,
    ),
    # A number, because programs may take every cell for one.
    Alias("release", ["lear_release"], 0, lambda face: [RELEASE_NUMBER]),
    Field("points_3d", per_axis("X", "Y", "Z"), 2, order="F"),
    Field("irises", [["iris_0_x", "iris_0_y"], ["iris_1_x", "iris_1_y"]]),
    Field("gaze.direction", ["gaze_0_x", "gaze_0_y", "gaze_0_z"], 5),
    # OpenFace has a direction for each eye. Ours is of both.
    Alias("gaze_1", ["gaze_1_x", "gaze_1_y", "gaze_1_z"], 5, lambda face: face.gaze.direction),
    Alias("gaze_angle", ["gaze_angle_x", "gaze_angle_y"], 5, _gaze_angles),
    Field("gaze.yaw", "gaze_yaw"),
    Field("gaze.pitch", "gaze_pitch"),
    Field("gaze.confidence", "gaze_confidence"),
    MappingField("expression", SHAPES),
)
FACE_FIELDS = tuple(field for field in FIELDS if not isinstance(field, Alias))

# OpenFace puts the frame's three columns around a face's first two.
_LAYOUT = (
    Field("frame", "frame", 0),
    FIELDS[0],
    Field("time", "timestamp", 6, dtype=np.float64),
    FIELDS[1],
    Field("success", "success", 0),
    *FIELDS[2:],
)
COLUMNS = {column: field for field in _LAYOUT for column in field.columns}
NAMES = list(COLUMNS)
AT = {
    field.name: slice(NAMES.index(field.columns[0]), NAMES.index(field.columns[-1]) + 1)
    for field in _LAYOUT
}
"""Where each field's cells lie in a row."""


def rows(frame: Frame, faces: list[Face]) -> Iterator[list[float]]:
    """A frame's rows, in the order of `NAMES`. An empty cell is NaN."""
    if not faces:
        start = [frame.index + 1, math.nan, frame.time, math.nan, 0]
        yield start + [math.nan] * (len(NAMES) - len(start))
    for face in faces:
        row = [frame.index + 1, face.id, frame.time, face.score, 1]
        for field in FIELDS[2:]:
            row += field.cells(face)
        yield row


def face_of(row: np.ndarray) -> Face:
    """The face of a row. A field that is a plain attribute of `Face` needs no line here."""
    values = {field.name: field.value(row[AT[field.name]]) for field in FACE_FIELDS}
    values["pose"] = Pose(values["rotation"], values["translation"])
    values["gaze"] = Gaze(values["gaze_direction"], values["gaze_confidence"])
    known = (part.name for part in dataclasses.fields(Face) if part.init and part.name in values)
    return Face(**{name: values[name] for name in known})
