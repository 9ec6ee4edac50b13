"""The kinds of output that tracking an input can give: each one's file, and its writer."""

import functools
from pathlib import Path

from tracker.batch.request import Job
from tracker.batch.staging import PathOf
from tracker.crops.writers import CropPhotos, CropVideos
from tracker.media.read.files import is_photo, overlay_suffix
from tracker.media.read.video import Video
from tracker.pipeline.loop import Sink
from tracker.pipeline.overlay import overlay_file
from tracker.report.digest import DigestWriter
from tracker.tables.writers import CsvWriter, JsonLinesWriter, ParquetWriter, PtsWriter


def file_name(kind: str, job: Job) -> str | None:
    """Its path in the job's folder. Of crops, the first id's; None for `.pts` files."""
    match kind.split("-"):
        case ["overlay"]:
            return job.name + overlay_suffix(job.source)
        case ["report"]:
            return job.digest.name
        case ["pts"]:
            return None
        case [part, _]:
            return _crop_name(job, part, 0)
        case _:
            return f"{job.name}.{kind}"


def writer(kind: str, path_of: PathOf, job: Job, video: Video) -> Sink:
    if (name := file_name(kind, job)) is None:
        return PtsWriter(path_of, job.name, is_photo(job.source))
    path = path_of(name)
    match kind.split("-"):
        case ["csv"]:
            return CsvWriter(path)
        case ["overlay"]:
            return overlay_file(path, video)
        case ["parquet"]:
            return ParquetWriter(path)
        case ["jsonl"]:
            return JsonLinesWriter(path, job.source.name)
        case [part, size]:
            return _crop_writer(path_of, job, part, int(size), video.rate)
        case _:
            return DigestWriter(path)


def _crop_name(job: Job, part: str, id: int) -> str:
    return f"{job.name}.{part}_{id}.{'png' if is_photo(job.source) else 'mp4'}"


def _crop_writer(path_of: PathOf, job: Job, part: str, size: int, rate: float) -> Sink:
    @functools.cache
    def path_of_id(id: int) -> Path:
        return path_of(_crop_name(job, part, id))

    if is_photo(job.source):
        return CropPhotos(path_of_id, part, size)
    return CropVideos(path_of_id, part, size, rate)
