"""From the command's inputs to jobs, each with a name that no other has."""

# ruff: noqa: PTH112 - unlike pathlib's, these raise no error and follow no link

import functools
import itertools
import os
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tracker.batch.manifest import Manifest
from tracker.batch.provenance import absolute, place_of, provenance_of
from tracker.batch.records import Records
from tracker.batch.request import Job
from tracker.media.read.files import (
    NUMBER_FIELD,
    PHOTO_SUFFIXES,
    VIDEO_SUFFIXES,
    files_under,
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
    records = Records()
    results = set(filter(records.is_result, inputs))
    caught = results if results != set(inputs) else set()  # by a wildcard, among the real inputs
    for given in inputs:
        if is_url(given):
            problems.append(f"{redacted(given)}: not a file; `lear live` follows streams")
            continue
        if given in folders:
            root = out / absolute(given).name if len(folders) > 1 else out
            sources = [
                (path, root / path.relative_to(given).parent if path != given else out)
                for path in _media_under(given, sequences, records, problems)
            ]
            if not sources:
                problems.append(f"{given}: no videos or photos there")
        elif given in caught:
            continue
        else:
            sources = [(given, out)]
        for source, folder in sources:
            found.setdefault(_place(source), (source, folder))
    earlier = _tracked_before([source for source, _ in found.values()], out)
    return _named(list(found.values()), earlier), problems


def _media_under(
    folder: Path, sequences: bool, records: Records, problems: list[str]
) -> Iterator[Path]:
    for path in files_under(folder, problems):
        if path.suffix.lower() in PHOTO_SUFFIXES | VIDEO_SUFFIXES and not records.is_result(path):
            yield path.parent if sequences and is_photo(path) else path


def _tracked_before(sources: list[Path], out: Path) -> dict[Path, Job]:
    """The jobs of inputs that have results in `out`, under any name that some command gives."""
    places = {place_of(os.path.realpath(source)) for source in sources}
    found: dict[Job, Path] = {}
    has_records = functools.cache(lambda folder: os.path.isdir(folder / Job.PRIVATE))
    for source in sources:
        jobs = (job for job in _usual_choices(source, out) if has_records(job.folder))
        times = {job: time for job in jobs if (time := _time_tracked(job, places))}
        if times:
            latest = max(times, key=times.__getitem__)
            found.setdefault(replace(latest, source=Path()), source)  # one input for each name
    return {source: replace(job, source=source) for job, source in found.items()}


def _time_tracked(job: Job, places: set[str]) -> int | None:
    """When the job's table was written, if it was for this input and any result is still there.

    `places` are those of all the command's inputs: one of them has not moved to become this one.
    """
    manifest = Manifest(job)
    table = manifest.latest("csv")
    if not table or table.kept or not manifest.owners():
        return None
    before = table.provenance
    with suppress(OSError):  # running it will name the fault
        now = provenance_of(job.source)
        if before.place == now.place:
            return table.time if before.content in ("", now.content) else None
        if before.place not in places and before.identities & now.identities:
            return table.time
    return None


def _named(sources: list[tuple[Path, Path]], earlier: Mapping[Path, Job]) -> list[Job]:
    """Move jobs that clash on to their next choice of name, until none does.

    An input with `earlier` results keeps their name, or it would be tracked and counted twice.
    """
    choices = [enumerate(_choices(*source, number)) for number, source in enumerate(sources, 1)]
    chosen = [
        (sys.maxsize, earlier[source]) if source in earlier else next(names)
        for (source, _), names in zip(sources, choices, strict=True)
    ]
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
    yield from _usual_choices(source, folder)
    for repeats in itertools.count(1):
        yield Job(source, folder, (absolute(source).name or "frames") + f"~{number}" * repeats)


def _usual_choices(source: Path, folder: Path) -> Iterator[Job]:
    """The stem, the whole name, and both again under more and more of the input's folders."""
    *parents, name = absolute(source).parts[1:] or ("frames",)
    stem = Path(name).stem
    if is_sequence(source):
        stem = name if source.is_dir() else NUMBER_FIELD.sub("", stem).strip("_-. ") or "frames"
    for depth in range(len(parents) + 1):
        under = folder.joinpath(*parents[len(parents) - depth :])
        if stem.strip("."):
            yield Job(source, under, stem)
        yield Job(source, under, name)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _place(path: Path) -> Path:
    """The same for every spelling of one folder entry; two links to one file are two entries."""
    return _real(path.parent) / path.name


def _folded(path: Path) -> str:
    """Names that differ only in case or in Unicode form are one name on many disks."""
    return unicodedata.normalize("NFC", str(path)).casefold()
