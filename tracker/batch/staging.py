"""Where a job's files lie until they are whole."""

import secrets
import shutil
from collections.abc import Callable
from pathlib import Path

from tracker.atomic import UNFINISHED
from tracker.batch.request import Job

PathOf = Callable[[str], Path]
"""Takes a file's name in the job's folder, and gives the path to write it to."""


class Staging:
    """Its files are numbered, since a result's own name or path may be near a system's limit."""

    def __init__(self, job: Job) -> None:
        self._folder = job.private / f"{secrets.token_hex(4)}{UNFINISHED}"
        self._paths: dict[str, dict[str, Path]] = {}

    def add(self, kind: str) -> PathOf:
        """Begin an output, which counts even if it gets no file."""
        # Not `mkdtemp`: on Windows, files that are moved out of its folders stay private.
        self._folder.mkdir(exist_ok=True)
        paths = self._paths[kind] = {}
        return lambda name: paths.setdefault(name, self._folder / f"{len(paths)}.{kind}")

    def files(self) -> dict[str, dict[str, Path]]:
        """For each kind, the files that were written, by their names."""
        return {
            kind: {name: path for name, path in paths.items() if path.is_file()}
            for kind, paths in self._paths.items()
        }


def has_staging(job: Job) -> bool:
    return any(job.private.glob(f"*{UNFINISHED}"))


def discard_staging(job: Job) -> None:
    """Also what a command that was killed has left."""
    for folder in job.private.glob(f"*{UNFINISHED}"):
        shutil.rmtree(folder, ignore_errors=True)
