"""A batch's `report.html`, from its saved results."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from tracker.batch.manifest import Manifest
from tracker.batch.plan import job_of_file
from tracker.batch.provenance import Provenance, build
from tracker.batch.request import Job, Outcome
from tracker.batch.results import claim
from tracker.batch.saved import NameTables, Saved, saved_at
from tracker.report.page import Entry, write_report

ERRORS = "errors.json"
PARTLY_READ = "it was only partly read when it was tracked"
# Release 0.1.0 listed its reports in no manifest.
UNLISTED_START = (
    b'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>Face tracking report<'
)


def entries_of(outcomes: Sequence[Outcome], folder: Path) -> list[Entry]:
    entries, tables = [], NameTables()
    for outcome in outcomes:
        job = outcome.job
        if outcome.has_results:
            saved = saved_at(job.folder / f"{job.name}.csv")
            entry = entry_of(saved, folder, tables.of(saved))
        else:
            entry = Entry((job.folder.relative_to(folder) / job.source.name).as_posix())
        entries.append(entry._replace(error=outcome.error))
    return entries


def entry_of(saved: Saved, folder: Path, names: Mapping[int, str]) -> Entry:
    error = None if saved.complete else PARTLY_READ
    return Entry(saved.input(folder), saved.table, saved.digest, names, error)


def publish_report(entries: Sequence[Entry], problems: Sequence[str], path: Path) -> list[Path]:
    """Write the page. Gives the places where an earlier one, of other inputs, was kept."""
    with claim(job := _job(path), Provenance(build())) as results:
        if _is_unlisted_report(path):
            results.keep([path.name])
        results.check([path.name])
        path_of = results.staging("page")
        write_report(entries, problems, path_of(path.name))
        errors = path_of((job.private / ERRORS).relative_to(job.folder).as_posix())
        failed = {entry.name: entry.error for entry in entries if entry.error}
        errors.write_text(json.dumps([failed, problems]), encoding="ascii")
        results.publish([entry.name for entry in entries if entry.table])
        return results.kept


def is_our_report(path: Path) -> bool:
    return path.name in Manifest(_job(path)).owners()


def republish_report(entries: Sequence[Entry], path: Path) -> list[Path]:
    """From saved results, with the errors that the last page showed and that still hold."""
    failed, problems = {}, []
    with suppress(OSError, ValueError):
        failed, problems = json.loads((_job(path).private / ERRORS).read_bytes())
    shown = []
    for entry in entries:
        cause = failed.pop(entry.name, entry.error)
        shown.append(entry._replace(error=entry.error and cause))
    shown += [Entry(name, error=error) for name, error in failed.items()]
    return publish_report(shown, problems, path)


def _job(path: Path) -> Job:
    return job_of_file(Path("the report"), path)


def _is_unlisted_report(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as page:
        return page.read(200).replace(b"\r", b"").startswith(UNLISTED_START)
    return False
