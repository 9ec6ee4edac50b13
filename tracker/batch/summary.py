"""A summary of saved results: for Python, and as the tables of `lear summarise`."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from tracker.atomic import cause_of
from tracker.batch.names import NameTables
from tracker.batch.provenance import Provenance, build
from tracker.batch.report import PARTLY_READ, entry_of
from tracker.batch.request import Job, job_of_file
from tracker.batch.results import Results, claim, tidy_folders
from tracker.batch.saved import saved_at, saved_under
from tracker.errors import InputError, LearError, MediaError
from tracker.report.page import Entry
from tracker.study import names as names_table
from tracker.study.people import Event, Observed, Person, observe
from tracker.study.signals import Recording, read_recording, recording_of
from tracker.study.writers import TABLES, SummaryWriter
from tracker.tables.tracks import Tracks
from tracker.text import printable

log = logging.getLogger(__name__)


@dataclass
class Summary:
    """The rows of `people.csv` and `events.csv`."""

    people: list[Person] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)


@dataclass
class Published:
    """How `publish_summary` went."""

    entries: list[Entry] = field(default_factory=list)
    """The inputs that were summarised."""
    people: int = 0
    events: int = 0
    files: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def summarise(
    results: str | PathLike[str] | Tracks, names: Mapping[int, str] | None = None
) -> Summary:
    """Summarise a folder of results, one results CSV, or what `track_file` gave. Writes nothing.

    `names` gives the ids of one input names, in place of `names.csv`.
    """
    summary = Summary()
    for observed in _everyone_in(results, names):
        summary.people.append(observed.person)
        summary.events += observed.events
    return summary


def publish_summary(folder: Path, out: Path) -> Published:
    """Write the tables, one input at a time. One that cannot be read or written costs no other."""
    done = Published()
    tidy_folders([hidden.parent for hidden in folder.rglob(Job.PRIVATE)])
    entries = _entries_under(folder, done.problems)
    with ExitStack() as stack:
        claims = {name: stack.enter_context(_claim(out / name)) for name in TABLES}
        with suppress(MediaError):  # results may be read-only, with the summary going elsewhere
            claims[names_table.FILE] = stack.enter_context(_claim(folder / names_table.FILE))
        staged = {name: claims[name].staging("table")(name) for name in claims}
        texts = (text for entry in entries for text in (entry.name, *entry.names.values()))
        with SummaryWriter(staged, all(map(str.isascii, texts))) as writer:
            _write_rows(entries, writer, done)
        for name, results in claims.items():
            if not (done.entries and staged[name].exists()):
                continue
            if name in TABLES:
                _publish(results, out / name, [entry.name for entry in done.entries], done)
            # The names table is the user's from their first edit.
            elif not (folder / name).exists() or results.manifest.is_as_written(name):
                _publish(results, folder / name, [], done)
    return done


def _claim(path: Path) -> AbstractContextManager[Results]:
    return claim(job_of_file(Path("the summary"), path), Provenance(build()))


def _write_rows(entries: Sequence[Entry], writer: SummaryWriter, done: Published) -> None:
    for entry in entries:
        assert entry.table
        try:
            recording = read_recording(entry.table)
            if recording.frames == 1:
                writer.write_photo(entry.name, entry.table, entry.names)
        except LearError as error:
            done.problems.append(str(error))
            continue
        for observed in _observed(entry, recording):
            writer.write(observed.person, observed.events)
            done.people += 1
            done.events += len(observed.events)
        done.entries.append(entry)


def _publish(results: Results, path: Path, covers: list[str], done: Published) -> None:
    try:
        results.publish(covers)
    except MediaError as error:
        done.problems.append(str(error))
    except OSError as error:  # Windows, while the table is open in a spreadsheet
        done.problems.append(f"cannot write {path}: {cause_of(error)}")
    else:
        done.files.append(path)
        done.kept += results.kept


def _everyone_in(
    results: str | PathLike[str] | Tracks, names: Mapping[int, str] | None
) -> Iterator[Observed]:
    if isinstance(results, Tracks):
        yield from observe("", recording_of(results), names or {}) if len(results) else ()
        return
    if not isinstance(results, str | PathLike):
        raise InputError(f"results must be a path or Tracks, not {type(results).__name__}")
    path, problems = Path(results), list[str]()
    if not path.is_dir():
        saved = saved_at(path)
        entries = [entry_of(saved, path.parent, NameTables().of(saved) if names is None else names)]
    elif names is None:
        entries = _entries_under(path, problems)
    else:
        raise InputError(f"`names` is for one input; for a folder, use {path / names_table.FILE}")
    if problems:
        raise MediaError(problems[0])
    for entry in entries:
        assert entry.table
        yield from _observed(entry, read_recording(entry.table))


def _entries_under(folder: Path, problems: list[str]) -> list[Entry]:
    found, tables = saved_under(folder, problems), NameTables()
    if not found:
        raise InputError(
            next(iter(problems), f"{folder}: no results there; `lear track` makes them")
        )
    for input in sorted(tables.unused(folder, found)):
        _warn(f"{folder / names_table.FILE}: there are no results of {input}")
    return [entry_of(saved, folder, tables.of(saved)) for saved in found]


def _observed(entry: Entry, recording: Recording) -> Iterator[Observed]:
    """Everyone in one input, with a warning of whatever may mislead."""
    if entry.error:
        _warn(f"{entry.name}: {PARTLY_READ}")
    for id in sorted(entry.names.keys() - set(recording.faces.id.tolist())):
        _warn(f"{entry.name}: there is no id {id} to name {entry.names[id]}")
    for observed in observe(entry.name, recording, entry.names):
        if observed.doubled and observed.person.name:
            _warn(f"{entry.name}: two faces at once are named {observed.person.name}; one counts")
        yield observed


def _warn(line: str) -> None:
    log.warning("%s", printable(line))
