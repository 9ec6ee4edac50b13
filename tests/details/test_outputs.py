"""The details in tables and overlays."""

import csv
import dataclasses
import json
import math

import numpy as np
import pytest

from tests.clips import SCENE, lear, scenes, table, write_clip
from tests.kit import make_face
from tracker import Gaze, draw, track_file
from tracker.details.shapes import SHAPES
from tracker.drawing.bars import BAR, ROWS, expression_bars
from tracker.drawing.eyes import GAZE_COLOUR
from tracker.live.view import View
from tracker.media.frame import ArrayFrame
from tracker.pipeline.loop import run
from tracker.tables.reader import read_csv
from tracker.tables.schema import face_of
from tracker.tables.writers import CsvWriter, JsonLinesWriter

BLACK = np.zeros((480, 640, 3), np.uint8)
PLAIN = make_face(scale=3)
# It winks with its left eye, and looks to its right and down.
FACE = dataclasses.replace(
    PLAIN,
    irises=np.array([PLAIN.points[36:42].mean(axis=0), (np.nan, np.nan)], np.float32),
    gaze=Gaze(np.array([-0.48, 0.36, -0.8]), 1.0),
    expression=dict.fromkeys(SHAPES, 0.0) | {"eyeBlinkLeft": 1.0},
)
RESULTS = [(ArrayFrame(0, 0.0, SCENE), [FACE, PLAIN])]


def test_the_csv_has_openfaces_signs_and_gives_the_details_back(tmp_path):
    run(RESULTS, [CsvWriter(tmp_path / "a.csv")])
    row, bare = table(tmp_path / "a.csv")
    assert float(row["gaze_angle_x"]) == pytest.approx(-math.atan(0.6), abs=1e-4)
    assert float(row["gaze_angle_y"]) == pytest.approx(math.atan(0.45), abs=1e-4)
    assert float(row["gaze_yaw"]) > 0 and float(row["gaze_pitch"]) > 0
    assert row["gaze_0_x"] == row["gaze_1_x"] == "-0.48000"
    assert row["iris_1_x"] == bare["gaze_0_x"] == bare["jawOpen"] == ""
    again, plain = map(face_of, read_csv(tmp_path / "a.csv")[0])
    assert again.expression == FACE.expression and plain.expression == {}
    assert np.allclose(again.irises, FACE.irises, atol=1e-3, equal_nan=True)
    assert again.gaze.yaw == pytest.approx(FACE.gaze.yaw, abs=1e-3)


def test_json_nests_them_as_a_face_does(tmp_path):
    run(RESULTS, [JsonLinesWriter(tmp_path / "a.jsonl")])
    face = json.loads((tmp_path / "a.jsonl").read_text())["faces"][0]
    assert face["expression"] == FACE.expression and face["irises"][1] == [None, None]
    assert set(face["gaze"]) == {"direction", "yaw", "pitch", "confidence"}


def test_files_have_details_unless_refused(tmp_path):
    clip = tmp_path / "a.mp4"
    write_clip(clip, scenes(4))
    tracks = track_file(clip)
    assert tracks.irises.shape == (4, 2, 2) and np.isfinite(tracks.expression["jawOpen"]).all()
    assert np.isnan(track_file(clip, details=False).expression["jawOpen"]).all()
    assert not lear(
        "track", clip, "-o", tmp_path / "out", "--no-details", "--no-overlay"
    ).returncode
    rows = table(tmp_path / "out" / "a.csv")
    assert rows[0]["x_0"] and not rows[0]["jawOpen"]


@pytest.mark.parametrize("last", ["rotation_22", "eyeLookOutLeft"], ids=["0.1.0", "0.2.0"])
def test_a_table_without_the_later_columns_is_read_drawn_and_summarised(tmp_path, last):
    clip, old = tmp_path / "a.mp4", tmp_path / "old" / "a.csv"
    write_clip(clip, scenes(4))
    run([(ArrayFrame(n, n / 30, SCENE), [FACE]) for n in range(4)], [CsvWriter(tmp_path / "a.csv")])
    rows = table(tmp_path / "a.csv")
    columns = list(rows[0])[: list(rows[0]).index(last) + 1]
    old.parent.mkdir()
    with old.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    assert "mouthPucker" not in columns
    assert list(face_of(read_csv(old)[0][0]).expression) == [s for s in SHAPES if s in columns]
    assert not lear("draw", clip, old).returncode
    assert not lear("summarise", old.parent).returncode


def test_the_ray_leaves_the_open_eye_along_the_gaze():
    picture = draw(BLACK, [FACE], axes=False, labels=False)
    ys, xs = np.nonzero((picture == GAZE_COLOUR[0]).all(axis=-1))
    assert xs.max() < 320
    reach = np.array([xs.min(), ys.max()]) - FACE.irises[0]
    assert reach[0] < -80 and reach[1] / reach[0] == pytest.approx(-0.75, abs=0.05)


def test_points_of_no_confidence_show_on_black_and_on_white():
    face = make_face(scale=3, confidence=np.zeros(68, np.float32))
    x, y = face.points[4].round().astype(int)
    for level in (0, 255):
        seen = draw(BLACK + np.uint8(level), [face])[y, x] @ (0.114, 0.587, 0.299)
        assert abs(seen - level) > 80


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_bar_lies_on_its_side_of_the_picture(mirrored):
    both = expression_bars({**FACE.expression, "eyeBlinkRight": 1.0}, 12, mirrored)
    one = expression_bars(FACE.expression, 12, mirrored)
    (_, all_xs), (ys, xs) = (np.nonzero((panel == BAR).all(axis=-1)) for panel in (both, one))
    assert {ROWS[y // 12] for y in ys} == {"eyeBlink"}
    assert (xs.mean() < all_xs.mean()) == mirrored


def test_the_window_shows_bars_unless_they_are_off_or_have_no_room():
    def differs(view, picture):
        frame = ArrayFrame(0, 0.0, picture)
        shown = [view.render(frame, [], (), expression=each) for each in (FACE.expression, {})]
        return not np.array_equal(*shown)

    assert differs(View(mirrored=False), BLACK)
    assert not differs(View(mirrored=False, bars=False), BLACK)
    assert not differs(View(mirrored=False), BLACK[:100])
