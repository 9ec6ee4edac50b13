"""The results that a folder holds: each table, its input's name, and its people's names."""

import functools
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from tracker.batch.manifest import Manifest
from tracker.batch.request import Job
from tracker.errors import LearError
from tracker.media.read.files import files_under
from tracker.study import names
from tracker.tables.reader import is_results_table
from tracker.tables.spreadsheet import has_column

# What `results.py` keeps aside: the same inputs again.
KEPT = re.compile(r"(^|/)earlier-\d+/|\.edited-\d+\.csv$")


@dataclass(frozen=True)
class Saved:
    """One input's results."""

    table: Path
    source_name: str
    """The input's file name; the table's, if that is not known."""
    digest: Path | None
    complete: bool
    listed: bool
    """Whether a manifest says that tracking wrote it."""

    def input(self, folder: Path) -> str:
        """What a summary of `folder` calls the input, such as `day1/a.mp4`."""
        return self.table.with_name(self.source_name).relative_to(folder).as_posix()


def saved_at(table: Path) -> Saved:
    job = Job(table, table.parent, table.stem)
    manifest = Manifest(job)
    digest = job.digest if manifest.latest("report") and job.digest.is_file() else None
    if not (output := manifest.latest("csv")):
        return Saved(table, table.name, digest, complete=True, listed=False)
    source = PureWindowsPath(output.provenance.source)  # takes either kind of slash
    # Otherwise the source is a pattern, or the target of a link.
    name = source.name if job.name in (source.name, source.stem) else table.name
    return Saved(table, name, digest, output.complete, listed=True)


def saved_under(folder: Path, problems: list[str]) -> Iterator[Saved]:
    """Any results table counts, with or without a manifest. Other tables are passed over."""
    for path in files_under(folder, problems):
        if path.suffix.lower() == ".csv" and not KEPT.search(path.relative_to(folder).as_posix()):
            saved = saved_at(path)
            try:
                if saved.listed or (path.stat().st_size and _is_one_inputs(path)):
                    yield saved
            except (LearError, OSError) as error:
                problems.append(str(error))


def _is_one_inputs(table: Path) -> bool:
    """The table of all photos' faces has the columns of results too."""
    return is_results_table(table) and not has_column(table, "input")


class NameTables:
    """Finds names in the `names.csv` of a result's folder, and of the folders above it."""

    def __init__(self) -> None:
        self._table_in = functools.cache(lambda folder: names.read_names(folder / names.FILE))

    def of(self, saved: Saved) -> dict[int, str]:
        """The nearest table has the last word."""
        found: dict[int, str] = {}
        for folder, key in self._keys(saved):
            found |= self._table_in(folder).get(key, {})
        return found

    def unused(self, folder: Path, results: list[Saved]) -> set[str]:
        """The inputs that the folder's table names, and that are not among `results`."""
        folder = _absolute(folder)
        keys = {key for saved in results for above, key in self._keys(saved) if above == folder}
        return set(self._table_in(folder)) - keys

    @staticmethod
    def _keys(saved: Saved) -> Iterator[tuple[Path, str]]:
        """An input goes by its own name, or its table's, with or without `.csv`."""
        table = _absolute(saved.table)
        for folder in reversed(table.parents):
            for name in (table.stem, table.name, saved.source_name):
                yield folder, names.input_key(table.with_name(name).relative_to(folder).as_posix())


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - unlike pathlib's, it follows no link
