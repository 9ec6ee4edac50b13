"""A batch: skip what is done, run the rest here or on a cluster, and write the report."""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from pathlib import Path

from tracker.atomic import atomic_write
from tracker.batch.manifest import Record
from tracker.batch.request import Job, Outcome, Request
from tracker.batch.workers import run_locally
from tracker.errors import MediaError
from tracker.report.page import Entry, write_report


def run_batch(
    jobs: Sequence[Job],
    request: Request,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Callable[[Job, float], None] = lambda job, share: None,
) -> Generator[Outcome, None, None]:
    """One outcome a job, as they come. `progress` hears how far each job on this machine is."""
    waiting = []
    for job in jobs:
        if _is_done(job, request):
            yield Outcome(job, skipped=True)
        else:
            waiting.append(job)
    if waiting and scheduler:
        from tracker.batch.cluster import run_on_cluster

        yield from run_on_cluster(waiting, request, scheduler)
    elif len(jobs) == len(waiting) == 1:  # no other input to shield from a crash
        from tracker.batch.job import process

        yield process(waiting[0], request, lambda share: progress(waiting[0], share))
    else:
        yield from run_locally(waiting, request, workers, progress)


def report(outcomes: Sequence[Outcome], path: Path) -> None:
    entries = [
        Entry(
            (outcome.job.folder.relative_to(path.parent) / outcome.job.source.name).as_posix(),
            outcome.job.digest if outcome.frames or outcome.skipped else None,
            outcome.error,
        )
        for outcome in outcomes
    ]
    with atomic_write(path) as unfinished:
        write_report(entries, unfinished)


def _is_done(job: Job, request: Request) -> bool:
    with suppress(MediaError):  # running it will name the fault
        return not Record(job).missing(request)
    return False
