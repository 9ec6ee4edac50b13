"""A batch: skip what is done, and run the rest here or on a cluster."""

import functools
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress

from tracker.batch.manifest import Manifest
from tracker.batch.provenance import provenance_of
from tracker.batch.request import Job, Outcome, Request
from tracker.batch.workers import run_locally

Outcomes = Generator[Outcome, None, None]
Runner = Callable[[Sequence[Job], Request], Outcomes]


def run_batch(
    jobs: Sequence[Job],
    request: Request,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Callable[[Job, float], None] = lambda job, share: None,
) -> Outcomes:
    """One outcome a job, as they come. `progress` hears how far each job on this machine is."""
    waiting = []
    for job in jobs:
        if _is_done(job, request):
            yield Outcome(job, skipped=True)
        else:
            waiting.append(job)
    if waiting and scheduler:
        from tracker.batch.cluster import connect, run_on_cluster

        with connect(scheduler) as client:
            yield from surviving_crashes(
                functools.partial(run_on_cluster, client), waiting, request
            )
    elif len(jobs) == len(waiting) == 1:  # no other input to shield from a crash
        from tracker.batch.job import process

        yield process(waiting[0], request, lambda share: progress(waiting[0], share))
    else:
        runner = functools.partial(run_locally, count=workers, progress=progress)
        yield from surviving_crashes(runner, waiting, request)


def surviving_crashes(runner: Runner, jobs: Sequence[Job], request: Request) -> Outcomes:
    """A crashed job runs again alone, since another may be to blame; then with no overlay."""
    suspects = []
    with closing(runner(jobs, request)) as outcomes:
        for outcome in outcomes:
            if outcome.crashed:
                suspects.append(outcome.job)
            else:
                yield outcome
    for job in suspects:
        (outcome,) = runner([job], request)
        if outcome.crashed and "overlay" in request.outputs:
            (plain,) = runner([job], request.without_overlay())
            outcome = plain.after(outcome)
        yield outcome


def _is_done(job: Job, request: Request) -> bool:
    with suppress(OSError):  # running it will name the fault
        return not Manifest(job).missing(request.outputs, provenance_of(job.source, request))
    return False
