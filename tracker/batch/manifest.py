"""The manifest: which files were written for one job, and from what."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path, PurePath
from typing import Any, NamedTuple, Self

from tracker.atomic import atomic_write
from tracker.batch.provenance import Provenance, stamp
from tracker.batch.request import Job

FORMAT = 2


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


class Manifest:
    """A job's outputs, oldest first. An older one stays listed while its files are in place."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._path = job.private / "manifest.json"
        self.outputs: list[Output] = []
        # With no usable manifest, all files count as made elsewhere, and so are left alone.
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            self.outputs = self._read()

    def latest(self, kind: str) -> Output | None:
        return next((output for output in reversed(self.outputs) if output.kind == kind), None)

    def missing(self, kinds: Sequence[str], provenance: Provenance) -> list[str]:
        """The kinds that are not there, complete and unchanged, with this provenance."""
        return [kind for kind in kinds if not self._is_done(self.latest(kind), provenance)]

    def owners(self) -> dict[str, Output]:
        """For each listed file that is there, the output that it matches, or else the latest."""
        matching, edited = {}, {}
        for output in self.outputs:
            for name in output.files:
                if self.is_unchanged(output, name):
                    matching[name] = output
                elif stamp(self._job.folder / name):
                    edited[name] = output
        return edited | matching

    def is_unchanged(self, output: Output, name: str) -> bool:
        return output.files[name].matches(self._job.folder / name)

    def is_as_written(self, name: str) -> bool:
        return any(name in old.files and self.is_unchanged(old, name) for old in self.outputs)

    def write(self, outputs: list[Output]) -> None:
        self.outputs = outputs
        with atomic_write(self._path) as unfinished:
            stored = {"format": FORMAT, "outputs": [asdict(output) for output in outputs]}
            unfinished.write_text(json.dumps(stored), encoding="ascii")

    def _is_done(self, output: Output | None, provenance: Provenance) -> bool:
        if output is None or not output.complete or output.provenance != provenance:
            return False
        return all(self.is_unchanged(output, name) for name in output.files)

    def _read(self) -> list[Output]:
        if not self._path.exists():
            return self._read_format_1(json.loads(self._path.with_name("record.json").read_bytes()))
        stored = json.loads(self._path.read_bytes())
        return [_output(**output) for output in stored["outputs"] if stored["format"] == FORMAT]

    def _read_format_1(self, record: dict[str, Any]) -> list[Output]:
        """From release 0.1.0. It tells no input's content and no file's hash, so all is kept."""
        provenance = {"build": "0.1.0", "source": record["input"]}
        outputs = [
            _output(provenance, files, kind=kind, covers=[], complete=bool(output["origin"]))
            for kind, output in record["outputs"].items()
            for files in (output.get("older", {}), output["files"])
        ]
        listed = [(output, name) for output in outputs for name in output.files]
        if not any(self.is_unchanged(*file) for file in listed):  # a copy, with times of its own
            for output, name in listed:
                _, time = stamp(self._job.folder / name) or (0, 0)
                output.files[name] = output.files[name]._replace(time=time)
        return outputs


def _output(provenance: dict[str, str], files: dict[str, list[Any]], **rest: Any) -> Output:
    if any(PurePath(name).anchor or ".." in PurePath(name).parts for name in files):
        raise ValueError("a file outside the folder")
    written = {name: Written(*file) for name, file in files.items()}
    return Output(provenance=Provenance(**provenance), files=written, **rest)
