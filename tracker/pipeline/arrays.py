"""`track_file`: a whole file's results as arrays."""

from dataclasses import dataclass
from os import PathLike
from typing import Any, Self

import numpy as np

from tracker.batch.job import tracked
from tracker.defaults import DEFAULT_RATE
from tracker.media.read.video import open_video
from tracker.pipeline.loop import run
from tracker.tables.schema import AT, points_of, rotation_of
from tracker.tables.writers import Table
from tracker.tracking.tracker import Tracker


@dataclass(frozen=True, eq=False)
class Tracks:
    """The rows of the CSV: one for each face in each frame, and one for a frame with no face.

    Fields are named as in `Face` and `Pose`. What is missing is NaN, or -1 among integers.
    """

    frame: np.ndarray
    """(n,): the frame's index, from 0."""
    time: np.ndarray
    id: np.ndarray
    score: np.ndarray
    points: np.ndarray
    """(n, 68, 2)"""
    confidence: np.ndarray
    """(n, 68)"""
    visibility: np.ndarray
    """(n, 68)"""
    yaw: np.ndarray
    pitch: np.ndarray
    roll: np.ndarray
    rotation: np.ndarray
    """(n, 3, 3)"""
    translation: np.ndarray
    """(n, 3)"""
    mode: np.ndarray
    """(n, 4): pose, left eye, right eye, mouth."""

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def ids(self) -> list[int]:
        """Everyone who was seen."""
        return np.unique(self.id[self.id >= 0]).tolist()

    def of(self, id: int) -> Self:
        """One person's rows."""
        return type(self)(**{name: rows[self.id == id] for name, rows in vars(self).items()})


def track_file(
    path: str | PathLike[str],
    model: str | PathLike[str] = "default",
    *,
    start: float = 0.0,
    end: float | None = None,
    fps: float = DEFAULT_RATE,
    **options: Any,
) -> Tracks:
    """Track anything that `open_video` opens, as `lear track` does. `options` are `Tracker`'s."""
    gathered = Table()
    with open_video(path, start, end, fps=fps) as video:
        run(tracked(Tracker(model, **options), video), [gathered])
    table = gathered.take()

    def whole(group: str) -> np.ndarray:
        return np.nan_to_num(table[:, AT[group]], nan=-1).astype(np.int64)

    def real(group: str) -> np.ndarray:
        return table[:, AT[group]].astype(np.float32)

    yaw, pitch, roll = real("degrees").T
    return Tracks(
        frame=whole("frame")[:, 0] - 1,
        time=table[:, AT["time"].start].copy(),
        id=whole("id")[:, 0],
        score=real("score")[:, 0],
        points=points_of(table),
        confidence=real("confidence"),
        visibility=real("visibility"),
        yaw=yaw,
        pitch=pitch,
        roll=roll,
        rotation=rotation_of(table),
        translation=real("translation"),
        mode=whole("mode"),
    )
