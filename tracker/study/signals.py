"""The few numbers of each face that a summary needs, from a table or from `Tracks`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from tracker.errors import InputError
from tracker.tables.reader import read_columns, rotation_of
from tracker.tables.tracks import Tracks, column_of

ANGLES = ("pose_Rx", "pose_Ry", "pose_Rz")
POSITION = ("pose_Tx", "pose_Ty", "pose_Tz")
GAZE = ("gaze_0_x", "gaze_0_y", "gaze_0_z")
GAZE_ANGLES = ("gaze_pitch", "gaze_yaw")
BLINK, SMILE = ("eyeBlinkRight", "eyeBlinkLeft"), ("mouthSmileRight", "mouthSmileLeft")
LIPS = ("v_48", "v_51", "v_54", "v_57")
LIDS = ("v_37", "v_38", "v_40", "v_41"), ("v_43", "v_44", "v_46", "v_47")
IRISES = ("iris_0_x", "iris_1_x")
POINTS = (8, 27, 36, 37, 41, 44, 45, 46, 62, 66)
NEEDED = ("frame", "timestamp", *(f"{axis}_{point}" for axis in "xy" for point in POINTS))
READ = (
    *NEEDED,
    *("face_id", "confidence", "change", "gaze_confidence", "jawOpen", "browInnerUp"),
    *(*POSITION, *GAZE, *GAZE_ANGLES, *BLINK, *SMILE, *LIPS, *LIDS[0], *LIDS[1], *IRISES),
)
COLUMNS = (*READ, *ANGLES, "success")

MAX_GAP = 0.15  # seconds without a row that do not end a stretch
CUT = 150.0  # mm across the picture that no head moves from one frame to the next
# Up to this `eyeBlink`, every release gives an iris for an eye that it can see.
HAS_IRIS = 0.7
MIN_VISIBILITY = 0.5

Span = tuple[int, int]
"""A first and a last row."""


@dataclass(frozen=True)
class Signals:
    """Rows of faces, in the order of their frames. What is not known is NaN."""

    frame: np.ndarray
    """From 1."""
    time: np.ndarray
    duration: np.ndarray
    """Seconds for which the frame is shown."""
    id: np.ndarray
    score: np.ndarray
    change: np.ndarray
    """Grey levels; NaN in tables from before release 0.3.0."""
    points: np.ndarray
    """(n, k, 2): those of `POINTS`."""
    size: np.ndarray
    """Pixels between the eyes' outer corners, if the face were seen from the front."""
    angles: np.ndarray
    """(n, 3): the head's pitch, yaw and roll, in degrees."""
    position: np.ndarray
    gaze: np.ndarray
    gaze_angles: np.ndarray
    gaze_confidence: np.ndarray
    shut: np.ndarray
    """(n, 2): each eye's `eyeBlink`."""
    eyes_visibility: np.ndarray
    """(n, 2)."""
    lids_apart: np.ndarray
    """In pixels."""
    smile: np.ndarray
    jaw: np.ndarray
    brows: np.ndarray
    lips_visibility: np.ndarray
    lips_apart: np.ndarray
    """In pixels."""

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return type(self)(*(getattr(self, name)[rows] for name in self.__dataclass_fields__))

    @cached_property
    def rotation(self) -> np.ndarray:
        return np.moveaxis(rotation_of(np.radians(self.angles.T)), -1, 0)

    @cached_property
    def apparent_rotation(self) -> np.ndarray:
        """The head's rotation for a camera that is turned to look straight at it."""
        with np.errstate(invalid="ignore", divide="ignore"):
            x, y, z = self.position.T / np.linalg.norm(self.position, axis=1)
            xx, xy, yy = x * x / (1 + z), x * y / (1 + z), y * y / (1 + z)
        to_face = np.array([[1 - xx, -xy, -x], [-xy, 1 - yy, -y], [x, y, z]])
        return np.moveaxis(to_face, -1, 0) @ self.rotation

    @property
    def line_of_sight(self) -> np.ndarray:
        """(n, 3): the direction from the camera to the head, in the head's axes."""
        return self.apparent_rotation[:, 2]

    @property
    def turn(self) -> np.ndarray:
        """The degrees by which the head faces away from the camera."""
        return np.degrees(np.arccos(self.line_of_sight[:, 2].clip(-1, 1)))

    def stretches(self, usable: np.ndarray) -> Iterator[tuple[int, Self]]:
        """Each run of one person's `usable` rows with no gap or cut, after its first row."""
        rows = np.flatnonzero(usable)
        apart = (np.diff(self.frame[rows]) > 1) & (np.diff(self.time[rows]) > MAX_GAP)
        moved = np.linalg.norm(np.diff(self.position[rows, :2], axis=0), axis=1) > CUT
        ends = apart | moved | (np.diff(self.id[rows]) != 0)
        for run in np.split(rows, np.flatnonzero(ends) + 1):
            if len(run) > 1:
                yield int(run[0]), self[run[0] : run[-1] + 1]

    def seconds_of(self, span: Span) -> float:
        return float(self.duration[span[0] : span[1] + 1].sum())

    def lasting(self, mask: np.ndarray, seconds: float) -> np.ndarray:
        """The rows of `mask` in runs that last this long."""
        spans = (span for span in spans_of(mask) if self.seconds_of(span) >= seconds)
        return rows_of(spans, len(self))

    def rows_in(self, seconds: float) -> int:
        """How many rows last that long; one at least."""
        return max(round(seconds / np.fmax(self.duration.mean(), 1e-3)), 1)


class Recording(NamedTuple):
    """One input's results."""

    faces: Signals
    times: np.ndarray
    """Of every frame that is listed, with a face or without."""
    frames: int
    seconds: float
    """NaN for a photo."""


def read_recording(table: Path) -> Recording:
    columns = read_columns(table, COLUMNS, NEEDED)
    if not np.isfinite([columns["frame"], columns["timestamp"]]).all():
        raise InputError(f"{table}: a row has no frame or no timestamp")
    return recording_of_columns(columns)


def recording_of_columns(columns: Mapping[str, np.ndarray]) -> Recording:
    """From a table's `COLUMNS`."""
    return _recording(columns, np.degrees(_stacked(columns, ANGLES)), columns["success"] != 0)


def recording_of(tracks: Tracks) -> Recording:
    columns = {name: column_of(tracks, name).astype(float) for name in READ}
    angles = np.column_stack([tracks.pitch, tracks.yaw, tracks.roll]).astype(float)
    return _recording(columns, angles, tracks.id >= 0)


def degrees_between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each pair of vectors (n, 3)."""
    sines = np.linalg.norm(np.cross(first, second), axis=1)
    return np.degrees(np.arctan2(sines, (first * second).sum(axis=1)))


def spans_of(mask: np.ndarray) -> list[Span]:
    """The runs of true rows."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    return [(first, end - 1) for first, end in edges.tolist()]


def rows_of(spans: Iterable[Span], count: int) -> np.ndarray:
    """Which of `count` rows lie in a span."""
    mask = np.zeros(count, bool)
    for first, last in spans:
        mask[first : last + 1] = True
    return mask


def _recording(
    columns: Mapping[str, np.ndarray], angles: np.ndarray, success: np.ndarray
) -> Recording:
    def apart(first: int, second: int) -> np.ndarray:
        return np.hypot(*(columns[f"{a}_{first}"] - columns[f"{a}_{second}"] for a in "xy"))

    shut = _stacked(columns, BLINK)
    # Both nets judge whether an eye shows. The eye net says no by giving an open eye no iris.
    eyes_visibility = np.column_stack([_stacked(columns, lids).mean(axis=1) for lids in LIDS])
    eyes_visibility[(shut < HAS_IRIS) & np.isnan(_stacked(columns, IRISES))] = 0

    frames, firsts, frame_of_row = np.unique(
        columns["frame"], return_index=True, return_inverse=True
    )
    times = columns["timestamp"][firsts]
    # A slow live run skips a few frames, for which the last one stands. Longer gaps were cut out.
    gaps = np.maximum(np.diff(times), 0)
    steps = np.where(gaps <= MAX_GAP, gaps, gaps / np.diff(frames))
    durations = np.append(steps, np.median(steps) if len(steps) else np.nan)
    rows = Signals(
        frame=columns["frame"].astype(int),
        time=columns["timestamp"],
        duration=durations[frame_of_row],
        id=np.nan_to_num(columns["face_id"]).astype(int),
        score=np.nan_to_num(columns["confidence"], nan=1),
        change=columns["change"],
        points=np.stack([_stacked(columns, (f"x_{n}", f"y_{n}")) for n in POINTS], axis=1),
        size=np.maximum(apart(36, 45), 0.75 * apart(27, 8)),  # the second holds up in profile
        angles=angles,
        position=_stacked(columns, POSITION),
        gaze=_stacked(columns, GAZE),
        gaze_angles=_stacked(columns, GAZE_ANGLES),
        gaze_confidence=columns["gaze_confidence"],
        shut=shut,
        eyes_visibility=eyes_visibility,
        lids_apart=(apart(37, 41) + apart(44, 46)) / 2,
        smile=_stacked(columns, SMILE).mean(axis=1),
        jaw=columns["jawOpen"],
        brows=columns["browInnerUp"],
        lips_visibility=_stacked(columns, LIPS).mean(axis=1),
        lips_apart=apart(62, 66),
    )
    found = np.flatnonzero(success & (rows.size > 0))
    faces = rows[found[np.argsort(rows.frame[found], kind="stable")]]
    count = int(frames[-1] - frames[0]) + 1
    return Recording(faces, times, count, float(times[-1] + durations[-1] - times[0]))


def _stacked(columns: Mapping[str, np.ndarray], names: tuple[str, ...]) -> np.ndarray:
    return np.column_stack([columns[name] for name in names])
