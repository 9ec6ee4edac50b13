"""The kinds of output that tracking an input can give: each one's file, and its writer."""

from pathlib import Path

from tracker.atomic import UNFINISHED
from tracker.batch.request import Job
from tracker.media.read.files import is_photo, overlay_suffix
from tracker.media.read.video import Video
from tracker.pipeline.loop import Sink
from tracker.pipeline.overlay import overlay_file
from tracker.report.digest import DigestWriter
from tracker.tables.writers import CsvWriter, JsonLinesWriter, ParquetWriter, PtsWriter


def file_name(kind: str, job: Job) -> str | None:
    """Its path in the job's folder. None where the names depend on the faces found."""
    match kind:
        case "overlay":
            return job.name + overlay_suffix(job.source)
        case "report":
            return job.digest.relative_to(job.folder).as_posix()
        case "pts":
            return None
        case _:
            return f"{job.name}.{kind}"


def writer(kind: str, folder: Path, job: Job, video: Video) -> Sink:
    """The writer of one kind, into a `folder` that is laid out as the job's own."""
    path = folder / f"{file_name(kind, job)}{UNFINISHED}"
    match kind:
        case "csv":
            return CsvWriter(path)
        case "overlay":
            return overlay_file(path, video)
        case "parquet":
            return ParquetWriter(path)
        case "jsonl":
            return JsonLinesWriter(path, job.source.name)
        case "pts":
            return PtsWriter(folder, job.name, is_photo(job.source))
        case _:
            return DigestWriter(path)
