"""The way from `.pts` drafts back to their input, which training needs.

Results get shared, so a manifest holds only a relative path. If that would spell out the whole
absolute one, the path goes in a file that the user can see.
"""

import os
from contextlib import suppress
from pathlib import Path

from tracker.batch.request import Job

SUFFIX = ".source.txt"


def link_to(source: Path, job: Job) -> str:
    """The path from the job's folder, or nothing if the two share no folder but the root."""
    target, folder = os.path.realpath(source), os.path.realpath(job.folder)
    with suppress(ValueError):  # on two drives
        if Path(os.path.commonpath([target, folder])).name:
            return Path(os.path.relpath(target, folder)).as_posix()
    return ""


def link_file(job: Job) -> Path:
    return job.folder / f"{job.name}{SUFFIX}"


def write_link_file(path: Path, source: Path) -> None:
    path.write_bytes(os.fsencode(os.path.realpath(source)) + b"\n")


def linked_source(job: Job, link: str) -> Path | None:
    """The file comes first, so that the user can say where an input has gone."""
    with suppress(FileNotFoundError):
        link = link_file(job).read_text("utf-8-sig", "surrogateescape").strip("\r\n")
    return Path(os.path.realpath(job.folder / link)) if link else None
