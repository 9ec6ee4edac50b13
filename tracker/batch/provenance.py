"""What results are made from, in a form that is quick to compare."""

import functools
import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tracker.batch.request import Request
from tracker.media.read.files import is_sequence, pictures_of
from tracker.model_file import shipped_file
from tracker.pipeline.settings import Settings
from tracker.shipped import LANDMARK_MODELS, OTHER_MODELS
from tracker.tables import schema
from tracker.version import __version__

SAMPLE = 1 << 16


@dataclass(frozen=True)
class Provenance:
    """All that decides a result. An empty string stands for what is not known."""

    build: str
    source: str = field(default="", compare=False)
    """The input's file name."""
    place: str = field(default="", compare=False)
    """A hash of where the input was. It may move, and another may take its place."""
    content: str = ""
    """A hash of samples of the input: one that differs is certainly another input."""
    modified: str = ""
    """A hash of the input's times, which tell of changes between those samples."""
    span: str = ""
    settings: str = ""

    @property
    def identities(self) -> set[tuple[str, ...]]:
        """Results that share one are of the same file, which may have been touched or moved."""
        in_place = {(self.content, self.place)} if self.content else set()
        return {*in_place, (self.content, self.modified or self.place, self.source)}


def provenance_of(source: Path, request: Request | None = None) -> Provenance:
    """Without a `request`, for a result that no tracking goes into."""
    name, place = absolute(source).name, place_of(os.path.realpath(source))
    found = Provenance(build(), name, place, _sampled(_files_of(source)), modified(source))
    if request is None:
        return found
    settings = f"{described(request.settings)}, fps={request.fps:g}"
    return replace(found, span=f"{float(request.start)} to {request.end}", settings=settings)


@functools.cache
def build() -> str:
    """The release, and a hash of its shipped models and of its tables' format and columns."""
    models = [shipped_file(f"{name}.npz") for name in (*LANDMARK_MODELS, *OTHER_MODELS)]
    return f"{__version__}+{hash_of((_sampled(models), schema.FORMAT, schema.NAMES))[:12]}"


def modified(source: Path) -> str:
    return hash_of([stamp(path) for path in _files_of(source)])


def described(settings: Settings) -> str:
    """With the user's model files known by their content, wherever they are."""
    hashes: dict[str, Any] = {name: _sampled([path]) for name, path in own_models(settings).items()}
    return repr(replace(settings, **hashes))


def own_models(settings: Settings) -> dict[str, Path]:
    """The settings that name a file."""
    named = {"model": settings.model, "detector": settings.detector}
    return {
        setting: Path(name)
        for setting, name in named.items()
        if name not in LANDMARK_MODELS and os.path.isfile(name)  # noqa: PTH113 - never raises
    }


def stamp(path: Path) -> tuple[int, int] | None:
    """A file's size and time, if it is there."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def place_of(real_path: str) -> str:
    """Results get shared, and a path can name a person."""
    return hash_of(real_path)


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - unlike pathlib's, it follows no link


def hash_of(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def _files_of(source: Path) -> list[Path]:
    return pictures_of(source) if is_sequence(source) else [source]


def _sampled(files: Iterable[Path]) -> str:
    """A hash of sizes and of first, middle and last bytes. A model's last hold its checksums."""
    digest = hashlib.sha256()
    for path in files:
        size, _ = stamp(path) or (0, 0)
        digest.update(repr(size).encode())
        if not size:  # reading it will name the fault
            continue
        with suppress(OSError), path.open("rb") as file:
            for place in (0, size // 2, max(size - SAMPLE, 0)):
                file.seek(place)
                digest.update(file.read(SAMPLE))
    return digest.hexdigest()
