"""The progress bar of a batch."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)

from tracker.batch.request import Job, Outcome


class BatchProgress:
    """Shown on a terminal only. An input counts for as much as its size in bytes."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        console = Console(stderr=True, soft_wrap=True)
        self._bar = Progress(
            TextColumn("{task.description}"),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("left"),
            console=console,
            transient=True,
            speed_estimate_period=600,
            disable=not console.is_terminal,
        )
        self._sizes = {job: _size(job) for job in jobs}
        self._shares = dict.fromkeys(jobs, 0.0)
        self._finished = 0
        self._total = sum(self._sizes.values())
        self._task = self._bar.add_task(self._count(), total=self._total)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def reach(self, job: Job, share: float) -> None:
        self._bar.advance(self._task, (share - self._shares[job]) * self._sizes[job])
        self._shares[job] = share

    def finish(self, outcome: Outcome) -> None:
        if outcome.frames:
            self.reach(outcome.job, 1)
        else:  # it took no time, and must not count towards the speed
            self._total -= self._sizes[outcome.job]
        self._finished += 1
        self._bar.update(self._task, total=self._total, description=self._count())

    def _count(self) -> str:
        return f"{self._finished} of {len(self._sizes)} inputs"


def _size(job: Job) -> int:
    with suppress(OSError):
        return job.source.stat().st_size or 1
    return 1
