"""What has been written for an input, and from what: how a batch knows where to go on."""

import itertools
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tracker.atomic import UNFINISHED, flush_to_disk
from tracker.batch.provenance import is_another_input, origin, stamp
from tracker.batch.request import Job, Request
from tracker.errors import MediaError
from tracker.tables.schema import FORMAT

TABLES = (".csv", ".jsonl", ".parquet")


class Record:
    """For each kind of output: what it was made from, and its files' sizes and times."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._path = job.private / "record.json"
        self._outputs: dict[str, Any] = {}
        self._input = job.source
        with suppress(OSError, ValueError, LookupError, TypeError):  # as good as none
            stored = json.loads(self._path.read_bytes())
            if stored["format"] == FORMAT:
                self._outputs, self._input = stored["outputs"], Path(stored["input"])

    def missing(self, request: Request) -> list[str]:
        """The outputs asked for that are not there, whole, from this input and these settings."""
        source = origin(self._job, request)
        return [
            kind
            for kind in request.outputs
            if kind not in self._outputs
            or self._outputs[kind]["origin"] != source
            or len(self.intact(kind)) < len(self._outputs[kind]["files"])
        ]

    def intact(self, kind: str) -> set[Path]:
        """The files of this kind that are as they were written."""
        return {self._job.folder / name for name in self._unchanged(kind, "files")}

    def _unchanged(self, kind: str, listing: str) -> dict[str, list[int]]:
        files = self._outputs.get(kind, {}).get(listing, {})
        return {n: then for n, then in files.items() if stamp(self._job.folder / n) == then}

    def check_names(self, kinds: Iterable[str]) -> None:
        """Refuse, before any work, to replace someone's own table or another input's results."""
        job, refusal = self._job, f"{self._job.source}: will not overwrite"
        for kind in kinds:
            table = job.folder / f"{job.name}.{kind}"
            if table.suffix in TABLES and kind not in self._outputs and stamp(table):
                raise MediaError(
                    f"{refusal} {table}, made elsewhere; move it, or use another folder"
                )
        has_results = any(self.intact(kind) for kind in self._outputs if kind != "report")
        if has_results and is_another_input(self._input, job.source):
            raise MediaError(f"{refusal} the results of {self._input}; use another folder")

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty folder in which to write, with one subfolder for each kind of output."""
        discard_unfinished(self._job)
        self._job.private.mkdir(parents=True, exist_ok=True)
        try:
            yield Path(tempfile.mkdtemp(UNFINISHED, dir=self._job.private))
        finally:
            discard_unfinished(self._job)

    def publish(self, staging: Path, source: dict[str, Any] | None) -> None:
        """Give the staged files their names. With no `source`, a rerun makes them again."""
        moves: dict[Path, Path] = {}
        outdated: set[Path] = set()
        for kind in list(staging.iterdir()):
            staged = {
                path.relative_to(kind).as_posix().removesuffix(UNFINISHED): path
                for path in kind.rglob("*")
                if path.is_file()
            }
            moves |= {self._job.folder / name: path for name, path in staged.items()}
            # If the moves are interrupted, the next run must still know the older files as ours.
            older = self._unchanged(kind.name, "older") | self._unchanged(kind.name, "files")
            outdated |= {self._job.folder / name for name in older}
            files = {name: stamp(path) for name, path in staged.items()}
            self._outputs[kind.name] = {"origin": source, "files": files, "older": older}
        changed = [target for target in moves.keys() - outdated if target.is_file()]
        if labels := min((target for target in changed if target.suffix == ".pts"), default=None):
            raise MediaError(f"{self._job.source}: will not overwrite the labels in {labels}")
        for target in changed:
            if target.suffix in TABLES:
                _set_aside(target, moves[target])
        # The record goes first: it vouches only for files whose size and time are the staged ones'.
        record = staging / "record"
        stored = {
            "format": FORMAT,
            "input": os.path.realpath(self._job.source),
            "outputs": self._outputs,
        }
        record.write_text(json.dumps(stored, indent=1))
        record.replace(self._path)
        for path in outdated - moves.keys():
            path.unlink()
        for target, path in moves.items():
            target.parent.mkdir(exist_ok=True)
            finish(path, target)


def finish(unfinished: Path, target: Path) -> None:
    """Rename a file once it is safely on the disk."""
    if unfinished.suffix == UNFINISHED:  # spares thousands of small `.pts` files the wait
        flush_to_disk(unfinished)
    unfinished.replace(target)


def discard_unfinished(job: Job) -> None:
    with suppress(OSError):
        for folder in job.private.glob(f"*{UNFINISHED}"):
            shutil.rmtree(folder, ignore_errors=True)
        job.private.rmdir()  # if nothing was ever finished


def is_result(overlay: Path) -> bool:
    """Whether a batch wrote this overlay."""
    job = Job(overlay, overlay.parent, overlay.name.rsplit(".", 2)[0])
    return overlay in Record(job).intact("overlay")


def _set_aside(edited: Path, new: Path) -> None:
    """Keep an edited table under another name, unless `new` has all that it holds."""
    with edited.open("rb") as old, new.open("rb") as fresh:
        if all(chunk == fresh.read(len(chunk)) for chunk in iter(lambda: old.read(1 << 20), b"")):
            return
    names = (edited.with_stem(f"{edited.stem}.edited-{n}") for n in itertools.count(1))
    edited.rename(next(name for name in names if not os.path.lexists(name)))
