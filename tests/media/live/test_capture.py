import itertools
import os
import sys
import time
import traceback

import cv2
import numpy as np
import pytest

from tests.kit import until
from tests.systems import held
from tracker import CameraError, InputError, MediaError, open_camera, open_video
from tracker.media.live import device, feed, stream


def test_a_camera_is_asked_for_mjpeg_and_tells_what_it_agreed(camera):
    with open_camera(0, size=(1920, 1080), fps=60) as frames:
        assert str(frames) == "camera 0: 512x600 at 100 fps YUYV"
    assert camera.asked == [
        (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")),
        (cv2.CAP_PROP_FRAME_WIDTH, 1920),
        (cv2.CAP_PROP_FRAME_HEIGHT, 1080),
        (cv2.CAP_PROP_FPS, 60),
    ]
    assert camera.handles == 0


@pytest.mark.parametrize(
    ("backend", "places", "encoding"),
    [(cv2.CAP_DSHOW, [3], "YUYV"), (cv2.CAP_MSMF, [], ""), (cv2.CAP_AVFOUNDATION, [], "")],
)
def test_the_format_is_asked_for_as_each_backend_needs(camera, backend, places, encoding):
    camera.backend = backend
    with open_camera(0) as frames:
        assert frames.source.encoding == encoding
    settings = [setting for setting, _ in camera.asked]
    assert [n for n, setting in enumerate(settings) if setting == cv2.CAP_PROP_FOURCC] == places


def test_a_slow_consumer_gets_the_newest_frame(camera):
    taken = []
    with open_camera("0") as frames:
        for _ in range(5):
            wanted = camera.given + 4
            until(lambda wanted=wanted: camera.given > wanted)
            taken.append(next(frames))
            assert camera.number_of(taken[-1]) >= wanted
    assert (taken[0].index, taken[0].time) == (0, 0)
    assert taken[-1].index == camera.number_of(taken[-1]) - camera.number_of(taken[0])
    assert all(a.time < b.time for a, b in itertools.pairwise(taken))


def test_leaving_the_loop_releases_the_camera(camera):
    for _ in open_camera():
        assert camera.handles == 1
        break
    assert camera.handles == 0


@pytest.mark.skipif(sys.platform != "linux", reason="the causes are told apart on Linux only")
def test_each_cause_of_a_closed_camera_has_its_advice(camera, tmp_path, monkeypatch):
    with pytest.raises(CameraError, match=r"camera 3: not found.*--list-cameras"):
        open_camera(3)
    (tmp_path / "video3").touch()
    with pytest.raises(CameraError, match=r"busy.*close other programs"):
        open_camera(3)
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(CameraError, match=r"permission denied.*usermod"):
        open_camera(3)
    assert camera.handles == 0


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_elsewhere_the_advice_names_the_privacy_setting(camera, monkeypatch, platform):
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(CameraError, match="Privacy"):
        open_camera(3)


def test_a_camera_that_opens_but_gives_nothing_is_busy(camera):
    camera.busy = True
    with pytest.raises(CameraError, match="busy"):
        open_camera()
    assert camera.handles == 0


def test_an_unplugged_camera_is_taken_up_again(camera, caplog):
    with open_camera() as frames:
        before = next(frames)
        camera.plugged = False
        until(lambda: "unplugged" in caplog.text)
        frames.take()
        camera.plugged = True
        after = next(frames)
    assert after.index > before.index and after.time > before.time
    assert "back again" in caplog.text and len(caplog.records) == 2


def test_a_camera_that_stays_away_ends_the_frames(camera):
    frames = open_camera(retry=0.2)
    camera.plugged = False
    with pytest.raises(CameraError, match=r"unplugged.*gave up after 0.2 s"):
        list(frames)
    assert camera.handles == 0


def test_a_driver_that_blocks_does_not_hang_us(camera, monkeypatch):
    monkeypatch.setattr(feed, "STALL", 0.1)
    frames = open_camera(retry=0)
    camera.running.clear()
    with pytest.raises(CameraError, match="stalled"):
        list(frames)


def test_the_list_has_working_and_troubled_cameras_but_no_metadata_nodes(camera, tmp_path):
    for number, place in [(0, 0), (1, 1), (12, 0)]:
        (tmp_path / f"video{number}").touch()
        (folder := tmp_path / "sys" / f"video{number}").mkdir(parents=True)
        (folder / "index").write_text(f"{place}\n")
        (folder / "name").write_text("Acme\n")
    working, troubled = device.describe_cameras((640, 480), 30)
    assert working == "camera 0: 512x600 at 100 fps YUYV (Acme)"
    assert troubled.startswith("camera 12: ") and "busy" in troubled


@pytest.mark.parametrize("served", [False, True])
def test_a_recording_plays_no_faster_than_real_time_and_ends(short_clip, server, served):
    times = [frame.time for frame in open_video(short_clip)]
    frames = open_camera(f"{server.url}/file.mp4" if served else short_clip)
    time.sleep(0.1)  # it must wait for us
    start = time.perf_counter()
    seen = [(frame, time.perf_counter() - start) for frame in frames]
    assert all(frame.time == times[frame.index] <= elapsed for frame, elapsed in seen)
    assert (seen[0][0].index, seen[-1][0].index) == (0, len(times) - 1)


def test_a_paused_recording_goes_on_where_it_was(short_clip):
    with open_camera(short_clip) as frames:
        next(frames)
        frames.pause()
        time.sleep(0.6)
        assert next(frames).time < 0.4


def test_wrong_sources_and_wishes_are_named(tmp_path):
    with pytest.raises(MediaError, match="no such file"):
        open_camera(tmp_path / "absent.mp4")
    with pytest.raises(InputError, match="frame rate"):
        open_camera(fps=0)


def test_a_dropped_stream_is_retried(server, impatient, caplog):
    server.frames_per_connection = 8
    with open_camera(server.url) as frames:
        seen = list(itertools.takewhile(lambda _: server.connections < 3, frames))
    assert seen[0].image.shape == (600, 512, 3)
    assert all(a.time < b.time for a, b in itertools.pairwise(seen))
    assert f"{server.name}: the stream broke off" in caplog.text
    assert "hunter2" not in caplog.text


def test_a_reconnect_answered_with_one_picture_does_not_end_the_stream(server, impatient, caplog):
    server.frames_per_connection = 8
    with open_camera(server.url, retry=60) as frames:
        server.offline = True
        until(lambda: "broke off" in caplog.text)
        before = next(frames)
        assert [frames.take() for _ in range(5)] == [None] * 5
        server.offline = False
        assert next(frames).index > before.index


def test_a_stalled_stream_is_named(server, monkeypatch):
    monkeypatch.setattr(stream, "STALL", 0.3)
    frames = open_camera(server.url, retry=0)
    server.stalled = True
    with pytest.raises(CameraError, match="stalled"):
        list(frames)


@pytest.mark.parametrize("spoil", [("ada", "eve"), ("http://", "htp://"), ("http://", "")])
def test_no_error_or_traceback_holds_the_password(server, spoil):
    with pytest.raises(CameraError, match="check the") as caught:
        open_camera(server.url.replace(*spoil))
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_opening_and_closing_leaves_no_thread_or_file(short_clip, camera):
    before = held()
    for source in [short_clip, 0] * 5:
        with open_camera(source) as frames:
            next(frames)
    assert all(now <= then for now, then in zip(held(), before, strict=True))


def test_a_looped_file_starts_again_while_numbers_and_times_count_on(tmp_path):
    for number in range(3):
        cv2.imwrite(str(tmp_path / f"{number}.png"), np.full((8, 8), number, np.uint8))
    with open_camera(tmp_path, fps=100, loop=True) as feed:
        frames = list(itertools.islice(feed, 10))
    assert len({frame.index for frame in frames}) == 10
    for frame in frames:
        assert frame.image[0, 0, 0] == frame.index % 3
        assert frame.time == pytest.approx(frame.index / 100)


def test_only_a_file_can_loop(camera):
    with pytest.raises(InputError, match="camera 0: only a local file"):
        open_camera(0, loop=True)
    assert not camera.handles
