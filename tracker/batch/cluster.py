"""Jobs on a Dask cluster whose workers see the same files as this machine."""

import multiprocessing
import pickle
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import Any

from distributed import Client, Event, KilledWorker, as_completed
from distributed.comm import resolve_address

from tracker.batch.provenance import build, own_models
from tracker.batch.request import Job, Outcome, Request
from tracker.batch.workers import run_locally
from tracker.errors import LearError
from tracker.urls import redacted

CONNECT_SECONDS = 15


def connect(address: str) -> Client:
    try:
        resolve_address(address)  # given a malformed one, the client hangs on closing
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LearError(f"no Dask scheduler answers at {redacted(address)}") from error


def run_on_cluster(
    client: Client, jobs: Sequence[Job], request: Request
) -> Generator[Outcome, None, None]:
    """Outcomes as they come. A worker's death counts against every job that was assigned to it."""
    paths: dict[str, Any] = {
        name: str(path.absolute()) for name, path in own_models(request.settings).items()
    }
    request = replace(request, settings=replace(request.settings, **paths))
    task, futures = _task(build()), {}
    for job in jobs:
        absolute = replace(job, source=job.source.absolute(), folder=job.folder.absolute())
        arguments = absolute, request, f"{client.id} {absolute}"
        futures[client.submit(task, pickle.dumps(arguments), pure=False)] = job
    for future in as_completed(futures, loop=client.loop):
        job = futures.pop(future)
        try:
            result = future.result()
        except KilledWorker:
            result = Outcome.of_crash(job)
        except LearError:
            raise
        except Exception as error:
            cause = str(error).partition("\n")[0]
            result = Outcome(job, error=f"{job.source}: the cluster failed on it: {cause}")
        if isinstance(result, str):
            raise LearError(
                f"a worker has {result}, but this machine has lear-tracker {build()}; "
                "install the same on all"
            )
        yield replace(result, job=job)


def _task(expected: str) -> Callable[[bytes], Outcome | str]:
    """A nested function travels by value, and so runs where this package is another or absent."""

    def track(pickled: bytes) -> "Outcome | str":
        """The job's outcome, or what the worker has instead of the expected build."""
        try:
            from tracker.batch.cluster import process_on_worker
            from tracker.batch.provenance import build
        except ImportError as error:
            return f"no usable lear-tracker of this release ({error})"
        return process_on_worker(*pickle.loads(pickled)) if build() == expected else build()

    return track


def process_on_worker(job: Job, request: Request, key: str) -> Outcome:
    """A job that was begun before may have killed its worker, so it gets a process of its own."""
    from tracker.batch.job import process  # only workers need the tracker

    begun = Event(key)
    if begun.is_set():
        multiprocessing.current_process().daemon = False  # Dask's default forbids children
        (outcome,) = run_locally([job], request, 1, lambda job, share: None)
    else:
        begun.set()
        outcome = process(job, request)
    if not outcome.crashed:
        begun.clear()
    return outcome
