import csv
import dataclasses
import shutil

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from tests.clips import SCENE, scenes, visible, write_clip
from tests.study.acting import actor, during, save, swing
from tracker import InputError, summarise
from tracker.cli.main import app
from tracker.tables.schema import NAMES


def lear(*arguments, code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def pick(path, *columns):
    return [tuple(row[column] for column in columns) for row in rows(path)]


def talk(time):
    """Id 0 blinks and nods, and is then id 2."""
    return [actor(2 * (time >= 2), shut=during(time, (1, 1.2)), pitch=15 * swing(time, 3, 0.6))]


@pytest.fixture
def out(tmp_path):
    save(tmp_path / "out" / "day1" / "a.csv", talk)
    return tmp_path / "out"


def test_the_tables_are_what_python_gives(out):
    assert "1 input: 2 people, 2 events." in lear("summarise", out)
    assert visible(out) == ["day1/a.csv", "events.csv", "names.csv", "people.csv"]
    summary = summarise(out)
    assert list(rows(out / "people.csv")[0]) == list(dataclasses.asdict(summary.people[0]))
    assert pick(
        out / "people.csv", "input", "seconds", "coverage", "blinks", "looking_seconds"
    ) == [("day1/a.csv", "2.000", "0.500", blinks, "") for blinks in "10"]
    assert pick(out / "events.csv", "event", "start") == [
        (event.event, f"{event.start:.3f}") for event in summary.events
    ]


def test_results_without_details_have_empty_measures(out):
    table = out / "day1" / "a.csv"
    width = NAMES.index("mode_mouth") + 1  # as in release 0.1.0
    lines = [",".join(line.split(",")[:width]) for line in table.read_text().splitlines()]
    table.write_text("\n".join(lines))
    lear("summarise", out, "--report")
    found = pick(out / "people.csv", "blinks", "blinks_per_minute", "smiling_seconds", "nods")
    assert found == [("", "", "", "0"), ("", "", "", "1")]


def test_only_results_are_summarised(out):
    save(out / "photo.csv", talk, 0.04)
    lear("summarise", out)
    first = (out / "people.csv").read_bytes()
    save(out / "day1" / "earlier-1" / "a.csv", talk)
    save(out / "day1" / "a.edited-1.csv", talk)
    (out / "notes.csv").write_bytes(b'age,town\n31,"Li\xe8ge\n')
    shutil.copy(out / "faces.csv", out / "faces copy.csv")
    assert "2 inputs" in lear("summarise", out)
    assert (out / "people.csv").read_bytes() == first


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("input,face_id,name\nday1/a.csv,0,Zoë\nday1/a.csv,2,Zoë\n", "utf-8"),
        ("input;face_id;name\r\nday1/a;0;Zoë\r\nday1\\a.csv;2;Zoë \r\n;;\r\n", "utf-8"),
        ('input,face_id,"age,\nyears",name\nday1/a,0,"3\n4",Zoë\nday1/a,2,NA,Zoë\n', "utf-8"),
        ('sep=;\r\nName;Input;Face ID;Age\r\n"Zoë";day1/a;0,0;3\r\nZoë;day1/a;2;\r\n', "utf-8-sig"),
        ("input\tface_id\tname\nday1/a\t0\tZoë\nday1/a\t2\tZoe\u0308\n", "utf-16"),
    ],
)
def test_the_names_table_joins_ids_and_stays_as_it_was_saved(out, text, encoding):
    lear("summarise", out)
    (out / "names.csv").write_bytes(text.encode(encoding))
    lear("summarise", out, "--report")
    found = pick(out / "people.csv", "face_id", "face_ids", "name", "coverage")
    assert found == [("0", "0+2", "Zoë", "1.000")]
    assert (out / "names.csv").read_bytes() == text.encode(encoding)
    assert "Zoë" in (out / "report.html").read_text(encoding="utf-8")
    assert summarise(out / "day1" / "a.csv").people[0].name == "Zoë"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("a,first,Ada", "line 2: face_id is 'first'"),
        ("a,0,Ada\na,0,Bo", "line 3: id 0 of a has another name"),
        ("a,0,Lovelace, Ada", "line 2 has more cells"),
        ('a,0,"Ada\na,1,Bo', "line 2: a quote is not closed"),
        ('a,0,"Ada\na,1,Bo"', "line 2: a quote is not closed until line 3"),
        ("a,0,Ада", 'save it as "CSV UTF-8"'),
    ],
)
def test_a_faulty_names_table_is_refused(out, lines, cause):
    (out / "names.csv").write_text(f"input,face_id,name\n{lines}\n", "cp1251")
    with pytest.raises(InputError, match=cause):
        summarise(out)


@pytest.mark.parametrize(
    ("name", "people"), [*((empty, 2) for empty in ("NA", "#N/A", "nan", "?", "-")), ("Na", 1)]
)
def test_an_empty_cell_in_any_spelling_joins_nobody(out, name, people):
    (out / "names.csv").write_text(f"input,face_id,name\nday1/a,0,{name}\nday1/a,2,{name}\n")
    assert len(summarise(out).people) == people


def test_names_that_fit_nobody_are_pointed_out(out, caplog):
    (out / "names.csv").write_text("input,face_id,name\nday1/a,7,Ada\nday2/a,0,Bo\n")
    summarise(out)
    assert "no id 7 to name Ada" in caplog.text and "no results of day2/a" in caplog.text


def test_no_cell_is_a_formula(tmp_path):
    save(tmp_path / "@a.csv", talk)
    save(tmp_path / "-b.csv", talk, 0.04)
    lear("summarise", tmp_path)
    names = tmp_path / "names.csv"
    names.write_text(names.read_text().replace(",0,", ",0,=1+1"))
    lear("summarise", tmp_path)
    assert pick(tmp_path / "people.csv", "input", "name")[1] == ("'@a.csv", "'=1+1")
    assert pick(tmp_path / "events.csv", "input", "name")[0] == ("'@a.csv", "'=1+1")
    assert pick(tmp_path / "faces.csv", "input", "name") == [("'-b.csv", "'=1+1")]
    assert summarise(tmp_path).people[0].name == "=1+1"


def test_the_users_tables_are_never_lost(out, tmp_path):
    (out / "events.csv").write_text("mine")
    assert "events.csv, made elsewhere" in lear("summarise", out, code=1)
    (out / "people.csv").write_text("edited")
    assert "kept" in lear("summarise", out, code=1)
    assert (out / "events.csv").read_text() == "mine"
    assert (out / "earlier-1" / "people.csv").read_text() == "edited"
    lear("summarise", out, "-o", tmp_path / "summary")
    assert visible(tmp_path / "summary") == ["events.csv", "people.csv"]


def test_an_input_named_like_a_table_is_summarised_and_kept(tmp_path):
    before = save(tmp_path / "names.csv", talk).read_bytes()
    assert "2 people" in lear("summarise", tmp_path)
    assert (tmp_path / "names.csv").read_bytes() == before


def test_a_damaged_table_costs_no_other(out):
    (out / "b.csv").write_text((out / "day1" / "a.csv").read_text().replace("0.900", "high", 1))
    assert "b.csv: line 2: confidence is 'high'" in lear("summarise", out, code=1)
    assert len(rows(out / "people.csv")) == 2


def test_a_folder_without_results_is_refused_and_left_alone(tmp_path):
    with pytest.raises(InputError, match="no results there"):
        lear("summarise", tmp_path)
    assert not list(tmp_path.iterdir())


def test_from_tracking_to_a_named_report_and_overlay(tmp_path):
    (inputs := tmp_path / "in").mkdir()
    clip, out = write_clip(inputs / "a.mp4", scenes(30)), tmp_path / "out"
    cv2.imwrite(str(inputs / "b.png"), np.hstack([SCENE, SCENE]))
    (inputs / "c.mp4").write_text("no video")
    lear("track", inputs, "-o", out, "--report", code=1)
    lear("summarise", out)
    assert pick(out / "faces.csv", "input", "face_id") == [("b.png", "0"), ("b.png", "1")]
    assert pick(out / "names.csv", "input") == [("a.mp4",), ("b.png",), ("b.png",)]

    def drawn():
        lear("draw", inputs / "b.png", out / "b.csv")
        lear("draw", clip, out / "a.csv")
        return [(out / name).read_bytes() for name in ("a.overlay.mp4", "b.overlay.png")]

    unnamed = drawn()
    (out / "names.csv").write_text("input,face_id,name\na.mp4,0,Grace\nb.png,1,Twin\n")
    assert all(before != after for before, after in zip(unnamed, drawn(), strict=True))
    lear("summarise", out)
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "Grace" in page and "Twin" in page and "1 with errors" in page
    assert not (out / "earlier-1" / "report.html").exists()
