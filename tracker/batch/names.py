"""The names of a result's people: finding them, and keeping them right when ids change."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tracker.atomic import atomic_write
from tracker.batch.locks import locked
from tracker.batch.manifest import Manifest, Output
from tracker.batch.matching import new_ids, read_places
from tracker.batch.provenance import absolute, stamp
from tracker.batch.request import job_of_file
from tracker.batch.saved import Saved, source_name
from tracker.errors import InputError
from tracker.study.names import FILE, NamesTable, input_key


class NameTables:
    """Finds names in the `names.csv` of a result's folder, and of the folders above it."""

    def __init__(self) -> None:
        self._table_in = functools.cache(_table_with_warnings)

    def of(self, saved: Saved) -> dict[int, str]:
        """The nearest table has the last word."""
        found: dict[int, str] = {}
        for folder, inputs in _spellings(saved.table, saved.source_name).items():
            for input in inputs:
                found |= self._table_in(folder).names.get(input, {})
        return found

    def unused(self, folder: Path, results: Iterable[Saved]) -> set[str]:
        """The inputs that the folder's table names, and that are not among `results`."""
        folder = absolute(folder)
        spellings = (_spellings(saved.table, saved.source_name)[folder] for saved in results)
        return set(self._table_in(folder).names) - set().union(*spellings)


def check_names(manifest: Manifest) -> None:
    """Raise `InputError` now if `names_following` would: tracking takes a while."""
    _tables_naming(manifest)


@contextmanager
def names_following(
    manifest: Manifest, staged: Path, new: Output, notes: list[str]
) -> Iterator[None]:
    """In the block, `staged` replaces the job's table, whose ids may be other people's.

    Each name goes to its person's new id, or is set aside. `notes` gains a line if so.
    """
    with ExitStack() as stack:
        if tables := _tables_naming(manifest):
            change = _Change(manifest, staged, new)
            for path, inputs in tables.items():
                stack.enter_context(_following(path, inputs, change, notes))
        yield


class _Change:
    """From a job's present table to a new one."""

    def __init__(self, manifest: Manifest, staged: Path, new: Output) -> None:
        self.table = manifest.job.table
        old = manifest.latest("csv")
        self._before, self._after = None, read_places(staged)
        self.ids = set(self._after.id.tolist())
        if self.table.exists():
            self._ids_stand = False
            if old and old.provenance.content in ("", new.provenance.content):
                with suppress(InputError):
                    self._before = read_places(self.table)
        elif old:  # it was deleted, to be made again
            self._ids_stand = _hashes(old) == _hashes(new)
        else:  # the names were given in advance, which is safe for one person alone
            self._ids_stand = len(self.ids) == 1

    def moves(self, names: Mapping[int, str]) -> dict[int, list[int]]:
        if self._ids_stand:
            return {id: [id] for id in self.ids}
        return new_ids(self._before, self._after, names) if self._before else {}


@contextmanager
def _following(path: Path, inputs: list[str], change: _Change, notes: list[str]) -> Iterator[None]:
    (private := job_of_file(path, path).private).mkdir(parents=True, exist_ok=True)
    with locked(private):
        table = _current(path)  # afresh: another worker may have changed its own lines
        names = table.described(inputs)
        moves = change.moves(names)
        if all(moves.get(id) == [id] for id in names):
            yield
            return
        before, after = path.read_bytes(), table.renumbered(inputs, moves, change.ids)
        # Meanwhile all are set aside, so that a kill leaves no name on the wrong person.
        _write(path, table.renumbered(inputs, {}))
        replaced = stamp(change.table)
        try:
            yield
        except Exception:
            if stamp(change.table) == replaced:
                _write(path, before)
            raise
        _write(path, after)
    note = f"{path} now has the new ids of {inputs[-1]}"
    lost = sorted({name or f"id {id}" for id, name in names.items() if id not in moves})
    notes.append(f"{note}; not found again, and set aside: {', '.join(lost)}" if lost else note)


def _tables_naming(manifest: Manifest) -> dict[Path, list[str]]:
    """The names tables that tell of the job's people, and what each calls its input."""
    job, old, found = manifest.job, manifest.latest("csv"), {}
    source = source_name(job.table, old.provenance.source if old else job.source.name)
    for folder, inputs in _spellings(job.table, source).items():
        try:
            if _current(folder / FILE).described(inputs):
                found[folder / FILE] = inputs
        except InputError as error:
            if old:  # a new input need not wait for a faulty table to be mended
                raise InputError(f"{error}; mend it, so that names can follow new ids") from None
    return found


def _current(path: Path) -> NamesTable:
    """A batch asks for it once an input, so it is parsed only when its bytes have changed."""
    return _parsed(path, path.read_bytes()) if path.is_file() else NamesTable(path)


@functools.lru_cache(maxsize=4)
def _parsed(path: Path, content: bytes) -> NamesTable:
    return NamesTable(path)


def _hashes(output: Output) -> list[str]:
    return [file.sha256 for file in output.files.values()]


def _write(path: Path, content: bytes) -> None:
    with atomic_write(path.resolve()) as unfinished:
        unfinished.write_bytes(content)


def _table_with_warnings(folder: Path) -> NamesTable:
    table = NamesTable(folder / FILE)
    table.warn()
    return table


def _spellings(table: Path, source: str) -> dict[Path, list[str]]:
    """For each folder above the table, from the top, what a names table there calls the input."""
    table = absolute(table)
    paths = [table.with_name(name) for name in (table.stem, table.name, source)]
    return {
        folder: [input_key(path.relative_to(folder).as_posix()) for path in paths]
        for folder in reversed(table.parents)
    }
