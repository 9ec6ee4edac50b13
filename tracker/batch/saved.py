"""The results that a folder holds: each table, and what is known of its input."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from tracker.batch.manifest import Manifest, Output, Written
from tracker.batch.provenance import hash_of, stamp
from tracker.batch.request import Job
from tracker.errors import LearError
from tracker.media.read.files import files_under
from tracker.tables.reader import is_results_table
from tracker.tables.spreadsheet import has_column
from tracker.text import printable

# The names under which `results.py` sets a table aside. They matter only if it has no record.
SET_ASIDE = re.compile(r"earlier-\d+/(?=[^/]+$)|\.edited-\d+(?=\.csv$)")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Saved:
    """One input's results."""

    table: Path
    source_name: str
    """The input's file name; the table's, if that is not known."""
    digest: Path | None = None
    """Its pictures, if no report has taken them in yet."""
    output: Output | None = None
    """The table's record, if it has one."""

    @property
    def complete(self) -> bool:
        return not self.output or self.output.complete

    @property
    def key(self) -> str:
        """What a report knows this tracking's pictures by."""
        if not self.output:
            return ""
        made_from, hashes = self.output.provenance, [f.sha256 for f in self.output.files.values()]
        return hash_of((made_from.content or made_from.modified, hashes))[:16]

    def input(self, folder: Path) -> str:
        """What a summary of `folder` calls the input, such as `day1/a.mp4`."""
        return self.table.with_name(self.source_name).relative_to(folder).as_posix()


def saved_at(table: Path) -> Saved:
    manifest = Manifest(Job(table, table.parent, table.stem))
    if not (output := manifest.latest("csv")):
        return Saved(table, table.name)
    digest = None
    if report := manifest.latest("report"):
        whole = (name for name in report.files if manifest.is_unchanged(report, name))
        digest = next((table.parent / name for name in whole), None)
    return Saved(table, source_name(table, output.provenance.source), digest, output)


def source_name(table: Path, source: str) -> str:
    """The input's name, if the table is named after it, and not after a pattern or a link."""
    return source if table.stem in (source, PurePath(source).stem) else table.name


def saved_under(folder: Path, problems: list[str]) -> list[Saved]:
    """Each input's current results, once. A table counts with or without a record."""
    found = [saved for saved in _tables_under(folder, problems) if not _is_set_aside(saved, folder)]
    repeats = _tracked_twice(found) | _copies(found)
    for table, other in repeats.items():
        _warn(f"{table}: left out, since {other} is of the same input")
    return [saved for saved in found if saved.table not in repeats]


def _tables_under(folder: Path, problems: list[str]) -> Iterator[Saved]:
    for path in files_under(folder, problems):
        if path.suffix.lower() == ".csv":
            saved = saved_at(path)
            try:
                if saved.output or (path.stat().st_size and _is_one_inputs(path)):
                    yield saved
            except (LearError, OSError) as error:
                problems.append(str(error))


def _is_one_inputs(table: Path) -> bool:
    """The table of all photos' faces has the columns of results too."""
    return is_results_table(table) and not has_column(table, "input")


def _is_set_aside(saved: Saved, folder: Path) -> bool:
    if saved.output:
        return saved.output.kept and saved.table.parent != folder
    current = folder / SET_ASIDE.sub("", saved.table.relative_to(folder).as_posix())
    if current == saved.table:
        return False
    if saved_at(current).output:
        return True
    if current.exists():
        _warn(f"{saved.table}: left out as an earlier {current}; rename it if it is another input")
    return current.exists()


def _tracked_twice(found: Sequence[Saved]) -> dict[Path, Path]:
    """For each table that shares frames of an input with a fuller or newer one, that other."""
    listed = [(saved.table, saved.output) for saved in found if saved.output]
    counted: dict[object, list[tuple[Path, Output]]] = defaultdict(list)
    repeats = {}
    for table, output in sorted(listed, key=lambda each: _merit(each[1]), reverse=True):
        identities = output.provenance.identities
        rivals = (rival for identity in identities for rival in counted[identity])
        if other := next((path for path, rival in rivals if _overlap(output, rival)), None):
            repeats[table] = other
        else:
            for identity in identities:
                counted[identity].append((table, output))
    return repeats


def _merit(output: Output) -> tuple[bool, int, int]:
    return output.complete, len(output.frames), output.time


def _overlap(first: Output, second: Output) -> bool:
    one, other = first.frames, second.frames
    return not one or not other or max(one.start, other.start) < min(one.stop, other.stop)


def _copies(found: Sequence[Saved]) -> dict[Path, Path]:
    """For each table with no record that has the very bytes of one with a record, that other."""
    written = {
        (file.size, file.sha256): saved.table
        for saved in found
        if saved.output
        for file in saved.output.files.values()
    }
    sizes, copies = {size for size, _ in written}, {}
    for saved in found:
        if not saved.output and (stamp(saved.table) or (0, 0))[0] in sizes:
            file = Written.of(saved.table)
            if original := written.get((file.size, file.sha256)):
                copies[saved.table] = original
    return copies


def _warn(line: str) -> None:
    log.warning("%s", printable(line))
