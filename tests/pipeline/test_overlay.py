from fractions import Fraction

import av
import numpy as np
import pytest

from tests.clips import RATE, SCENE, difference, made_up_face, scenes, write_clip
from tracker import draw, open_video
from tracker.media.frame import ArrayFrame
from tracker.pipeline.loop import run
from tracker.pipeline.overlay import OverlayVideo


def overlay_of(source, start=0.0):
    target = source.with_name("overlay.mp4")
    video = open_video(source, start)
    run(((frame, [made_up_face()]) for frame in video), [OverlayVideo(target, video.rate, video)])
    return target


def beep_time(path):
    """Seconds from the first picture."""
    with av.open(path) as container:
        first = next(container.decode(video=0)).time
    with av.open(path) as container:
        for frame in container.decode(audio=0):
            if len(loud := np.flatnonzero(np.abs(frame.to_ndarray()[0]) > 0.2)):
                return frame.time + loud[0] / frame.sample_rate - first


@pytest.mark.parametrize(
    ("codec", "pix_fmt", "matrix"),
    [("libx264", "yuv420p", 1), ("mjpeg", "yuvj422p", 5), ("png", "rgb24", 0)],
)
def test_the_overlay_is_plain_h264_and_looks_as_draw_does(tmp_path, codec, pix_fmt, matrix):
    def tag(stream):
        stream.codec_context.colorspace = matrix

    colourful = [SCENE[:, :, ::-1]] * 3
    source = write_clip(tmp_path / "a.mov", colourful, codec, pix_fmt=pix_fmt, prepare=tag)
    target = overlay_of(source)
    with av.open(target) as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.codec_context.pix_fmt) == ("h264", "yuv420p")
    plain, drawn = next(open_video(source)).image, next(open_video(target)).image
    expected = draw(plain, [made_up_face()], fps=RATE)
    assert difference(drawn, expected) < min(6, 0.6 * difference(drawn, plain))


def test_uneven_timing_and_the_shape_of_pixels_are_kept(tmp_path):
    def tag(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    times = [0, 0.04, 0.08, 0.09, 0.5, 0.54, 1.3, 2]
    source = write_clip(tmp_path / "a.mkv", scenes(8), times=[t + 3 for t in times], prepare=tag)
    video = open_video(overlay_of(source))
    frames = list(video)
    assert [frame.time for frame in frames] == pytest.approx(times, abs=1e-4)
    assert frames[0].pixel_aspect == pytest.approx(4 / 3) and video.duration > 2


@pytest.mark.parametrize("start", [0, 0.4])
@pytest.mark.parametrize(
    ("name", "sound"), [("a.mp4", "aac"), ("a.ts", "ac3"), ("a.mkv", "pcm_f32le")]
)
def test_sound_stays_in_step(tmp_path, name, sound, start):
    late = [0.3 + n / RATE for n in range(30)]
    source = write_clip(tmp_path / name, scenes(30), times=late, sound=sound, beep=1.0)
    assert beep_time(source) == pytest.approx(0.7, abs=0.03)
    expected = beep_time(source) - start
    assert beep_time(overlay_of(source, start)) == pytest.approx(expected, abs=0.005)


def test_odd_sizes_are_padded_and_other_shapes_get_bars(tmp_path):
    white = [np.full((height, width, 3), 255, np.uint8) for height, width in ((63, 95), (95, 47))]
    frames = [(ArrayFrame(n, n / RATE, image), []) for n, image in enumerate(white)]
    run(frames, [OverlayVideo(tmp_path / "a.mp4", RATE)])
    first, second = (frame.image[50, :, 0] > 128 for frame in open_video(tmp_path / "a.mp4"))
    assert first.tolist() == [True] * 95 + [False]
    assert second.tolist() == [False] * 32 + [True] * 32 + [False] * 32
