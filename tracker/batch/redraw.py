"""The overlay again, from saved results."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tracker.batch.names import NameTables
from tracker.batch.provenance import provenance_of
from tracker.batch.request import Outcome, job_of_file
from tracker.batch.results import claim
from tracker.batch.saved import saved_at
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


def redraw(source: Path, table: Path, target: Path, fps: float | None = None) -> Outcome:
    """Draw the frames from the table's first to its last. A damaged video is drawn up to there."""
    if target.exists() and any(path.exists() and target.samefile(path) for path in (source, table)):
        raise InputError(f"{target}: the overlay would overwrite an input")
    saved = read_csv(table, is_photo(source))
    names = NameTables().of(saved_at(table))
    first, last = min(saved), max(saved)
    outcome = Outcome(job_of_file(source, target))

    def replayed() -> Iterator[tuple[Frame, list[Face]]]:
        read = 0
        try:
            for frame in video:
                if frame.index > last:  # read one too far: only a whole video keeps all its sound
                    return
                if frame.index >= first:
                    faces = [face_of(row) for row in saved.get(frame.index, [])]
                    outcome.count(frame.index, bool(faces))
                    yield frame, faces
                read = frame.index + 1
        except MediaError as error:
            if not outcome.frames:
                raise
            outcome.error = str(error)
            return
        if read <= last:
            raise InputError(f"{table}: it goes up to frame {last + 1}, but {source} has {read}")

    with (
        open_video(source, fps=fps or _rate_of(saved)) as video,
        claim(outcome.job, provenance_of(source)) as results,
    ):
        results.check([target.name])
        staged = results.staging("overlay")(target.name)
        run(replayed(), [overlay_file(staged, video, names)])
        results.publish(outcome.covers, complete=not outcome.error)
        outcome.kept = results.kept
    return outcome


def _rate_of(saved: dict[int, list[np.ndarray]]) -> float:
    """The rate that numbered pictures were given when they were tracked."""
    stamps = (
        (index, float(row[AT["time"].start])) for index, rows in saved.items() for row in rows
    )
    index, time = max(stamps, default=(0, 0.0))
    return round(index / time, 3) if index and 0 < time < 1000 * index else DEFAULT_RATE
