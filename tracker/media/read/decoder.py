"""The frames of a file or stream that PyAV has opened."""

import math
import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, cast

import av
from av.container import InputContainer
from av.stream import Disposition

from tracker.defaults import DEFAULT_RATE
from tracker.errors import MediaError
from tracker.media.frame import Frame
from tracker.media.orientation import UPRIGHT
from tracker.media.read.damage import DamageDetector, format_of
from tracker.media.read.seek import SeekPoint
from tracker.media.read.silence import silenced_warnings
from tracker.media.read.timestamps import Timeline
from tracker.media.yuv import orientation_of, upright_frame

MAX_PIXELS = 8192 * 4320
THREADS = min((os.cpu_count() or 1) + 1, 4)  # each holds frames; more would outrun the tracker
# Up to this size one thread keeps up, and starting more is a fifth of the cost of a short clip.
SMALL = 640 * 480
# Stops FFmpeg itself from allocating a giant picture, with room for codecs' padding.
DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS * 21 // 20)}
# The last follows a picture that moves to another stream number where recordings are joined.
FILE_OPTIONS = {"protocol_whitelist": "file", "pattern_type": "none", "merge_pmt_versions": "1"}
# FFmpeg offers to play text files as video.
TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")
# Pictures one after another, for which FFmpeg makes up 25 frames a second.
UNTIMED_FORMATS = ("mjpeg", "mpjpeg", "_pipe")
# FFmpeg's own decoders of these leave out the alpha of a WebM file.
ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}


def open_container(url: str, **arguments: Any) -> InputContainer:
    """`av.open`, for reading. Each of our options is for some formats only, which PyAV warns of."""
    with silenced_warnings():
        return av.open(url, "r", **arguments)


def open_file(
    path: Path, fps: float = DEFAULT_RATE, options: dict[str, str] = DECODER_OPTIONS
) -> InputContainer:
    """Open a local file. Whatever its name, and even if it is a playlist, nothing is fetched.

    `fps` is for a raw stream that does not tell its rate, and `options` are the decoders'.
    """
    try:
        return open_container(
            f"file:{path.absolute()}",
            options=options,
            container_options=FILE_OPTIONS | {"framerate": str(fps)},
        )
    except av.FFmpegError as error:
        raise MediaError(f"{path}: not a video, or one that was never finished") from error


def open_decoder(path: Path, fps: float = DEFAULT_RATE) -> "Decoder":
    """A decoder of a local file, whose container the caller must close."""
    with ExitStack() as on_failure:
        decoder = Decoder(on_failure.enter_context(open_file(path, fps)), str(path), fps)
        if not _area(decoder.stream):  # FFmpeg forgets a size that is past `max_pixels`
            with open_file(path, fps, {"skip_frame": "all"}) as headers:
                Decoder(headers, str(path))
        on_failure.pop_all()
    return decoder


def is_broadcast(container: InputContainer) -> bool:
    """Whether this is a broadcast format, which may start anywhere and reset its clock."""
    return bool(container.format.flags & av.format.Flags.ts_discont.value)  # type: ignore[operator]


def packets_of(container: InputContainer) -> Iterator[av.Packet]:
    """The packets of all the streams that were there at the start."""
    with suppress(IndexError):  # PyAV's, after the last packet, if another stream has appeared
        yield from container.demux()


class Decoder:
    """Decodes the main video stream. `name` is what errors call the source.

    `fps` is the rate of a stream that has none of its own.
    """

    def __init__(
        self,
        container: InputContainer,
        name: str,
        fps: float = DEFAULT_RATE,
        low_latency: bool = False,
    ) -> None:
        self.container = container
        self.name = name
        self.stream = self._main_stream()
        self._check_size(self.stream.codec_context.width, self.stream.codec_context.height)
        self._codec = _codec_for(self.stream, low_latency)
        self._untimed = format_of(container).endswith(UNTIMED_FORMATS)
        self.rate = fps if self._untimed else _rate_of(self.stream) or fps
        stated = 0 if self._untimed else container.duration or 0
        self.duration = stated / av.time_base or None
        """Seconds, if the file tells."""
        self.decoded = 0
        """How many frames so far."""
        self.exhausted = False
        """Whether the last frame has been decoded."""
        self._broadcast = is_broadcast(container)
        self.timeline = Timeline(self._broadcast)
        self._damage = DamageDetector(container, self.stream, self.rate)
        self._damaged_at: int | None = None
        self._from_pts = -math.inf

    def seek(self, point: SeekPoint) -> None:
        """Before any frame is read: go on from this key frame."""
        self.container.seek(point.pts, stream=self.stream)
        self.timeline.first_timestamp = float(point.first_pts * (self.stream.time_base or 0))
        self.decoded, self._from_pts = point.frames_before, point.pts

    def frames(self, start: float = 0.0, end: float = math.inf) -> Iterator[Frame]:
        """The frames from `start` up to `end` seconds. Damaged ones are passed over."""
        aspect = float(self.stream.sample_aspect_ratio or 1)
        tick = self.stream.time_base or 0
        # These store no presentation times, and FFmpeg's guesses go astray with B-frames.
        in_decoding_order = format_of(self.container) in ("avi", "asf")
        orientation = UPRIGHT
        for av_frame in self._av_frames():
            # An orientation that is stored among the pictures holds until the next key frame.
            orientation = orientation_of(av_frame) or (
                UPRIGHT if av_frame.key_frame else orientation
            )
            stamp = av_frame.dts if in_decoding_order else av_frame.best_effort_timestamp
            if stamp is not None and stamp < self._from_pts:
                continue
            seconds = None if stamp is None or self._untimed else float(stamp * tick)
            time = round(self.timeline.time(seconds, 1 / self.rate), 6)
            if time >= end:
                return
            self._check_size(av_frame.width, av_frame.height)
            self.decoded += 1
            if time >= start:
                yield upright_frame(av_frame, orientation, self.decoded - 1, time, aspect)

    def problem(self, path: Path) -> str | None:
        """What was wrong with the file, as far as it has been read."""
        if self.exhausted and not self.decoded:
            return "none of its frames can be decoded"
        if self.exhausted and self._damage.is_truncated(path):
            return f"cut short after {self.decoded} frames"
        if self.exhausted and self._damage.ends_unread():
            return f"after {self.decoded} frames comes another recording, or nothing readable"
        if self._damaged_at is not None:
            return f"damaged near frame {self._damaged_at + 1}; {self.decoded} frames were read"
        return None

    def _av_frames(self) -> Iterator[av.VideoFrame]:
        for packet in packets_of(self.container):
            self.timeline.observe(packet)
            if self._damage.follows_hole(packet):
                self._note_damage()
            if packet.stream is self.stream:
                yield from self._decode(packet)
        self.exhausted = True

    def _decode(self, packet: av.Packet) -> list[av.VideoFrame]:
        # In broadcast formats the mark also falls on whole packets, where recordings are joined.
        if packet.is_corrupt and not self._broadcast:
            self._note_damage()
            if self.stream.codec_context.name in ("h264", "hevc"):
                return []  # its error would take the good frames in the decoder's queue with it
        try:
            av_frames = self._codec.decode(packet)
        except av.FFmpegError:
            self._note_damage()
            return []
        if any(av_frame.is_corrupt for av_frame in av_frames):
            self._note_damage()
        return av_frames

    def _note_damage(self) -> None:
        joined_midway = self._broadcast and not self.decoded
        if self._damaged_at is None and not joined_midway:
            self._damaged_at = self.decoded

    def _main_stream(self) -> av.VideoStream:
        streams = [
            stream
            for stream in self.container.streams.video
            if not stream.disposition & Disposition.attached_pic
        ]
        if not streams:
            has = "only sound" if self.container.streams.audio else "nothing to play"
            raise MediaError(f"{self.name}: no video in it, {has}")
        streams = [stream for stream in streams if stream.codec_context is not None]
        if not streams:
            raise MediaError(f"{self.name}: its video codec is not supported")
        main = max(streams, key=lambda s: (s.disposition & Disposition.default, _area(s)))
        if main.codec_context.name in TEXT_CODECS:
            raise MediaError(f"{self.name}: not a video")
        return main

    def _check_size(self, width: int, height: int) -> None:
        if width * height > MAX_PIXELS:
            limit = "8K for video (as many pixels as 8192 x 4320)"
            raise MediaError(f"{self.name}: {width} x {height} is past the limit of {limit}")


def _area(stream: av.VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height


def _codec_for(stream: av.VideoStream, low_latency: bool) -> av.VideoCodecContext:
    codec = stream.codec_context
    if codec.name in ALPHA_DECODERS and "alpha_mode" in map(str.lower, stream.metadata):
        codec = cast(av.VideoCodecContext, av.CodecContext.create(ALPHA_DECODERS[codec.name], "r"))
    codec.options = dict(DECODER_OPTIONS)
    codec.thread_type = "SLICE" if low_latency else "AUTO"
    codec.thread_count = 1 if 0 < _area(stream) <= SMALL else THREADS
    return codec


def _rate_of(stream: av.VideoStream) -> float:
    # With uneven timing, FFmpeg's guess can be the rate of the file's clock.
    guess = stream.guessed_rate
    return float(guess if guess and guess < 1000 else stream.average_rate or 0)
