import sys
from pathlib import Path

import pytest

from tracker import LearError
from tracker.batch.request import Job, Outcome, Request
from tracker.batch.run import run_batch, surviving_crashes

JOBS = [Job(Path(name), Path("out"), name) for name in ("bad", "healthy", "bad overlay")]


def test_only_the_input_that_crashes_is_blamed_and_an_overlay_costs_no_table():
    def runner(jobs, request):
        """As on Dask, a worker's death fails all the jobs that it was given."""
        fatal = {"bad", *["bad overlay"] * ("overlay" in request.outputs)}
        dies = any(job.name in fatal for job in jobs)
        yield from (Outcome.of_crash(job) if dies else Outcome(job, frames=1) for job in jobs)

    outcomes = surviving_crashes(runner, JOBS, Request())
    assert [(outcome.frames, bool(outcome.error)) for outcome in outcomes] == [
        (0, True),
        (1, False),
        (1, True),
    ]


@pytest.mark.parametrize("has", ["0.3.0", "no usable lear-tracker"])
def test_a_worker_with_another_release_stops_the_batch(monkeypatch, has):
    distributed = pytest.importorskip("distributed")
    import tracker.batch.cluster  # noqa: F401 - it must know this machine's build first

    if has == "0.3.0":
        monkeypatch.setattr("tracker.batch.provenance.build", lambda: has)
    else:
        monkeypatch.setitem(sys.modules, "tracker.batch.provenance", None)
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp://"}
    with (
        distributed.LocalCluster(n_workers=1, processes=False, **loopback) as cluster,
        pytest.raises(LearError, match=f"a worker has {has}"),
    ):
        list(run_batch(JOBS, Request(), scheduler=cluster.scheduler_address))
