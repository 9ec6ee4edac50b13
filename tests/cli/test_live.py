import io
import json
import os
import subprocess
import sys
from contextlib import suppress

import cv2
import numpy as np
import pytest

from tests.kit import LEAR, lear, packets, table, until
from tests.systems import own_lines
from tracker import MediaError, Tracker, open_camera, open_video
from tracker.errors import InstallError
from tracker.live.recorder import Recorder
from tracker.live.session import Outputs, watch
from tracker.live.window import Window


def test_a_file_feeds_every_output_and_ends_the_run(short_clip, receiver, tmp_path):
    video, results = tmp_path / "new" / "take.mp4", tmp_path / "take.csv"
    address = f"localhost:{receiver.getsockname()[1]}"
    outputs = "--opentrack", address, "--jsonl", "--record", video, "--csv", results
    done = lear("live", short_clip, "--no-window", *outputs)
    assert done.returncode == 0, done.stderr
    assert "640x480 at 30 fps" in done.stderr
    lines, rows = [json.loads(line) for line in done.stdout.splitlines()], table(results)
    assert lines[-1]["frame"] == 30
    assert f"{len(lines)} with a face; {30 - len(lines)} skipped" in done.stderr
    assert [int(row["frame"]) for row in rows] == list(range(1, len(lines) + 1))
    times = [float(row["timestamp"]) for row in rows]
    assert [frame.time for frame in open_video(video)] == pytest.approx(times, abs=1e-3)
    for line, (x, y, z, yaw, *_) in zip(lines, packets(receiver), strict=True):
        pose = line["faces"][0]["pose"]
        neck = pose["translation"] + np.array(pose["rotation"]) @ (0, 0, 100)
        assert [10 * x, -10 * y, 10 * z] == pytest.approx(neck, abs=0.05)
        assert yaw == pytest.approx(pose["yaw"], abs=1)


NOTHING_LOADS_LATE = """
import sys
from numba.core.dispatcher import Dispatcher
from tracker import open_camera
from tracker.live.session import Outputs, Path, Settings, ready_tracker, watch

outputs = Outputs(video=Path(sys.argv[2]))
tracker = ready_tracker(Settings(), outputs)
Dispatcher.compile = lambda self, signature: sys.exit(f"{self} loads only now, for {signature}")
watch(open_camera(sys.argv[1]), tracker, outputs)
"""


def test_every_kernel_is_loaded_before_capture(short_clip, tmp_path):
    command = [sys.executable, "-c", NOTHING_LOADS_LATE, short_clip, tmp_path / "take.mp4"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr


def test_a_camera_is_tracked_unmirrored(camera, portrait):
    lines = io.StringIO()
    with open_camera() as feed:
        watch(feed, Tracker(), Outputs(jsonl=lines), stopped=lambda: lines.tell() > 0)
    (face,) = json.loads(lines.getvalue())["faces"]
    assert face["box"] == pytest.approx(Tracker().update(portrait, 0)[0].box, abs=2)


@pytest.mark.parametrize("drawn", ["--overlay", "--no-overlay"])
def test_a_killed_recording_plays_and_its_rows_are_whole(server, tmp_path, drawn):
    video, results = tmp_path / "take.mp4", tmp_path / "take.csv"
    command = [*LEAR, "live", server.url, "--no-window", drawn, "--record", video, "--csv", results]
    with subprocess.Popen(command) as run:
        try:
            until(lambda: results.exists() and results.read_text().count("\n") > 40)
        finally:
            run.kill()
    frames = []
    with suppress(MediaError):  # the kill may fall within a fragment
        frames.extend(open_video(video))
    assert len(frames) > 15 and results.read_text().endswith("\n")


def test_a_reader_that_leaves_ends_the_run_quietly(server):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*LEAR, "live", server.url, "--no-window", "--jsonl"], **pipes) as run:
        assert json.loads(run.stdout.readline())["source"] == server.name
        run.stdout.close()
        (line,) = own_lines(run.stderr.read())
    assert "fps" in line


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("display", ["", ":59321"])
def test_no_display_is_one_line_and_no_abort(short_clip, display):
    done = lear("live", short_clip, env=os.environ | {"DISPLAY": display, "WAYLAND_DISPLAY": ""})
    assert done.returncode == 1
    (line,) = own_lines(done.stderr)
    assert "display" in line and "--no-window" in line


def test_headless_opencv_names_the_fix(monkeypatch):
    monkeypatch.setattr(cv2, "getBuildInformation", lambda: "\n  GUI:      NONE\n    VTK: NO")
    with pytest.raises(InstallError, match="pip install"):
        Window((640, 480))


def test_no_camera_is_one_line():
    done = lear("live", 63, "--no-window")
    assert done.returncode == 1
    (line,) = own_lines(done.stderr)
    assert line.startswith("lear: camera 63: not found")


@pytest.mark.parametrize(
    "wrong",
    [
        "--size=big",
        "--opentrack=4242",
        "--vmc=pc:0",
        "--record=take.avi",
        "--vmc-mouth-gain=nan",
        "--vmc-mirror",
    ],
)
def test_a_wrong_option_is_a_usage_error(wrong):
    done = lear("live", 63, wrong)
    assert done.returncode == 2
    assert "Invalid value" in done.stderr


@pytest.mark.parametrize("arguments", ["{}", "live 0 {}", "live --size={}", "live --opentrack {}"])
def test_a_url_in_the_wrong_place_is_quoted_without_its_password(arguments):
    done = lear(*arguments.format("rtsp://ada:hunter2@127.0.0.1/a").split())
    assert done.returncode == 2
    assert "rtsp://127.0.0.1" in done.stderr and "hunter2" not in done.stderr


def test_a_recording_replaces_nothing_and_leaves_nothing_empty(tmp_path):
    (tmp_path / "old.csv").write_text("yesterday")
    with pytest.raises(MediaError, match=r"old\.csv: exists already"):
        Recorder(tmp_path, 30, overlay=True).start(tmp_path / "new.mp4", tmp_path / "old.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["yesterday"]


def test_quick_takes_get_files_of_their_own(tmp_path, short_clip):
    recorder, frames = Recorder(tmp_path, 30, overlay=False), list(open_video(short_clip))
    for frame in frames[10:13]:
        recorder.toggle()
        recorder.write(frame, [])
        recorder.toggle()
    starts = [table(path)[0] for path in tmp_path.glob("*.csv")]
    assert [(row["frame"], float(row["timestamp"])) for row in starts] == [("1", 0)] * 3
    assert len(list(tmp_path.glob("*.mp4"))) == 3


def test_the_demo_tracks_its_clip_and_sees_the_ball(tmp_path):
    for _ in range(2):
        done = lear("demo", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        assert "150 of 150 frames" in done.stdout
    named = dict(line.split(":", 1) for line in done.stdout.splitlines() if ":" in line)
    rows = table(tmp_path / named["CSV"].strip())
    assert len(list(open_video(tmp_path / named["Overlay"].strip()))) == len(rows) == 150
    assert {row["face_id"] for row in rows} == {"0"}
    lip = [float(row["v_57"]) for row in rows]
    assert min(lip[70:100]) < 0.5 < min(lip[:40])
    roll = [float(row["roll"]) for row in rows]
    assert max(roll) - min(roll) == pytest.approx(18, abs=4)
