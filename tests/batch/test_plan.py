from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.systems import symlink
from tracker.batch.plan import plan


@pytest.fixture
def names(tmp_path, monkeypatch):
    """Makes `files`, and gives each planned input's place among the results."""
    monkeypatch.chdir(tmp_path)

    def planned(files, inputs=None, out="out", **options):
        for file in map(Path, files.split()):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
        jobs, _ = plan([*map(Path, (inputs or files).split())], Path(out), **options)
        return {job.source.as_posix(): (job.folder / job.name).as_posix() for job in jobs}

    return planned


def test_a_folder_is_mirrored_without_hidden_files_or_notes(names):
    files = "in/a.MP4 in/day/a.jpg in/._a.mp4 in/notes.txt"
    assert names(files, "in") == {"in/a.MP4": "out/a", "in/day/a.jpg": "out/day/a"}


def test_several_folders_keep_their_names(names):
    assert list(names("p1/a.mp4 p2/a.mp4", "p1 p2").values()) == ["out/p1/a", "out/p2/a"]


def test_clashing_stems_get_whole_names_and_clashing_names_get_folders(names):
    found = names("a.mp4 a.avi a.mp4.mkv b.mp4 x/c.mp4 y/c.mp4")
    expected = ["out/a.mp4", "out/a.avi", "out/a.mp4.mkv", "out/b", "out/x/c", "out/y/c"]
    assert list(found.values()) == expected


def test_an_input_named_twice_is_tracked_once(names):
    assert names("in/a.mp4", "in in/a.mp4 in/../in/a.mp4") == {"in/a.mp4": "out/a"}


def test_no_overlay_lands_on_an_input(names):
    assert names("a.mp4 a.overlay.mp4", out=".")["a.mp4"] == "a.mp4"


def test_sequences_are_named_for_their_folder_or_pattern(names):
    files = "in/take1/1.png in/take1/2.png in/b.mp4"
    assert names(files, "in", sequences=True) == {"in/b.mp4": "out/b", "in/take1": "out/take1"}
    assert names("shot_1.png", "shot_%d.png") == {"shot_%d.png": "out/shot"}


def test_a_link_back_up_is_not_followed_and_an_empty_folder_is_a_problem(tmp_path):
    symlink(tmp_path / "up", tmp_path)
    assert plan([tmp_path], tmp_path) == ([], [f"{tmp_path}: no videos or photos there"])


@given(st.sets(st.from_regex(r"([xX]/){0,2}[aA](\.mp4|\.MP4|\.overlay|~1){1,3}", fullmatch=True)))
def test_no_two_jobs_share_a_name_whatever_the_case(files):
    inputs = [Path("/study", file) for file in sorted(files)]
    jobs, _ = plan(inputs, Path("/study"))
    overlays = {f"{job.folder / job.name}.overlay.mp4".lower() for job in jobs}
    assert len(overlays) == len(set(inputs))  # on Windows, paths of either case are equal
    assert not overlays & {str(job.source).lower() for job in jobs}
