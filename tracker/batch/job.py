"""One input, from its frames to its finished files."""

import math
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from tracker.batch.manifest import UNFINISHED, Record
from tracker.batch.provenance import origin
from tracker.batch.request import Job, Outcome, Request
from tracker.errors import MediaError
from tracker.face import Face
from tracker.media.frame import Frame
from tracker.media.read.files import is_photo, overlay_suffix
from tracker.media.read.video import Video, open_video
from tracker.pipeline.files import tracked
from tracker.pipeline.loop import Sink, Tracked, run
from tracker.pipeline.overlay import overlay_file
from tracker.pipeline.settings import Settings
from tracker.report.digest import DigestWriter
from tracker.tables.writers import CsvWriter, JsonLinesWriter, ParquetWriter, PtsWriter
from tracker.tracking.tracker import Tracker

Progress = Callable[[float], None]
"""Takes the share of an input that has been done."""

_kept = threading.local()


def process(job: Job, request: Request, progress: Progress = lambda _: None) -> Outcome:
    """Write whichever of the job's outputs are missing. The input's faults go in the outcome."""
    tracker = _reused_tracker(request.settings)
    outcome = Outcome(job)
    try:
        record = Record(job)
        # Taken before reading, so that a file that is still being copied is tracked again.
        source = origin(job, request)
        with (
            open_video(job.source, request.start, request.end, fps=request.fps) as video,
            record.staging() as staging,
        ):
            kinds = record.missing(request)
            record.check_names(kinds)
            counted = _counted(tracked(tracker, video), video, request, outcome, progress)
            run(counted, (writer(kind, staging / kind, job, video) for kind in kinds))
            if outcome.frames:
                record.publish(staging, None if outcome.error else source)
    except MediaError as error:
        return Outcome(job, error=str(error))
    except OSError as error:
        return Outcome(job, error=f"{job.source}: cannot write to {job.folder}: {error.strerror}")
    except Exception as error:  # one input must not end a night's work
        return Outcome(job, error=f"{job.source}: failed with {type(error).__name__}: {error}")
    return outcome


def _reused_tracker(settings: Settings) -> Tracker:
    """One a thread, because making it takes longer than a short clip does."""
    if getattr(_kept, "settings", None) != settings:
        _kept.tracker, _kept.settings = settings.tracker(), settings
    return _kept.tracker


def _counted(
    results: Tracked, video: Video, request: Request, outcome: Outcome, progress: Progress
) -> Iterator[tuple[Frame, list[Face]]]:
    """Pass results on. A reading error ends them normally, so that the rows so far are kept."""
    span = min(request.end or math.inf, video.duration or math.inf) - request.start
    try:
        for frame, faces in results:
            outcome.frames += 1
            outcome.frames_with_face += bool(faces)
            if outcome.frames % 16 == 0 and span > 0:
                progress(min((frame.time - request.start) / span, 1))
            yield frame, faces
    except MediaError as error:
        outcome.error = str(error)


def writer(kind: str, folder: Path, job: Job, video: Video) -> Sink:
    """The writer of one kind of output, in a `folder` laid out as the job's own will be."""
    folder.mkdir()

    def staged(suffix: str) -> Path:
        return folder / f"{job.name}{suffix}{UNFINISHED}"

    match kind:
        case "csv":
            return CsvWriter(staged(".csv"))
        case "overlay":
            return overlay_file(staged(overlay_suffix(job.source)), video)
        case "parquet":
            return ParquetWriter(staged(".parquet"))
        case "jsonl":
            return JsonLinesWriter(staged(".jsonl"), job.source.name)
        case "pts":
            return PtsWriter(folder, job.name, is_photo(job.source))
        case _:
            return DigestWriter(folder / job.digest.relative_to(job.folder))
