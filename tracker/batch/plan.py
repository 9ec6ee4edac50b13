"""From the command's inputs to jobs, each with a name that no other has."""

# ruff: noqa: PTH100, PTH112 - unlike pathlib's, these raise no error and follow no link

import itertools
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from tracker.batch.manifest import Manifest
from tracker.batch.request import Job
from tracker.media.read.files import (
    NUMBER_FIELD,
    PHOTO_SUFFIXES,
    VIDEO_SUFFIXES,
    cropped_name,
    files_under,
    is_overlay,
    is_photo,
    is_sequence,
    overlay_suffix,
)
from tracker.urls import is_url, redacted


def plan(inputs: Sequence[Path], out: Path, sequences: bool = False) -> tuple[list[Job], list[str]]:
    """The jobs, and a line for each URL, and each folder that gave none or could not be read.

    With `sequences`, the pictures in each folder are the frames of one video.
    """
    problems: list[str] = []
    found: dict[Path, tuple[Path, Path]] = {}
    folders = [path for path in inputs if os.path.isdir(path)]
    results = {path for path in inputs if _is_overlay_result(path) or is_crop(path)}
    caught = results if results != set(inputs) else set()  # by a wildcard, among the real inputs
    for given in inputs:
        if is_url(given):
            problems.append(f"{redacted(given)}: not a file; `lear live` follows streams")
            continue
        if given in folders:
            root = out / _absolute(given).name if len(folders) > 1 else out
            sources = [
                (path, root / path.relative_to(given).parent if path != given else out)
                for path in _media_under(given, sequences, problems)
            ]
            if not sources:
                problems.append(f"{given}: no videos or photos there")
        elif given in caught:
            continue
        else:
            sources = [(given, out)]
        for source, folder in sources:
            found.setdefault(_place(source), (source, folder))
    return _named(list(found.values())), problems


def job_of_file(source: Path, target: Path) -> Job:
    """For a result that the user names. An overlay goes with the other results of its name."""
    name = target.name.rsplit(".", 2)[0] if is_overlay(target) else ""
    return Job(source, target.parent, name or f"{target.name}~file")


def is_crop(path: Path) -> bool:
    """Whether `lear track` wrote it as a crop. A file that merely has such a name is the user's."""
    name = cropped_name(path)
    outputs = Manifest(Job(path, path.parent, name)).outputs if name else []
    return any(path.name in output.files for output in outputs)


def _is_overlay_result(path: Path) -> bool:
    return is_overlay(path) and path.name in Manifest(job_of_file(path, path)).owners()


def _media_under(folder: Path, sequences: bool, problems: list[str]) -> Iterator[Path]:
    for path in files_under(folder, problems):
        is_media = path.suffix.lower() in PHOTO_SUFFIXES | VIDEO_SUFFIXES
        if is_media and not is_overlay(path) and not is_crop(path):
            yield path.parent if sequences and is_photo(path) else path


def _named(sources: list[tuple[Path, Path]]) -> list[Job]:
    """Move jobs that clash on to their next choice of name, until none does."""
    choices = [enumerate(_choices(*source, number)) for number, source in enumerate(sources, 1)]
    chosen = [next(names) for names in choices]
    inputs = {_folded(path) for source, _ in sources for path in (_place(source), _real(source))}
    while True:
        claims, moving = defaultdict(list), set()
        for place, (_, job) in enumerate(chosen):
            name = _folded(_real(job.folder) / job.name)
            claims[name].append(place)
            if name + overlay_suffix(job.source) in inputs:
                moving.add(place)
        for rivals in claims.values():
            if len(rivals) > 1:  # those who have given way least do so now
                least = min(chosen[place][0] for place in rivals)
                moving.update(place for place in rivals if chosen[place][0] == least)
        if not moving:
            return [job for _, job in chosen]
        for place in moving:
            chosen[place] = next(choices[place])


def _choices(source: Path, folder: Path, number: int) -> Iterator[Job]:
    """The stem, the whole name, both again under more and more of the input's folders, a number."""
    *parents, name = _absolute(source).parts[1:] or ("frames",)
    stem = Path(name).stem
    if is_sequence(source):
        stem = name if source.is_dir() else NUMBER_FIELD.sub("", stem).strip("_-. ") or "frames"
    for depth in range(len(parents) + 1):
        under = folder.joinpath(*parents[len(parents) - depth :])
        if stem.strip("."):
            yield Job(source, under, stem)
        yield Job(source, under, name)
    for repeats in itertools.count(1):
        yield Job(source, folder, name + f"~{number}" * repeats)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _place(path: Path) -> Path:
    """The same for every spelling of one folder entry; two links to one file are two entries."""
    return _real(path.parent) / path.name


def _folded(path: Path) -> str:
    """Names that differ only in case or in Unicode form are one name on many disks."""
    return unicodedata.normalize("NFC", str(path)).casefold()
