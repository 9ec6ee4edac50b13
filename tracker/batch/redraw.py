"""The overlay again, from saved results."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tracker.atomic import atomic_write
from tracker.defaults import DEFAULT_RATE
from tracker.errors import InputError, MediaError
from tracker.face import Face
from tracker.media.frame import Frame
from tracker.media.read.files import is_photo
from tracker.media.read.video import open_video
from tracker.pipeline.loop import run
from tracker.pipeline.overlay import overlay_file
from tracker.tables.reader import read_csv
from tracker.tables.schema import AT, face_of


def redraw(source: Path, table: Path, target: Path, fps: float | None = None) -> None:
    """Draw the frames from the table's first to its last. A damaged video is drawn, then raises."""
    if target.exists() and any(path.exists() and target.samefile(path) for path in (source, table)):
        raise InputError(f"{target}: the overlay would overwrite an input")
    saved = read_csv(table, is_photo(source))
    first, last = min(saved), max(saved)
    damage: list[MediaError] = []

    def replayed() -> Iterator[tuple[Frame, list[Face]]]:
        read = 0
        try:
            for frame in video:
                if frame.index >= first:
                    yield frame, [face_of(row) for row in saved.get(frame.index, [])]
                if (read := frame.index + 1) > last:
                    return
        except MediaError as error:
            if read <= first:
                raise
            damage.append(error)
        else:
            raise InputError(f"{table}: it goes up to frame {last + 1}, but {source} has {read}")

    with (
        open_video(source, fps=fps or _rate_of(saved)) as video,
        atomic_write(target) as unfinished,
    ):
        run(replayed(), [overlay_file(unfinished, video)])
    if damage:
        raise damage[0]


def _rate_of(saved: dict[int, list[np.ndarray]]) -> float:
    """The rate that numbered pictures were given when they were tracked."""
    stamps = (
        (index, float(row[AT["time"].start])) for index, rows in saved.items() for row in rows
    )
    index, time = max(stamps, default=(0, 0.0))
    return round(index / time, 3) if index and 0 < time < 1000 * index else DEFAULT_RATE
