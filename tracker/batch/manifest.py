"""The manifest: which files were written for one job, and from what."""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path, PurePath
from typing import Any, NamedTuple, Self

from tracker.atomic import atomic_write
from tracker.batch.old_manifests import from_format_1, from_format_2
from tracker.batch.provenance import Provenance, stamp
from tracker.batch.request import Job

FORMAT = 3


class Written(NamedTuple):
    """A file as it was written."""

    size: int
    time: int
    sha256: str = ""

    @classmethod
    def of(cls, path: Path) -> Self:
        status = path.stat()
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return cls(status.st_size, status.st_mtime_ns, digest)

    def matches(self, path: Path) -> bool:
        """The file is read only if its time has changed, as it does when a folder is copied."""
        size, time = stamp(path) or (None, None)
        return size == self.size and (time == self.time or self.sha256 == self.of(path).sha256)


@dataclass(frozen=True, eq=False)
class Output:
    """One run's files of one kind, by their paths in the job's folder."""

    kind: str
    provenance: Provenance
    covers: list[str]
    """What it tells of: a range of frames, or a report's inputs."""
    complete: bool
    files: dict[str, Written]
    link: str = ""
    """Of `.pts` drafts: the path from the job's folder to the input."""
    kept: bool = False
    """Whether it was moved here to make way for a later one."""
    pending: bool = False
    """Whether its files were being moved, so that a missing one is not the user's doing."""

    @property
    def time(self) -> int:
        """When it was written, in nanoseconds."""
        return max((file.time for file in self.files.values()), default=0)

    @property
    def frames(self) -> range:
        """Their numbers; none, if it does not tell."""
        span = re.fullmatch(r"frames (\d+) to (\d+)", "".join(self.covers))
        return range(int(span[1]), int(span[2]) + 1) if span else range(0)


class Manifest:
    """A job's outputs, oldest first. An older one stays listed while its files are in place."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._path = job.private / "manifest.json"
        self.outputs: list[Output] = []
        self.is_old = False
        """Whether an earlier release wrote it."""
        # With no usable manifest, all files count as made elsewhere, and so are left alone.
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            self.outputs = self._read()

    def latest(self, kind: str) -> Output | None:
        return next((output for output in reversed(self.outputs) if output.kind == kind), None)

    def missing(self, kinds: Sequence[str], provenance: Provenance) -> list[str]:
        """The kinds that are not there, complete and unchanged, with this provenance."""
        missing = [kind for kind in kinds if not self._is_done(self.latest(kind), provenance)]
        if "pts" in missing and self.reviewed_drafts():
            missing.remove("pts")
        if "report" in missing and "csv" not in missing and self.job.pictured:
            missing.remove("report")
        return missing

    def reviewed_drafts(self) -> Output | None:
        """The `.pts` files, if the user has corrected, moved or deleted any. Then all are theirs.

        If none of the job's results is left, the user is starting afresh.
        """
        drafts = self.latest("pts")
        if not drafts or drafts.pending:
            return None
        names = [name for name in drafts.files if name.endswith(".pts")]
        if all(self.is_unchanged(drafts, name) for name in names):
            return None
        return drafts if self.owners() else None

    def owners(self) -> dict[str, Output]:
        """For each listed file that is there, the output that it matches, or else the latest."""
        matching, edited = {}, {}
        for output in self.outputs:
            for name in output.files:
                if self.is_unchanged(output, name):
                    matching[name] = output
                elif stamp(self.job.folder / name):
                    edited[name] = output
        return edited | matching

    def is_unchanged(self, output: Output, name: str) -> bool:
        return output.files[name].matches(self.job.folder / name)

    def is_as_written(self, name: str) -> bool:
        return any(name in old.files and self.is_unchanged(old, name) for old in self.outputs)

    def write(self, outputs: list[Output]) -> None:
        self.outputs, self.is_old = outputs, False
        with atomic_write(self._path) as unfinished:
            stored = {"format": FORMAT, "outputs": [asdict(output) for output in outputs]}
            unfinished.write_text(json.dumps(stored), encoding="ascii")

    def _is_done(self, output: Output | None, provenance: Provenance) -> bool:
        if not output or output.pending or not output.complete or output.provenance != provenance:
            return False
        return all(self.is_unchanged(output, name) for name in output.files)

    def _read(self) -> list[Output]:
        if not self._path.exists():
            outputs, is_old = from_format_1(self.job), True
        elif (stored := json.loads(self._path.read_bytes()))["format"] == 2:
            outputs, is_old = from_format_2(self.job, stored["outputs"]), True
        else:
            outputs, is_old = stored["outputs"] if stored["format"] == FORMAT else [], False
        found = [_output(**output) for output in outputs]
        self.is_old = is_old  # only now: one that is damaged must not be written again
        return found


def _output(provenance: dict[str, str], files: dict[str, list[Any]], **rest: Any) -> Output:
    if any(PurePath(name).anchor or ".." in PurePath(name).parts for name in files):
        raise ValueError("a file outside the folder")
    written = {name: Written(*file) for name, file in files.items()}
    return Output(provenance=Provenance(**provenance), files=written, **rest)
