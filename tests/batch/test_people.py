"""Names stay with their people, and everyone is counted once."""

import os
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.batch.crowd import WIDTH, crowd
from tests.batch.test_results import command, killed_after
from tests.clips import SCENE, scenes, table, visible, write_clip
from tracker import summarise
from tracker.batch.matching import Places, new_ids

NAMES = "Ada", "Zoë", "Cy"


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("three") / "a.mp4", crowd(12))


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def track(*words, out="r", code=0):
    found, said = command("track", *words, "-o", out, "--no-overlay")
    assert found == code, said
    return said


def seats():
    """For each id, its place from the left."""
    rows = (row for row in table(Path("r/a.csv")) if row["face_id"])
    return {int(row["face_id"]): int(float(row["x_30"]) // WIDTH) for row in rows}


def named_seats():
    return {seats()[person.face_id]: person.name for person in summarise("r").people}


def without(seat):
    return "--region", f"{WIDTH},0,{3 * WIDTH},200" if seat == 0 else f"0,0,{2 * WIDTH},200"


@pytest.fixture
def left_out(three):
    """Everyone is named. Gives the outer seat with the lower id, whose loss renumbers others."""
    track(three)
    lines = [f"a.mp4;{id};{NAMES[seat]};seat {seat}\r\n" for id, seat in seats().items()]
    text = "My study\r\ninput;face_id;name;notes\r\n" + "".join(lines) + 'b.mp4; 0;"Di";\r\n'
    Path("r/names.csv").write_bytes(text.encode("utf-8-sig"))
    return next(seat for _, seat in sorted(seats().items()) if seat != 1)


def test_names_follow_people_to_their_new_ids_or_are_set_aside(three, left_out, caplog):
    assert f"set aside: {NAMES[left_out]}" in track(three, *without(left_out))
    assert named_seats() == {seat: NAMES[seat] for seat in range(3) if seat != left_out}
    assert f"{NAMES[left_out]} needs an id" in caplog.text
    text = Path("r/names.csv").read_bytes().decode()
    assert text.startswith("\ufeffMy study\r\n") and text.endswith('\r\nb.mp4; 0;"Di";\r\n')
    assert all(f";{name};seat {seat}\r\n" in text for seat, name in enumerate(NAMES))
    track(three)
    assert named_seats() == dict(enumerate(NAMES)) | {left_out: ""}
    assert Path("r/names.csv").read_bytes().count(b";;\r\n") == 1


def test_the_names_table_is_not_touched_while_ids_stay(three, left_out):
    before = Path("r/names.csv").stat()
    track(three, "--no-smooth")
    Path("r/a.csv").unlink()
    track(three, "--no-smooth")
    assert Path("r/names.csv").stat().st_mtime_ns == before.st_mtime_ns


@pytest.mark.parametrize("gone", ["a.csv", "a.csv .lear"])
def test_with_no_table_to_compare_names_are_set_aside(three, left_out, gone):
    for name in gone.split():
        Path("r", name).rename(name)
    track(three, *without(left_out))
    assert set(named_seats().values()) == {""}


def test_a_faulty_names_table_stops_ids_from_changing(three, left_out):
    before = Path("r/a.csv").read_bytes()
    Path("r/names.csv").write_text('input,face_id,name\na.mp4,0,"Ada\n')
    assert "quote is not closed" in track(three, *without(left_out), code=1)
    assert Path("r/a.csv").read_bytes() == before


def test_no_kill_leaves_a_name_on_another_person(three, left_out):
    shutil.copytree("r", "named")
    for changes in range(20):
        with killed_after(changes):
            track(three, *without(left_out))
        assert all(name in ("", NAMES[seat]) for seat, name in named_seats().items())
        was_finished = len(set(named_seats().values()) - {""}) == 2
        shutil.rmtree("r")
        shutil.copytree("named", "r")
    assert was_finished


def places(*ids):
    """One face that stays in its place, with these ids in turn."""
    frames = np.arange(len(ids))
    return Places(frames, frames, np.array(ids), np.zeros((len(ids), 2)), np.full(len(ids), 50))


@pytest.mark.parametrize(
    ("old", "new", "names", "moves"),
    [
        ((0, 0, 0, 0), (1, 1, 2, 2), {0: "Ada"}, {0: [1, 2]}),
        ((0, 0, 1, 1), (2, 2, 2, 2), {0: "Ada", 1: "Ada"}, {0: [2], 1: [2]}),
        ((0, 0, 0, 1), (2, 2, 2, 2), {0: "Ada", 1: "Bo"}, {}),
        ((0, 0, 0, 1), (2, 2, 2, 2), {0: "Ada"}, {}),
    ],
    ids=["split", "joined", "mixed", "mixed with someone unnamed"],
)
def test_an_id_gets_a_name_only_if_it_is_one_person(old, new, names, moves):
    assert new_ids(places(*old), places(*new), names) == moves


def clip(name, frames):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return write_clip(Path(name), scenes(frames))


def inputs(folder="r"):
    return [person.input for person in summarise(folder).people]


def test_an_input_keeps_its_name_as_a_study_grows_shrinks_and_moves():
    clip("day1/a.mp4", 3), clip("day2/a.mp4", 4)
    track("day1")
    assert "1 done, 1 skipped" in track("day1", "day2")
    cv2.imwrite("day1/a.jpg", SCENE)
    assert "1 done, 1 skipped" in track("day1")
    assert "0 done, 1 skipped" in track("day2")
    Path("day1").rename("monday")
    assert "0 done, 3 skipped" in track("monday", "day2")
    assert inputs() == ["a.mp4", "a.jpg", "day2/a.mp4"]


def test_an_input_that_was_tracked_twice_counts_once(caplog):
    clip("a.mp4", 6)
    track("a.mp4", "--end", 0.1, out="r/trial")
    os.utime("a.mp4", (0, 0))
    track("a.mp4", out="r/whole")
    shutil.copy("r/whole/a.csv", "r/a copy.csv")
    assert inputs() == ["whole/a.mp4"] and caplog.text.count("left out") == 2


def test_two_parts_of_a_recording_and_two_cards_in_one_slot_all_count():
    clip("a.mp4", 6)
    track("a.mp4", "--end", 0.1, out="r/first")
    track("a.mp4", "--start", 0.1, out="r/second")
    clip("a.mp4", 7)
    track("a.mp4", out="r/next card")
    assert len(inputs()) == 3


def test_what_was_set_aside_is_known_by_its_record_and_not_by_its_name():
    names = ["a.mp4", "a.edited-1.mp4", "earlier-1/a.mp4"]
    for frames, name in enumerate(names, 4):
        clip(f"s/{name}", frames)
    track("s")
    Path("r/a.csv").write_text(Path("r/a.csv").read_text() + "\n")
    track("s")
    track("s/a.mp4", "--end", 0.1)
    assert {"a.edited-2.csv", "earlier-2/a.csv"} < set(visible(Path("r")))
    assert inputs() == names and inputs("r/earlier-2") == ["a.mp4"]
