import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.clips import SCENE, made_up_face, table
from tracker import InputError, __version__
from tracker.media.frame import ArrayFrame
from tracker.pipeline.loop import run
from tracker.tables.reader import read_csv
from tracker.tables.schema import face_of, rows
from tracker.tables.writers import CsvWriter, JsonLinesWriter, ParquetWriter, PtsWriter

FACE, MODELESS = made_up_face(), made_up_face(3, mode=None)
RESULTS = [(ArrayFrame(0, 0.0, SCENE), [FACE, MODELESS]), (ArrayFrame(1, 0.04, SCENE), [])]


@pytest.fixture
def saved(tmp_path):
    run(RESULTS, [CsvWriter(tmp_path / "a.csv")])
    return tmp_path / "a.csv"


def test_the_csv_has_openfaces_columns_and_then_ours(saved):
    first, second, faceless = table(saved)
    expected = [
        *("frame", "face_id", "timestamp", "confidence", "success"),
        *("pose_Tx", "pose_Ty", "pose_Tz", "pose_Rx", "pose_Ry", "pose_Rz"),
        *(f"{letter}_{point}" for letter in "xycv" for point in range(68)),
        *("yaw", "pitch", "roll", "mode_pose", "mode_left_eye", "mode_right_eye", "mode_mouth"),
        *(f"rotation_{row}{column}" for row in range(3) for column in range(3)),
    ]
    assert list(first)[: len(expected)] == expected
    values = [float(first[name]) for name in expected]
    assert values[:11] == pytest.approx([1, 0, 0, 0.9, 1, 10, -20, 500, 0.1, -0.3, 0.2])
    assert values[-16:-9] == pytest.approx([*np.degrees([-0.3, 0.1, 0.2]), 2, 0, 1, 1], abs=1e-3)
    assert values[-9:] == pytest.approx(FACE.pose.rotation.ravel(), abs=1e-6)
    assert float(first["y_30"]) == pytest.approx(FACE.points[30, 1], abs=1e-3)
    assert (second["face_id"], second["v_0"], second["mode_pose"]) == ("3", "", "")
    major, rest = divmod(int(first["lear_release"]), 10_000)
    assert f"{major}.{rest // 100}.{rest % 100}" == __version__
    filled = {name: cell for name, cell in faceless.items() if cell}
    assert filled == {"frame": "2", "timestamp": "0.040000", "success": "0"}


@given(st.tuples(*[st.floats(-1.5, 1.5)] * 3))
def test_a_row_gives_its_face_back(angles):
    face = made_up_face(7, angles=angles)
    again = face_of(np.array(next(rows(RESULTS[0][0], [face]))))
    assert (again.id, again.score, again.mode) == (7, face.score, face.mode)
    assert np.array_equal(again.points, face.points)
    assert np.allclose(again.pose.rotation, face.pose.rotation)


def test_json_lines_are_strict_json_one_a_frame(tmp_path):
    run(RESULTS, [JsonLinesWriter(tmp_path / "a.jsonl", 'nan "é"')])
    lines = (tmp_path / "a.jsonl").read_text().splitlines()
    first, second = (json.loads(line, parse_constant=pytest.fail) for line in lines)
    assert second.pop("release") == __version__
    assert second == {"format": 1, "source": 'nan "é"', "frame": 2, "timestamp": 0.04, "faces": []}
    face, modeless = first["faces"]
    assert np.allclose(face["points"], FACE.points, atol=1e-3)
    assert face["mode"] == FACE.mode._asdict()
    assert face["pose"]["yaw"] == pytest.approx(FACE.pose.yaw, abs=1e-3)
    assert modeless["mode"] is None and modeless["visibility"] == [None] * 68


def test_parquet_holds_what_the_csv_does(tmp_path, saved, monkeypatch):
    parquet = pytest.importorskip("pyarrow.parquet")
    monkeypatch.setattr(ParquetWriter, "GROUP_ROWS", 2)
    run(RESULTS, [ParquetWriter(tmp_path / "a.parquet")])
    found = parquet.read_table(tmp_path / "a.parquet").to_pylist()
    for row, text in zip(found, table(saved), strict=True):
        expected = {name: float(cell) if cell else None for name, cell in text.items()}
        assert row == pytest.approx(expected, abs=1e-3) and isinstance(row["frame"], int)


def test_pts_files_count_from_one(tmp_path):
    (tmp_path / "a_pts").mkdir()
    run(RESULTS, [PtsWriter(tmp_path.joinpath, "a", photo=False)])
    first, second = sorted((tmp_path / "a_pts").iterdir())
    assert (first.name, second.name) == ("frame_000001_face_0.pts", "frame_000001_face_3.pts")
    assert np.allclose(np.loadtxt(first, skiprows=3, max_rows=68), FACE.points + 1, atol=1e-3)


@pytest.mark.parametrize(
    "resaved",
    [
        lambda text: text.replace(",", ", ").encode(),
        lambda text: text.upper().replace("-", "\N{MINUS SIGN}").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace(",", ";").replace(".", ",").encode(),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: re.sub(r"(?<=,)(?=[,\n])", "NA", text).encode(),
        lambda text: f"Séance 1\n\n{text},,,\n".encode("cp1252"),
        lambda text: "".join(f'"a, b",{line}\n' for line in text.splitlines()).encode(),
        lambda text: re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', text).encode(),
        lambda text: text.swapcase().encode(),
        lambda text: text.replace("_", " ").title().encode(),
    ],
    ids=[
        "openface",
        "typeset",
        "windows",
        "european",
        "unicode text",
        "r",
        "titled",
        "noted",
        "quoted",
        "swapped",
        "words",
    ],
)
def test_a_csv_saved_again_reads_the_same(saved, resaved):
    clean = read_csv(saved)
    assert [len(clean[0]), len(clean[1])] == [2, 0]
    saved.write_bytes(resaved(saved.read_text()))
    np.testing.assert_equal(read_csv(saved), clean)


@pytest.mark.parametrize(
    ("spoilt", "cause"),
    [
        (lambda text: text.replace("y_67", "why"), "no column y_67"),
        (lambda text: text.replace("500.00", "far", 1), "line 2: pose_Tz is 'far'"),
        (lambda text: text.replace("\n1,", "\n0,", 1), "line 2: the frame"),
        (lambda text: text[: text.index("\n") + 400], "line 2: "),
        (lambda text: text[: text.index("\n")], "no rows"),
        (lambda text: text.replace("\n1,3,", '\n1,"3,'), "line 3: a quote is not closed"),
        (lambda text: text.replace("500.00", "500,00", 1), "line 2 has more cells"),
        (lambda text: text.replace("500.00", '"1,500"', 1), "line 2: pose_Tz .* ambiguous"),
        (lambda text: text.replace("pose_Tx", "pose_Ty"), "two columns named pose_Ty"),
    ],
)
def test_a_spoilt_csv_is_refused_with_the_place(saved, spoilt, cause):
    saved.write_text(spoilt(saved.read_text()))
    with pytest.raises(InputError, match=f"a.csv: .*{cause}"):
        read_csv(saved)
