import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import psutil
import pytest

from tests.clips import LEAR, lear, scenes, table, visible, write_clip
from tests.kit import until
from tests.systems import WINDOWS, not_windows, own_lines

NAMES = ["a", "b", "day 2/a", "day 2/c"]
FRAMES = 100


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "day 2").mkdir()
    clip = write_clip(folder / "a.mp4", scenes(FRAMES), options={"preset": "ultrafast"})
    for name in NAMES[1:]:
        shutil.copy(clip, folder / f"{name}.mp4")
    return folder


@contextmanager
def running(*command):
    process = subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    with process:
        try:
            yield process
        finally:
            process.kill()


# In every process: as one begins a job's table, it signs a file beside this one, or it crashes.
WATCH = """
import os, pathlib, sys
def watch(event, arguments):
    if event == "open" and (path := pathlib.Path(str(arguments[0]))).match("*.part/*.csv"):
        if (job := path.parents[1].name) == "bad":
            os._exit(1)
        pathlib.Path(__file__).with_name(f"{job}.{os.getpid()}").touch()
sys.addaudithook(watch)
"""


@pytest.fixture(autouse=True)
def writer_of(tmp_path_factory, monkeypatch):
    """Waits until a job's table is begun, and gives the process that writes it."""
    folder = tmp_path_factory.mktemp("watch")
    (folder / "sitecustomize.py").write_text(WATCH)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)

    def writer(job):
        signed = until(lambda: next(folder.glob(f"{job}.*"), None), 120)
        return psutil.Process(int(signed.suffix[1:]))

    return writer


def assert_complete(out):
    suffixes = (".csv", ".overlay.mp4")
    assert visible(out) == [name + suffix for name in NAMES for suffix in suffixes]
    assert len(table(out / "a.csv")) == FRAMES
    assert len({(out / f"{name}.csv").read_bytes() for name in NAMES}) == 1
    assert not list(out.rglob("*.part"))


def test_a_bad_file_and_a_killed_worker_do_not_stop_the_rest(study, tmp_path, writer_of):
    control, spelled = ("\x7f", "\\x7f") if WINDOWS else ("\n", "\\n")
    bad, out = tmp_path / f"[red]bad{control}.mp4", tmp_path / "out"
    bad.touch()
    with running(*LEAR, "track", bad, study, "-o", out, "--jobs", 2) as batch:
        writer_of("b").kill()
        summary, errors = batch.communicate()
    assert batch.returncode == 1 and summary.startswith("4 done, 1 failed")
    assert own_lines(errors) == [f"lear: {tmp_path / '[red]bad'}{spelled}.mp4: the file is empty"]
    assert_complete(out)


@pytest.mark.parametrize(
    "stop", [pytest.param("Ctrl-C", marks=not_windows("Ctrl-C for one command alone")), "kill"]
)
def test_after_a_stop_the_same_command_goes_on(study, tmp_path, writer_of, stop):
    with running(*LEAR, "track", study, "-o", tmp_path) as batch:
        worker = writer_of("b")
        if stop == "kill":
            for process in (worker.parent(), worker):
                process.kill()
        else:
            os.killpg(batch.pid, signal.SIGINT)
        errors = batch.communicate()[1]
    assert (batch.returncode == 130) == (stop == "Ctrl-C") and "Traceback" not in errors
    assert visible(tmp_path) == ["a.csv", "a.overlay.mp4"]
    assert lear("track", study, "-o", tmp_path).stdout.startswith("3 done, 1 skipped")
    assert_complete(tmp_path)


@not_windows("signal that a program can catch")
@pytest.mark.parametrize("inputs", ["b.mp4", "."], ids=["in the command", "in a worker"])
def test_a_request_to_end_leaves_no_unfinished_file(study, tmp_path, writer_of, inputs):
    with running(*LEAR, "track", study / inputs, "-o", tmp_path, "--crop", "face") as batch:
        writer_of("b")
        batch.terminate()
        assert "Traceback" not in batch.communicate()[1]
    assert batch.returncode == 128 + signal.SIGTERM and not list(tmp_path.rglob("*.part"))


@not_windows("limit on the size of a file")
def test_a_full_disk_leaves_no_file_that_looks_finished(study, tmp_path):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    done = lear("track", study / "a.mp4", "-o", tmp_path, preexec_fn=limit)
    assert done.returncode == 1 and "a.mp4: cannot write" in done.stderr
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size]


@not_windows("limit on the size of a file")
def test_a_disk_that_only_the_overlay_fills_still_gets_the_table(tmp_path):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    noise = np.random.default_rng(0).integers(0, 255, (12, 240, 320, 3), np.uint8)
    clip, out = write_clip(tmp_path / "a.mp4", list(noise)), tmp_path / "out"
    done = lear("track", clip, "-o", out, preexec_fn=limit)
    assert done.returncode == 1 and "only the overlay was left out" in done.stderr
    assert visible(out) == ["a.csv"] and len(table(out / "a.csv")) == 12


def test_two_commands_for_one_result_take_turns(study, tmp_path, writer_of):
    command = (*LEAR, "track", study / "a.mp4", "-o", tmp_path)
    with running(*command) as first:
        writer = writer_of("a")
        writer.suspend()
        with running(*command) as second:
            assert any("waiting for another command" in line for line in second.stderr)
            writer.resume()
            assert first.communicate()[0].startswith("1 done")
            assert second.communicate()[0].startswith("0 done, 1 skipped")
    assert visible(tmp_path) == ["a.csv", "a.overlay.mp4"]


@contextmanager
def cluster_of_two():
    """Its address, and its workers, which nothing restarts."""
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **loopback) as cluster:
        address = cluster.scheduler_address
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        worker += ["--nthreads", 1, "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
        with running(*worker) as first, running(*worker) as second:
            cluster.wait_for_workers(2, timeout=60)
            yield address, (first, second)


def test_a_cluster_finishes_the_batch_when_one_of_two_workers_dies(study, tmp_path, writer_of):
    with (
        cluster_of_two() as (address, _),
        running(*LEAR, "track", study, "-o", tmp_path, "--scheduler", address) as batch,
    ):
        writer_of("a").kill()
        summary, errors = batch.communicate(timeout=120)
    assert batch.returncode == 0 and summary.startswith("4 done"), errors
    assert_complete(tmp_path)


def test_an_input_that_crashes_costs_a_cluster_one_worker_and_no_other_input(tmp_path):
    clips = [write_clip(tmp_path / f"{name}.mp4", scenes(4)) for name in ("a", "bad", "c", "d")]
    with cluster_of_two() as (address, workers):
        done = lear("track", *clips, "-o", tmp_path / "out", "--no-overlay", "--scheduler", address)
        assert sum(worker.poll() is None for worker in workers) == 1
    assert own_lines(done.stderr) == [f"lear: {clips[1]}: the worker crashed on it, or was killed"]
    assert visible(tmp_path / "out") == ["a.csv", "c.csv", "d.csv"]
