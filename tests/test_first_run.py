"""The processes that compile ahead. Here the cache is warm, so they only load."""

import subprocess
import sys
from types import SimpleNamespace

import joblib
import pytest
from numba.core.dispatcher import Dispatcher

from tracker import Tracker, first_run
from tracker.tracking import warm_up


@pytest.fixture
def at_exit(monkeypatch, tmp_path):
    """What a first run on two cores leaves to be done at exit: (stop, process, claim, parent)."""
    registered = []
    kernel = SimpleNamespace(cache=SimpleNamespace(folder=tmp_path))
    monkeypatch.setattr(first_run, "fit_head", kernel)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    record = SimpleNamespace(register=lambda *call: registered.append(call))
    monkeypatch.setattr(first_run, "atexit", record)
    yield registered
    for stop, *arguments in registered:
        stop(*arguments)


def test_only_the_first_run_starts_processes_and_they_finish(at_exit, tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit(1)")  # the working folder is not imported
    monkeypatch.setattr(sys, "path", [place for place in sys.path if place])
    monkeypatch.chdir(tmp_path)
    Tracker()
    assert [process.wait() for _, process, *_ in at_exit] == [0, 0]
    for stop, *arguments in at_exit:
        stop(*arguments)
    Tracker()
    assert len(at_exit) == 2


def test_a_run_that_ends_early_leaves_no_process_and_the_next_starts_again(at_exit):
    first_run.compile_ahead()
    for stop, process, *rest in at_exit:
        stop(process, *rest)
        assert process.returncode
    first_run.compile_ahead()
    assert len(at_exit) == 4


def test_another_model_starts_no_process_that_would_load_the_default_one(at_exit):
    Tracker("ferns", details=False)
    assert at_exit == []


def refuse(*_, **__):
    raise PermissionError


@pytest.mark.parametrize(
    "obstacle",
    [
        (joblib, "cpu_count", lambda: 1),
        (sys, "executable", "app.exe"),
        (subprocess, "Popen", refuse),
    ],
    ids=["one core", "frozen program", "sandbox"],
)
def test_where_no_process_can_help_none_is_started(at_exit, monkeypatch, obstacle):
    monkeypatch.setattr(*obstacle)
    first_run.compile_ahead()
    assert at_exit == []


@pytest.mark.parametrize("part", first_run.PARTS)
def test_the_made_up_fit_calls_for_the_same_kernels_as_a_real_one(monkeypatch, part):
    Tracker().warm_up()
    monkeypatch.setattr(Dispatcher, "compile", lambda *wanted: pytest.fail(f"compiles {wanted}"))
    warm_up.main(part)
