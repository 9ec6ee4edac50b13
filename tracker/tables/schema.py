"""The results table: OpenFace's columns, then ours. One row per face, or per frame without one."""

import math
from collections.abc import Iterator

import numpy as np

from tracker.face import Face, Mode, Pose
from tracker.markup import POINTS
from tracker.media.frame import Frame

# Goes up when a stored column or field changes its meaning; adding one does not.
FORMAT = 1


def _per_point(prefix: str) -> list[str]:
    return [f"{prefix}_{point}" for point in range(POINTS)]


# Each group's column names, and the decimals that text keeps of them.
GROUPS: dict[str, tuple[list[str], int]] = {
    "frame": (["frame"], 0),
    "id": (["face_id"], 0),
    "time": (["timestamp"], 6),
    "score": (["confidence"], 3),
    "success": (["success"], 0),
    "translation": (["pose_Tx", "pose_Ty", "pose_Tz"], 2),
    "radians": (["pose_Rx", "pose_Ry", "pose_Rz"], 5),
    "x": (_per_point("x"), 3),
    "y": (_per_point("y"), 3),
    "confidence": (_per_point("c"), 3),
    "visibility": (_per_point("v"), 3),
    "degrees": (["yaw", "pitch", "roll"], 3),
    "mode": ([f"mode_{name}" for name in Mode._fields], 0),
}
NAMES = [name for names, _ in GROUPS.values() for name in names]
DECIMALS = [decimals for names, decimals in GROUPS.values() for _ in names]
AT = {
    group: slice(NAMES.index(names[0]), NAMES.index(names[-1]) + 1)
    for group, (names, _) in GROUPS.items()
}


def rows(frame: Frame, faces: list[Face]) -> Iterator[list[float]]:
    """A frame's rows, in the order of `NAMES`. An empty cell is NaN."""
    if not faces:
        start = [frame.index + 1, math.nan, frame.time, math.nan, 0]
        yield start + [math.nan] * (len(NAMES) - len(start))
    for face in faces:
        yaw, pitch, roll = face.pose.yaw, face.pose.pitch, face.pose.roll
        yield [
            *(frame.index + 1, face.id, frame.time, face.score, 1),
            *face.pose.translation.tolist(),
            *map(math.radians, (pitch, yaw, roll)),
            *face.points.T.ravel().tolist(),
            *face.confidence.tolist(),
            *face.visibility.tolist(),
            *(yaw, pitch, roll),
            *(face.mode or [math.nan] * len(Mode._fields)),
        ]


def face_of(row: np.ndarray) -> Face:
    """The face of a row. Of cells that other programs lack, only the points are needed."""
    mode = row[AT["mode"]]
    (score,) = np.nan_to_num(row[AT["score"]], nan=1).tolist()
    return Face(
        id=int(np.nan_to_num(row[AT["id"]])[0]),
        points=points_of(row),
        confidence=np.nan_to_num(row[AT["confidence"]], nan=score),
        visibility=row[AT["visibility"]],
        score=score,
        mode=None if np.isnan(mode).any() else Mode(*map(int, mode)),
        pose=Pose(rotation_of(row), row[AT["translation"]]),
    )


def points_of(table: np.ndarray) -> np.ndarray:
    """(..., 68, 2) from rows (..., columns)."""
    return np.stack([table[..., AT["x"]], table[..., AT["y"]]], axis=-1, dtype=np.float32)


def rotation_of(table: np.ndarray) -> np.ndarray:
    """(..., 3, 3) from rows (..., columns): Rx(pitch) Ry(yaw) Rz(roll)."""
    angles = np.moveaxis(table[..., AT["radians"]], -1, 0)
    (cx, cy, cz), (sx, sy, sz) = np.cos(angles), np.sin(angles)
    matrix = [
        [cy * cz, -cy * sz, sy],
        [cx * sz + sx * sy * cz, cx * cz - sx * sy * sz, -sx * cy],
        [sx * sz - cx * sy * cz, sx * cz + cx * sy * sz, cx * cy],
    ]
    return np.moveaxis(np.array(matrix), (0, 1), (-2, -1))
