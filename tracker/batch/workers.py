"""Jobs on this machine, in processes of their own, so that a crash costs one file at most."""

import multiprocessing
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait

from tracker.batch.request import Job, Outcome, Request
from tracker.batch.results import tidy_up
from tracker.errors import LearError


def run_locally(
    jobs: Sequence[Job], request: Request, count: int, progress: Callable[[Job, float], None]
) -> Generator[Outcome, None, None]:
    """Outcomes as they come, from `count` workers. A worker that dies is replaced."""
    waiting = deque(jobs)
    workers: list[_Worker] = []
    try:
        while waiting or any(worker.job for worker in workers):
            while waiting and sum(bool(worker.job) for worker in workers) < count:
                if all(worker.job for worker in workers):
                    workers.append(_Worker(request))
                next(worker for worker in workers if not worker.job).give(waiting.popleft())
            ready = wait([worker.pipe for worker in workers if worker.job])
            for worker, job in [(w, w.job) for w in workers if w.job and w.pipe in ready]:
                match worker.receive():
                    case float(share):
                        progress(job, share)
                    case Outcome() as outcome:
                        worker.job = None
                        yield outcome
                    case LearError() as error:  # such as a bad model, which no input can pass
                        raise error
                    case None:
                        workers.remove(worker)
                        worker.end()
                        yield Outcome.of_crash(job)
    finally:
        for worker in workers:
            worker.end()


class _Worker:
    def __init__(self, request: Request) -> None:
        context = multiprocessing.get_context("spawn")
        self.job: Job | None = None
        self.pipe, other_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(other_end, request), daemon=True)
        with _deaf_to_ctrl_c():
            self._process.start()
        other_end.close()

    def give(self, job: Job) -> None:
        self.job = job
        with suppress(OSError):  # `receive` will find that it has died
            self.pipe.send(job)

    def receive(self) -> float | Outcome | LearError | None:
        """The next message, or None if the worker has died."""
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            return None

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()
        if self.job:
            tidy_up(self.job)


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Ctrl-C is for the parent to act on. On POSIX, a worker that starts now is born deaf to it."""
    if threading.current_thread() is not threading.main_thread():  # only it may set handlers
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _serve(pipe: Connection, request: Request) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from tracker.batch.job import process

    with suppress(EOFError, OSError):  # the parent has gone
        try:
            while True:
                pipe.send(process(pipe.recv(), request, lambda share: pipe.send(float(share))))
        except LearError as error:
            pipe.send(error)
