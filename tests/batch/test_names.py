"""Names and paths at the limits of file systems."""

import sys
from pathlib import Path

import pytest

from tests.clips import scenes, table, visible, write_clip
from tests.systems import not_windows, only_windows
from tracker.batch.job import process
from tracker.batch.request import Job, Request
from tracker.batch.staging import Staging

EVERYTHING = ("csv", "overlay", "jsonl", "pts", "report", "face-64")
NO_LONG_NAMES = not_windows("room for such names in a path of 260 characters")


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("names") / "a.mp4", scenes(3))


@NO_LONG_NAMES
def test_a_result_may_have_the_longest_name_there_is(clip, tmp_path):
    name = "顔" * 81
    assert len(f"{name}.overlay.mp4".encode()) == 255
    assert not process(Job(clip, tmp_path, name), Request(outputs=EVERYTHING)).error
    assert {f"{name}.csv", f"{name}.overlay.mp4", f"{name}.face_0.mp4"} < set(visible(tmp_path))


@NO_LONG_NAMES
def test_a_name_too_long_for_the_overlay_still_gets_the_table(clip, tmp_path):
    name = "a" * 251
    outcome = process(Job(clip, tmp_path, name), Request())
    assert outcome.error.endswith("name too long (only the overlay was left out)")
    assert visible(tmp_path) == [f"{name}.csv"]


def test_no_working_path_is_much_longer_than_the_overlays(clip, tmp_path, monkeypatch):
    paths, replace = [], Path.replace
    monkeypatch.setattr(Path, "replace", lambda old, new: paths.append(old) or replace(old, new))
    job = Job(clip, tmp_path, "a" * 100)
    assert not process(job, Request(outputs=EVERYTHING)).error
    assert len(paths) > len(EVERYTHING)
    overlay = tmp_path / f"{job.name}.overlay.mp4"
    assert max(len(str(path)) for path in paths) <= len(str(overlay)) + 20


@pytest.mark.parametrize("name", ["wait...", "take 1 ", "take."])
def test_a_name_may_end_as_no_folders_does_on_windows(clip, tmp_path, name):
    for skipped in (False, True):
        outcome = process(Job(clip, tmp_path, name), Request(outputs=("csv", "report")))
        assert (outcome.error, outcome.skipped) == (None, skipped)
    assert visible(tmp_path) == [f"{name}.csv", f"{name}.report.json"]


@pytest.mark.parametrize("name", ["a.", "a ", "aux", "COM1"])
def test_windows_is_asked_for_no_folder_that_it_would_rename_or_refuse(monkeypatch, name):
    monkeypatch.setattr(sys, "platform", "win32")
    assert Job(Path(), Path(), name).private.name == f"{name}~folder"
    assert Job(Path(), Path(), "auxiliary").private.name == "auxiliary"


def test_files_are_staged_in_no_private_folder(tmp_path):
    """On Windows, they would stay unreadable to colleagues."""
    job = Job(Path(), tmp_path, "a")
    job.private.mkdir(parents=True)
    assert Staging(job).add("csv")("a.csv").parent.stat().st_mode == job.private.stat().st_mode


@only_windows
def test_a_table_that_is_open_in_a_spreadsheet_is_named_and_kept(clip, tmp_path):
    job = Job(clip, tmp_path, "a")
    process(job, Request(outputs=("csv",)))
    with (tmp_path / "a.csv").open():
        outcome = process(job, Request(outputs=("csv",), end=60))
    assert "a.csv is open in another program" in outcome.error
    assert len(table(tmp_path / "a.csv")) == 3
    assert not process(job, Request(outputs=("csv",), end=60)).error
