"""A report alone holds pictures of faces, and nothing hidden holds a path."""

import re
import shutil

import pytest

from tests.batch.crowd import crowd
from tests.batch.test_results import command
from tests.clips import visible, write_clip

JPEG = b"/9j/"  # its first bytes, in base 64


def holding(secret, folder):
    """The files, hidden ones too."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix() for path in files if secret in path.read_bytes()}


def pictures(page):
    return sorted(re.findall(r'data-facts="[^"]*" src="[^"]*"', page.read_text(encoding="utf-8")))


def lear(*words, code=0):
    found, said = command(*words)
    assert found == code, said
    return said


@pytest.fixture
def study(tmp_path):
    (folder := tmp_path / "study").mkdir()
    write_clip(folder / "a.mp4", crowd(6))
    write_clip(folder / "b.mp4", crowd(7))
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_deleting_the_report_leaves_no_picture_and_no_path(study, out, tmp_path):
    (study / "c.mp4").write_text("no video")
    arguments = "track", study, "-o", out, "--no-overlay", "--report", "--format", "pts"
    lear(*arguments, code=1)
    lear("summarise", out)
    before = pictures(out / "report.html")
    (out / "report.html").unlink()
    assert before and not holding(JPEG, out) | holding(tmp_path.name.encode(), out)
    assert "2 done" in lear(*arguments, code=1)
    assert pictures(out / "report.html") == before


def test_a_report_keeps_its_pictures_with_no_video_and_whatever_the_names(study, out, tmp_path):
    arguments = "track", study, "-o", out, "--no-overlay", "--report"
    lear(*arguments)
    before = pictures(out / "report.html")
    assert len(before) == 8 and "2 skipped" in lear(*arguments)
    shutil.rmtree(study)
    for names in ("a.mp4,0,Twin\na.mp4,1,Twin\n", ""):
        (out / "names.csv").write_text(f"input,face_id,name\n{names}")
        lear("summarise", out)
        assert pictures(out / "report.html") == before
    lear("summarise", out, "-o", tmp_path / "summary", "--report")
    assert pictures(tmp_path / "summary" / "report.html") == before


def test_a_summary_gathers_the_pictures_of_several_commands_but_none_of_other_ids(study, out):
    for clip in ("a.mp4", "b.mp4"):
        lear("track", study / clip, "-o", out, "--no-overlay", "--report")
    lear("summarise", out)
    assert len(pictures(out / "report.html")) == 8
    lear("track", study / "a.mp4", "-o", out, "--no-overlay", "--max-faces", 1)
    assert len(pictures(out / "report.html")) == 4


def test_pictures_wait_in_sight_while_there_is_no_report(study, out):
    out.mkdir()
    (out / "report.html").write_text("mine")
    arguments = "track", study, "-o", out, "--no-overlay", "--report"
    lear(*arguments, code=1)
    assert holding(JPEG, out) == {"a.report.json", "b.report.json"}
    (out / "report.html").unlink()
    assert "2 skipped" in lear(*arguments)
    assert visible(out) == ["a.csv", "b.csv", "report.html"]
    assert len(pictures(out / "report.html")) == 8
