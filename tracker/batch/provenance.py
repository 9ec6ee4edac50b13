"""What results were made from, in a form that is quick to compare."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tracker.batch.request import Job, Request
from tracker.errors import MediaError
from tracker.media.read.files import is_sequence, pictures_of
from tracker.model_file import locate

SAMPLE = 1 << 16


def origin(job: Job, request: Request) -> dict[str, Any]:
    """All that decides a job's results."""
    return {
        "input": _fingerprint(_files_of(job.source)),
        "model": _fingerprint([locate(request.settings.model)], timed=False),
        "settings": repr(replace(request.settings, model="")),
        "span": [request.start, request.end, request.fps],
    }


def is_another_input(earlier: Path, source: Path) -> bool:
    """Whether `earlier` is still there, and `source` is no copy of it."""
    with suppress(MediaError):
        old, new = _files_of(earlier), _files_of(source)
        return any(map(stamp, old)) and _fingerprint(old, False) != _fingerprint(new, False)
    return False


def stamp(path: Path) -> list[int] | None:
    """A file's size and time, if it is there."""
    try:
        status = path.stat()
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns]


def _files_of(source: Path) -> list[Path]:
    return pictures_of(source) if is_sequence(source) else [source]


def _fingerprint(files: list[Path], timed: bool = True) -> str:
    """A hash of the files' sizes, times, and first, middle and last bytes."""
    digest = hashlib.sha256()
    for path in files:
        size, time = stamp(path) or (0, 0)
        digest.update(repr((size, timed and time)).encode())
        if not size:  # reading it will name the fault
            continue
        with suppress(OSError), path.open("rb") as file:
            for place in (0, size // 2, max(size - SAMPLE, 0)):
                file.seek(place)
                digest.update(file.read(SAMPLE))
    return digest.hexdigest()
