"""Jobs on a Dask cluster whose workers see the same files as this machine."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from pathlib import Path

from distributed import Client, KilledWorker, as_completed
from distributed.comm import resolve_address

from tracker.batch.request import Job, Outcome, Request
from tracker.batch.workers import crashed
from tracker.errors import LearError
from tracker.shipped import LANDMARK_MODELS

CONNECT_SECONDS = 15


def run_on_cluster(
    jobs: Sequence[Job], request: Request, address: str
) -> Generator[Outcome, None, None]:
    """Outcomes as they come. Dask gives the jobs of a worker that dies to the others."""
    model = request.settings.model
    if model not in LANDMARK_MODELS:
        request = replace(
            request, settings=replace(request.settings, model=str(Path(model).absolute()))
        )
    try:
        resolve_address(address)  # given a malformed one, the client hangs on closing
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LearError(f"no Dask scheduler answers at {address}") from error
    with client:
        futures = {
            client.submit(
                _process,
                Job(job.source.absolute(), job.folder.absolute(), job.name),
                request,
                pure=False,
            ): job
            for job in jobs
        }
        for future in as_completed(futures, loop=client.loop):
            job = futures.pop(future)
            try:
                yield replace(future.result(), job=job)
            except KilledWorker:
                yield crashed(job)
            except LearError:
                raise
            except Exception as error:
                cause = str(error).partition("\n")[0]
                yield Outcome(job, error=f"{job.source}: the cluster failed on it: {cause}")


def _process(job: Job, request: Request) -> Outcome:
    from tracker.batch.job import process  # only workers need the tracker

    return process(job, request)
