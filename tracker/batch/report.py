"""A batch's `report.html`, from its saved results."""

import functools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tracker.batch.manifest import Manifest
from tracker.batch.names import NameTables
from tracker.batch.provenance import Provenance, absolute, build
from tracker.batch.request import Job, Outcome, job_of_file
from tracker.batch.results import claim
from tracker.batch.saved import Saved, saved_at, saved_under
from tracker.defaults import REPORT
from tracker.report.page import Entry, write_report
from tracker.report.reading import Section, errors_in, sections_with_pictures
from tracker.text import printable

PARTLY_READ = "it was only partly read when it was tracked"
# Release 0.1.0 listed its reports in no manifest.
UNLISTED_START = (
    b'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>Face tracking report<'
)


class _Reports:
    """Finds a result's pictures in the reports of its folder, and of the folders above it."""

    def __init__(self) -> None:
        self._sections_in = functools.cache(_sections_in)

    def section(self, table: Path, key: str) -> Section | None:
        sections = (self._sections_in(folder).get(key) for folder in absolute(table).parents)
        return next(filter(None, sections), None) if key else None


def with_pictures_found(jobs: Sequence[Job]) -> list[Job]:
    """The jobs, each knowing whether a report has the pictures of its present table."""
    reports = _Reports()
    return [
        replace(job, pictured=bool(reports.section(job.table, saved_at(job.table).key)))
        for job in jobs
    ]


def entries_of(outcomes: Sequence[Outcome], folder: Path) -> list[Entry]:
    entries, tables = [], NameTables()
    for outcome in outcomes:
        job = outcome.job
        if outcome.has_results:
            saved = saved_at(job.table)
            entry = entry_of(saved, folder, tables.of(saved))
        else:
            entry = Entry((job.folder.relative_to(folder) / job.source.name).as_posix())
        entries.append(entry._replace(error=outcome.error))
    return entries


def entry_of(saved: Saved, folder: Path, names: Mapping[int, str]) -> Entry:
    error = None if saved.complete else PARTLY_READ
    return Entry(saved.input(folder), saved.table, saved.digest, names, error, saved.key)


def publish_report(entries: Sequence[Entry], problems: Sequence[str], path: Path) -> list[Path]:
    """Write the page. Gives the places where an earlier one, of other inputs, was kept."""
    with claim(_job(path), Provenance(build())) as results:
        if _is_unlisted_report(path):
            results.keep([path.name])
        results.check([path.name])
        reports = _Reports()
        entries = [_with_pictures(entry, reports) for entry in entries]
        write_report(entries, problems, results.staging("page")(path.name))
        results.publish([entry.name for entry in entries if entry.table])
        for entry in entries:  # the page has their pictures now, where the next will look
            if isinstance(entry.digest, Path) and _is_under(entry.digest, path.parent):
                with suppress(OSError):
                    entry.digest.unlink()
        return results.kept


def is_our_report(path: Path) -> bool:
    return path.name in Manifest(_job(path)).owners()


def republish_report(entries: Sequence[Entry], path: Path) -> list[Path]:
    """From saved results, with the errors that the last page showed and that still hold."""
    failed, problems = errors_in(path)
    shown = []
    for entry in entries:
        cause = failed.pop(printable(entry.name), entry.error)
        shown.append(entry._replace(error=entry.error and cause))
    shown += [Entry(name, error=error) for name, error in failed.items()]
    return publish_report(shown, problems, path)


def refresh_report(outcomes: Sequence[Outcome], folder: Path) -> list[Path]:
    """Write the folder's report again if it shows a table that has just been replaced.

    Otherwise the user would name people by the thumbnails of their old ids.
    """
    page = folder / REPORT
    if not (report := Manifest(_job(page)).owners().get(REPORT)):
        return []
    shown, current = set(report.covers), sections_with_pictures(page)
    tracked = (saved_at(outcome.job.table) for outcome in outcomes if outcome.frames)
    if not any(saved.input(folder) in shown and saved.key not in current for saved in tracked):
        return []
    found = (saved for saved in saved_under(folder, []) if saved.input(folder) in shown)
    tables = NameTables()
    return republish_report([entry_of(saved, folder, tables.of(saved)) for saved in found], page)


def _with_pictures(entry: Entry, reports: _Reports) -> Entry:
    if not entry.table or (isinstance(entry.digest, Path) and entry.digest.exists()):
        return entry
    return entry._replace(digest=reports.section(entry.table, entry.key))


def _sections_in(folder: Path) -> dict[str, Section]:
    """Also in earlier reports, which may show inputs that the latest does not."""
    page = folder / REPORT
    if not Manifest(_job(page)).outputs:
        return {}
    pages = [*folder.glob(f"earlier-*/{REPORT}"), page]
    return {key: found for each in pages for key, found in sections_with_pictures(each).items()}


def _is_under(path: Path, folder: Path) -> bool:
    return absolute(path).is_relative_to(absolute(folder))


def _job(path: Path) -> Job:
    return job_of_file(Path("the report"), path)


def _is_unlisted_report(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as page:
        return page.read(200).replace(b"\r", b"").startswith(UNLISTED_START)
    return False
