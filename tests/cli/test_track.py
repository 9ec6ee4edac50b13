import json
import os
import shutil

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from tests.clips import RATE, SCENE, cut, difference, scenes, table, visible, write_clip
from tracker import InputError, open_video, track_file
from tracker.batch.redraw import redraw
from tracker.cli.main import app


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A face for 20 frames, then a blank wall for 10."""
    images = scenes(20) + [np.full_like(SCENE, 128)] * 10
    path = tmp_path_factory.mktemp("clip") / "talk.mkv"
    return write_clip(path, images, options={"g": "1"})


@pytest.fixture
def clip(original, tmp_path):
    return tmp_path / shutil.copy(original, tmp_path)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def track(out):
    def invoke(*arguments, code=0, out=out):
        result = CliRunner().invoke(app, ["track", "-o", str(out), *map(str, arguments)])
        assert result.exit_code == code, result.output or result.exception
        return result

    return invoke


def test_a_video_gives_a_row_a_frame_an_overlay_and_the_same_as_arrays(track, clip, out):
    track(clip)
    assert visible(out) == ["talk.csv", "talk.overlay.mp4"]
    rows = table(out / "talk.csv")
    assert [int(row["frame"]) for row in rows] == list(range(1, 31))
    assert [row["face_id"] for row in rows[:20]] == ["0"] * 20
    assert [row["success"] for row in rows[22:]] == ["0"] * 8
    assert float(rows[15]["x_30"]) - float(rows[5]["x_30"]) == pytest.approx(10, abs=1.5)
    assert len(list(open_video(out / "talk.overlay.mp4"))) == 30

    tracks = track_file(clip)
    assert tracks.time == pytest.approx(np.arange(30) / RATE) and tracks.ids == [0]
    assert tracks.id[-1] == -1 and np.isnan(tracks.points[-1]).all()
    nose = [(float(row["x_30"]), float(row["y_30"])) for row in rows[:20]]
    assert np.allclose(tracks.of(0).points[:20, 30], nose, atol=1e-3)


def test_a_photo_gives_a_png_and_obeys_the_region(track, tmp_path, out):
    cv2.imwrite(str(tmp_path / "two.jpg"), np.hstack([SCENE, SCENE]))
    track(tmp_path / "two.jpg", "--format", "pts")
    assert visible(out) == ["two.csv", "two.face_1.pts", "two.overlay.png", "two.pts"]
    track(tmp_path / "two.jpg", "--format", "pts", "--region", "256,0,512,200")
    (row,) = table(out / "two.csv")
    assert float(row["x_30"]) > 256 and not (out / "two.face_1.pts").exists()


def test_a_small_face_beside_a_large_one_is_found_in_a_photo(track, tmp_path, out, portrait):
    image = np.full((720, 1280, 3), 120, np.uint8)
    image[:, :640] = cv2.resize(portrait[60:420, 100:420], (640, 720))
    image[200:380, 1000:1154] = cv2.resize(portrait, (154, 180), interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(tmp_path / "a.png"), image)
    track(tmp_path / "a.png", "--no-overlay")
    assert [float(row["x_30"]) > 1000 for row in table(out / "a.csv")] == [False, True]


def test_draw_keeps_the_rate_of_numbered_pictures_and_needs_their_numbers(track, tmp_path, out):
    (take := tmp_path / "take").mkdir()
    for number, image in enumerate(scenes(4)):
        cv2.imwrite(str(take / f"{number}.png"), image)
    track(take, "--sequence", "--fps", 10, "--no-overlay")
    saved, again = out / "take.csv", tmp_path / "again.mp4"
    saved.write_text(saved.read_text().replace("frame", "Frame"))
    redraw(take, saved, again)
    assert [frame.time for frame in open_video(again)] == pytest.approx([0, 0.1, 0.2, 0.3])
    saved.write_text(saved.read_text().replace("Frame", "picture"))
    with pytest.raises(InputError, match="no column frame"):
        redraw(take, saved, again)
    assert CliRunner().invoke(app, ["draw", str(take), str(saved), "-o", "a.avi"]).exit_code == 2


def test_a_span_keeps_its_frame_numbers_and_can_go_to_standard_output(track, clip):
    result = track(clip, "--start", 0.2, "--end", 0.4, out="-")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(line["frame"], len(line["faces"])) for line in lines] == [(n, 1) for n in range(6, 11)]


def test_only_what_was_done_with_the_same_input_and_settings_is_skipped(track, clip, out):
    def redone(*options):
        before = (out / "talk.csv").stat().st_ino
        track(clip, "--no-overlay", *options)
        return (out / "talk.csv").stat().st_ino != before

    track(clip, "--no-overlay")
    assert not redone()
    assert not redone("--format", "jsonl", "--report")
    assert visible(out) == ["report.html", "talk.csv", "talk.jsonl"]
    assert redone("--no-smooth") and redone()
    os.utime(clip, (0, 0))
    assert redone() and not redone()
    assert visible(out) == ["earlier-1/talk.jsonl", "report.html", "talk.csv"]


def test_a_cut_file_keeps_its_rows_and_is_tried_again(track, clip, out):
    cut(clip)
    for _ in range(2):
        (line,) = track(clip, code=1).stderr.splitlines()
        assert f"{clip}: cut short" in line
        assert 5 < len(table(out / "talk.csv")) < 20


def test_a_wildcard_does_not_pick_up_the_last_runs_overlay(track, clip, tmp_path):
    track(clip, out=tmp_path)
    track(clip, tmp_path / "talk.overlay.mp4", out=tmp_path)
    assert visible(tmp_path) == ["talk.csv", "talk.mkv", "talk.overlay.mp4"]


@pytest.mark.parametrize(
    "options",
    [
        "--start 2 --end 1",
        "--region 5,5,1",
        "--region 0,0,1e7,1e7",
        "--fps inf",
        "--fov 200",
        "--jobs 0",
        "--format xls",
    ],
)
def test_wrong_options_exit_with_2_and_write_nothing(track, clip, out, options):
    track(clip, *options.split(), code=2)
    assert not out.exists()


def test_draw_gives_the_same_overlay_from_the_csv(track, clip, out, tmp_path):
    track(clip, "--start", 0.2)
    again = tmp_path / "again.mp4"
    arguments = ["draw", str(clip), str(out / "talk.csv"), "-o", str(again)]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    pairs = zip(open_video(again), open_video(out / "talk.overlay.mp4"), strict=True)
    for (one, other), plain in zip(pairs, open_video(clip, 0.2), strict=True):
        assert difference(one.image, other.image) < difference(one.image, plain.image) / 2

    shorter = write_clip(tmp_path / "other.mp4", scenes(9))
    with pytest.raises(InputError, match="up to frame 30"):
        redraw(shorter, out / "talk.csv", tmp_path / "wrong.mp4", 30)
    with pytest.raises(InputError, match="overwrite an input"):
        redraw(shorter, out / "talk.csv", shorter, 30)
    assert not list(tmp_path.glob("*wrong*"))
