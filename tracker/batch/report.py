"""A batch's `report.html`, from its jobs' digests."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tracker.atomic import UNFINISHED
from tracker.batch.plan import job_of_file
from tracker.batch.provenance import Provenance, build
from tracker.batch.request import Outcome
from tracker.batch.results import claim
from tracker.report.page import Entry, write_report

# Release 0.1.0 listed its reports in no manifest.
UNLISTED_START = (
    b'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>Face tracking report<'
)


def publish_report(outcomes: Sequence[Outcome], problems: Sequence[str], path: Path) -> list[Path]:
    """Write the page. Gives the places where an earlier one, of other inputs, was kept."""
    entries = [
        Entry(
            (outcome.job.folder.relative_to(path.parent) / outcome.job.source.name).as_posix(),
            outcome.job.digest if outcome.has_results else None,
            outcome.error,
        )
        for outcome in outcomes
    ]
    with claim(job_of_file(Path("the report"), path), Provenance(build())) as results:
        if _is_unlisted_report(path):
            results.keep([path.name])
        results.check([path.name])
        write_report(entries, problems, results.staging("page") / f"{path.name}{UNFINISHED}")
        results.publish([entry.name for entry in entries if entry.digest])
        return results.kept


def _is_unlisted_report(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as page:
        return page.read(200).replace(b"\r", b"").startswith(UNLISTED_START)
    return False
