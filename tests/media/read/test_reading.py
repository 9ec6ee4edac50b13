import gc
import shutil
import socket
import subprocess
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.clips import RATE, SCENE, cut, difference, scenes, write_clip
from tests.systems import WINDOWS, held
from tracker import InputError, MediaError, open_video
from tracker.media.read import decoder
from tracker.media.read.timestamps import Timeline

STEADY = [n / RATE for n in range(50)]
B_FRAMES = {"bf": "3", "b_strategy": "0", "g": "12"}


def read_until_error(path):
    frames = []
    with pytest.raises(MediaError) as caught:
        frames.extend(open_video(path))
    return frames, str(caught.value)


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        ("a.mp4", "libx264", "yuv420p"),
        ("a.avi", "libx264", "yuv420p"),
        ("a.ts", "libx264", "yuv420p"),
        ("a.h264", "libx264", "yuv420p"),
        ("deep.mkv", "ffv1", "yuv422p10le"),
        ("full_range.avi", "mjpeg", "yuvj422p"),
        ("rgb.mov", "qtrle", "rgb24"),
        ("100%d 面接.MP4" if WINDOWS else "10:30 100%d 面接.MP4", "mpeg4", "yuv420p"),
    ],
)
def test_every_frame_comes_with_its_index_time_and_colours(tmp_path, name, codec, pix_fmt):
    images = scenes(14)
    options = B_FRAMES if codec == "libx264" else {}
    path = write_clip(tmp_path / name, images, codec, pix_fmt=pix_fmt, options=options)
    frames = list(open_video(path))
    assert [frame.index for frame in frames] == list(range(14))
    assert [frame.time for frame in frames] == pytest.approx(STEADY[:14])
    assert max(difference(f.image, image) for f, image in zip(frames, images, strict=True)) < 5


def test_colour_is_made_once_and_only_when_read(tmp_path):
    frame = next(open_video(write_clip(tmp_path / "a.mp4", [SCENE[:, :250]])))
    assert frame.pixels.shape == (200, 250, 1) and frame.pixels.flags.c_contiguous
    part = frame.crop((21, 10, 221, 110))
    assert "image" not in vars(frame)
    assert difference(part, frame.image[10:110, 21:221]) < 3
    assert frame.image is frame.image and frame.image.flags.writeable


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_rotation_and_flip_tags_are_applied(tmp_path, quarters, mirrored):
    def tag(stream):
        stream.set_display_rotation(90 * quarters, hflip=mirrored)
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    frame = next(open_video(write_clip(tmp_path / "a.mp4", [SCENE], prepare=tag)))
    upright = np.rot90(SCENE, quarters)
    assert difference(frame.image, upright[:, ::-1] if mirrored else upright) < 5
    assert frame.pixel_aspect == (0.5 if quarters % 2 else 2)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_a_rotation_stored_with_a_key_frame_holds_for_the_frames_after_it(tmp_path):
    plain, tagged = write_clip(tmp_path / "a.mp4", scenes(5)), tmp_path / "b.mp4"
    tag = ["-bsf:v", "h264_metadata=display_orientation=insert:rotate=90"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", plain, "-c", "copy", *tag, tagged], check=True)
    assert [frame.size for frame in open_video(tagged)] == [(200, 256)] * 5


def test_times_are_the_files_own_and_count_from_its_first_frame(tmp_path):
    path = write_clip(tmp_path / "a.mkv", scenes(4), times=[5, 5.04, 5.5, 5.533])
    assert [frame.time for frame in open_video(path)] == pytest.approx([0, 0.04, 0.5, 0.533])


def test_joined_recordings_run_on_in_time_and_keep_their_own_sizes(tmp_path):
    first = write_clip(tmp_path / "1.ts", scenes(25))
    second = write_clip(tmp_path / "2.ts", [image[:100] for image in scenes(25)])
    first.write_bytes(first.read_bytes() + second.read_bytes())
    frames = list(open_video(first))
    assert [frame.time for frame in frames] == pytest.approx(STEADY)
    assert [frame.size for frame in frames] == [(256, 200)] * 25 + [(256, 100)] * 25


@pytest.mark.parametrize(("sound", "last"), [("mp2", 12.0), (None, 0.16)])
def test_a_long_gap_in_a_broadcast_is_a_jump_unless_sound_fills_it(tmp_path, sound, last):
    times = [0, 0.04, 0.08, 11.96, 12]
    path = write_clip(tmp_path / "a.ts", scenes(5), times=times, sound=sound, options={"bf": "0"})
    assert list(open_video(path))[-1].time == pytest.approx(last, abs=0.05)


def test_joined_recordings_with_other_stream_numbers_are_read_or_reported(tmp_path):
    def joined(**muxer):
        parts = [
            write_clip(tmp_path / f"{n}.ts", scenes(200), muxer=m)
            for n, m in enumerate(({}, muxer))
        ]
        (tmp_path / "a.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
        return tmp_path / "a.ts"

    assert len(list(open_video(joined(mpegts_start_pid="400")))) == 400
    other = joined(mpegts_start_pid="400", mpegts_pmt_start_pid="500", mpegts_service_id="7")
    frames, error = read_until_error(other)
    assert len(frames) == 200 and "another recording" in error


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"), [("a.wmv", "wmv2", "yuv420p"), ("a.gif", "gif", "rgb8")]
)
def test_truncation_is_reported_wherever_it_falls(tmp_path, name, codec, pix_fmt):
    for share in (0.3, 0.45, 0.6, 0.75):
        path = write_clip(tmp_path / name, scenes(30), codec, pix_fmt=pix_fmt)
        assert len(list(open_video(path))) == 30
        assert "cut short" in read_until_error(cut(path, share))[1]


@pytest.mark.parametrize(
    ("arguments", "words"), [((0,), "open_camera"), (("a.mp4", None), "numbers")]
)
def test_wrong_arguments_are_named(arguments, words):
    with pytest.raises(InputError, match=words):
        open_video(*arguments)


@given(st.lists(st.none() | st.floats(-1e5, 1e5), min_size=1), st.booleans())
def test_the_clock_starts_at_zero_and_never_runs_backwards(stamps, may_jump):
    timeline = Timeline(may_jump)
    times = [timeline.time(stamp, 0.04) for stamp in stamps]
    assert times[0] == 0 and times == sorted(times)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_span_is_the_same_frames_as_in_the_whole_file(tmp_path, name):
    options = B_FRAMES | {"x264-params": "open-gop=1"}
    path = write_clip(tmp_path / name, scenes(75), options=options)

    def facts(video):
        return [(frame.index, frame.time, frame.pixels.sum()) for frame in video]

    assert facts(open_video(path, 2.2, 2.8)) == facts(open_video(path))[55:70]
    with pytest.raises(MediaError, match="no frame between"):
        list(open_video(path, start=9))
    with pytest.raises(InputError, match="before the end"):
        open_video(path, 2, 1)


DAMAGEABLE = [
    ("a.mp4", "libx264", {"movflags": "+faststart"}),
    ("a.mkv", "libx264", {}),
    ("browser.mkv", "libx264", {"live": "1"}),
    ("a.flv", "libx264", {}),
    ("a.ts", "libx264", {}),
    ("a.avi", "mpeg4", {}),
]


@pytest.mark.parametrize(("name", "codec", "muxer"), DAMAGEABLE)
def test_a_cut_file_gives_what_is_left_and_then_an_error(tmp_path, name, codec, muxer):
    path = write_clip(tmp_path / name, scenes(50), codec, options={"g": "1"}, muxer=muxer)
    assert len(list(open_video(path))) == 50
    frames, error = read_until_error(cut(path, 0.61))
    assert 25 < len(frames) < 36 and f"{name}: cut short" in error


@pytest.mark.parametrize(("name", "codec", "muxer"), DAMAGEABLE)
def test_reading_goes_on_past_a_hole_and_reports_it(tmp_path, name, codec, muxer):
    path = write_clip(tmp_path / name, scenes(50), codec, options={"g": "1"}, muxer=muxer)
    data = bytearray(path.read_bytes())
    tenth = len(data) // 10
    data[3 * tenth : 4 * tenth] = bytes(tenth)
    path.write_bytes(data)
    frames, error = read_until_error(path)
    assert 35 < len(frames) < 50 and name in error


def test_sound_that_outlasts_the_pictures_is_no_damage(tmp_path):
    assert len(list(open_video(write_clip(tmp_path / "a.mkv", scenes(5), sound="aac")))) == 5


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.mp4", None, "no such file"),
        ("empty.mp4", b"", "empty"),
        ("notes.mp4", b"Some notes.\n" * 99, "not a video"),
        ("notes.txt", b"Some notes.\n" * 999, "not a video"),
        ("notes.jpg", b"Some notes.\n", "damaged, or not a JPEG"),
        ("half.jpg", cv2.imencode(".jpg", SCENE)[1].tobytes()[:4000], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_refused_on_opening(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(MediaError, match=f"{name}: .*{cause}"):
        open_video(tmp_path / name)


def test_cover_art_is_not_video(tmp_path):
    def as_cover(stream):
        stream.disposition = av.stream.Disposition.attached_pic

    path = tmp_path / "podcast.mp4"
    write_clip(path, [SCENE], "mjpeg", pix_fmt="yuvj420p", sound="aac", prepare=as_cover)
    with pytest.raises(MediaError, match="only sound"):
        open_video(path)


def test_no_name_or_playlist_opens_a_connection(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        playlist = tmp_path / "a.m3u8"
        playlist.write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        )
        for source in (url, playlist):
            with pytest.raises(MediaError):
                list(open_video(source))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [("a.mp4", "libx264", "yuv420p"), ("a.avi", "mjpeg", "yuvj420p"), ("a.mkv", "ffv1", "gray")],
)
def test_a_video_past_the_limit_is_refused_with_its_size(
    tmp_path, monkeypatch, name, codec, pix_fmt
):
    path = write_clip(tmp_path / name, [SCENE], codec, pix_fmt=pix_fmt)
    monkeypatch.setattr(decoder, "MAX_PIXELS", 256 * 100)
    monkeypatch.setitem(decoder.DECODER_OPTIONS, "max_pixels", str(256 * 105))
    with pytest.raises(MediaError, match=r"256 x 200 is past the limit .* 8192 x 4320"):
        open_video(path)


@pytest.mark.parametrize(
    "names",
    [
        ["f_9", "f_10", "f_100"],
        ["0", "0.25", "0.5", "0.75", "1", "1.25", "10.0"],
        ["1700000000.033", "1700000000.1", "1700000000.1333333", "1700000001.0"],
        ["t0.05s", "t0.10s", "t0.15s", "t1.00s"],
        ["take1.8", "take1.9", "take1.10", "take1.11", "take2.1"],
        ["frame_1", "Frame_2", "FRAME_3", "frame_4"],
    ],
    ids=lambda names: names[1],
)
def test_pictures_come_in_the_order_of_their_numbers(tmp_path, names):
    for place, name in enumerate(names):
        cv2.imwrite(str(tmp_path / f"{name}.png"), np.full((4, 4), place, np.uint8))
    found = [(frame.time, frame.image[0, 0, 0]) for frame in open_video(tmp_path, fps=10)]
    assert found == [(place / 10, place) for place in range(len(names))]


def test_a_pattern_takes_its_own_pictures_in_either_case(tmp_path):
    for number, name in enumerate(["f_9.png", "F_10.PNG", "g_1.png"]):
        cv2.imwrite(str(tmp_path / name), np.full((4, 4), number, np.uint8))
    assert [frame.image[0, 0, 0] for frame in open_video(tmp_path / "f_%d.png")] == [0, 1]


@pytest.mark.parametrize("name", ["a.mjpeg", "multipart.mjpg"])
def test_raw_mjpeg_gets_the_rate_asked_for(tmp_path, name):
    path = write_clip(tmp_path / name, scenes(4), "mjpeg", pix_fmt="yuvj420p")
    video = open_video(path, fps=12.5)
    assert (video.rate, [frame.time for frame in video]) == (12.5, [0, 0.08, 0.16, 0.24])


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        ("a.mov", "qtrle", "argb"),
        ("a.mov", "prores_ks", "yuva444p10le"),
        ("a.webm", "libvpx-vp9", "yuva420p"),
        ("a.mkv", "ffv1", "bgra"),
        ("a.apng", "apng", "rgba"),
    ],
)
def test_what_a_videos_alpha_erases_is_gone(tmp_path, name, codec, pix_fmt):
    alpha = np.tile(np.repeat(np.uint8([255, 0]), 128), (200, 1))
    images = [np.dstack([image, alpha]) for image in scenes(3)]
    frames = list(open_video(write_clip(tmp_path / name, images, codec, pix_fmt=pix_fmt)))
    assert [frame.time for frame in frames] == pytest.approx(STEADY[:3])
    assert frames[0].pixels[:, 130:].min() > 240
    assert difference(frames[0].image[:, :126], SCENE[:, :126]) < 6


def test_a_screen_recording_with_no_alpha_set_is_opaque(tmp_path):
    grab = np.dstack([SCENE, np.zeros((200, 256), np.uint8)])
    path = write_clip(tmp_path / "a.avi", [grab], "rawvideo", pix_fmt="bgra")
    assert np.array_equal(next(open_video(path)).image, SCENE)


def test_a_thermal_video_is_stretched(tmp_path):
    grey = cv2.cvtColor(SCENE, cv2.COLOR_BGR2GRAY)
    with av.open(tmp_path / "a.mkv", "w") as output:
        stream = output.add_stream("ffv1", RATE, width=256, height=200, pix_fmt="gray16le")
        picture = av.VideoFrame.from_ndarray(29500 + 4 * grey.astype(np.uint16), "gray16le")
        output.mux(stream.encode(picture) + stream.encode(None))
    assert difference(next(open_video(tmp_path / "a.mkv")).image[..., 0], grey) < 12


def test_leaving_the_loop_early_frees_the_thread_and_the_file(tmp_path):
    path = write_clip(tmp_path / "a.mp4", scenes(30))
    gc.collect()
    before = held()
    for _ in open_video(path):
        break
    assert held() == before
