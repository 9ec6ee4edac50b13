"""Video out: H.264 in MP4, in the form that every player takes."""

import math
import os
from contextlib import ExitStack, closing, suppress
from fractions import Fraction
from pathlib import Path

import av
from av.video.reformatter import ColorRange

from tracker.errors import MediaError
from tracker.media.frame import Frame
from tracker.media.read.video import Video
from tracker.media.write.sound import Sound
from tracker.media.yuv import COLOUR_TAGS, YuvFrame, as_yuv, converted, planes_of

# With B-frames, a variable frame rate gives the MP4 a wrong length, and players stop early.
X264_OPTIONS = {"preset": "veryfast", "crf": "20", "bf": "0"}
# At 1080p, each frame of look-ahead takes 7 MB and each thread 20.
X264_OPTIONS |= {"rc-lookahead": "2", "x264-params": "sync-lookahead=0"}
X264_OPTIONS |= {"threads": str(min(os.cpu_count() or 1, 3))}
TICK = Fraction(1, 90000)  # fine enough to keep a variable frame rate
PLAIN_MP4 = {"movflags": "+faststart"}
# Written in fragments of a quarter of a second. Closing turns it into an ordinary MP4, in place.
LIVE_MP4 = {"movflags": "+hybrid_fragmented", "frag_duration": "250000", "flush_packets": "1"}


class VideoWriter:
    """Writes frames at their own times, the first at 0. The first also sets the picture's size.

    `rate` is nominal. With `source`, the video that the frames come from, its sound is kept.
    A `live` file is playable at every moment, and so outlasts a kill or a full disk.
    """

    def __init__(
        self, path: Path, rate: float, source: Video | None = None, live: bool = False
    ) -> None:
        self._resources = ExitStack()
        self._output = self._resources.enter_context(
            av.open(f"file:{path.absolute()}", "w", "mp4", options=LIVE_MP4 if live else PLAIN_MP4)
        )
        self._rate = exact_rate(rate)
        self._source = source
        self._stream: av.VideoStream | None = None
        self._sound: Sound | None = None
        self._start = 0.0
        self._last_tick = self._last_index = -1
        self._failed = False

    def write(self, frame: Frame) -> None:
        if self._failed:
            raise MediaError("the video cannot go on after an error")
        frame = as_yuv(frame)
        try:
            self._encode(frame)
        except BaseException:
            self._failed = True  # a muxer whose header has failed crashes if it is used again
            raise

    def close(self) -> None:
        if self._failed:
            with suppress(av.FFmpegError):  # the cause has been raised already
                self._resources.close()
            return
        with self._resources:
            if self._stream:
                self._output.mux(self._stream.encode(None))
            if self._sound:
                self._sound.write_until(self._end_of_sound())

    def _encode(self, frame: YuvFrame) -> None:
        stream = self._stream = self._stream or self._begin(frame)
        av_frame = _fitted(frame, stream.codec_context.width, stream.codec_context.height)
        time = frame.time - self._start
        av_frame.pts = self._last_tick = max(round(time / TICK), self._last_tick + 1)
        av_frame.duration = round(1 / self._rate / TICK)
        av_frame.time_base = TICK
        self._last_index = frame.index
        self._output.mux(stream.encode(av_frame))
        if self._sound:
            self._sound.write_until(time)

    def _end_of_sound(self) -> float:
        """With the last frame written, unless that is the source's last: then its sound runs on."""
        assert self._source and self._source.decoder
        decoder = self._source.decoder
        if decoder.exhausted and self._last_index == decoder.decoded - 1:
            return self._source.end - self._start
        return float(self._last_tick * TICK + 1 / self._rate)

    def _begin(self, frame: YuvFrame) -> av.VideoStream:
        self._start = frame.time
        stream = self._output.add_stream("libx264", self._rate, dict(X264_OPTIONS))
        codec = stream.codec_context
        codec.width, codec.height = (side + side % 2 for side in frame.size)
        codec.pix_fmt = "yuv420p"
        stream.time_base = codec.time_base = TICK
        codec.sample_aspect_ratio = Fraction(frame.pixel_aspect).limit_denominator()
        codec.thread_type = "FRAME"
        for name in COLOUR_TAGS:
            setattr(codec, name, frame.tags[name])
        codec.color_range = ColorRange.MPEG
        if self._source and self._source.decoder:
            first_timestamp = self._source.decoder.timeline.first_timestamp or 0.0
            sound = Sound(self._source.path, first_timestamp, frame.time, self._output)
            self._sound = self._resources.enter_context(closing(sound))
        return stream


def exact_rate(rate: float) -> Fraction:
    """A frame rate as the fraction that it was, such as 30000/1001."""
    return Fraction(rate).limit_denominator(1001)


def _fitted(frame: YuvFrame, width: int, height: int) -> av.VideoFrame:
    """`frame` in video range and at the given size, with bars if its shape is another."""
    own_width, own_height = frame.size
    av_frame = frame.to_av()
    size = {}
    same_size = (own_width + own_width % 2, own_height + own_height % 2) == (width, height)
    if not same_size:
        scale = min(width / own_width, height / own_height)
        size = {
            name: min(limit, 2 * math.ceil(side * scale / 2))
            for name, side, limit in (("width", own_width, width), ("height", own_height, height))
        }
    if size or av_frame.color_range == ColorRange.JPEG:
        av_frame = converted(av_frame, "yuv420p", dst_color_range=ColorRange.MPEG, **size)
    if (av_frame.width, av_frame.height) == (width, height):
        return av_frame
    padded = av.VideoFrame(width, height, "yuv420p")
    left, top = (width - av_frame.width) // 4, (height - av_frame.height) // 4
    for target, plane, step, black in zip(
        planes_of(padded), planes_of(av_frame), (2, 1, 1), (16, 128, 128), strict=True
    ):
        target[:] = black
        target[top * step :, left * step :][: plane.shape[0], : plane.shape[1]] = plane
    return padded
