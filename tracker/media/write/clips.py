"""Any number of small videos at once, through one encoder at a time.

Frames wait in memory. When it is full, the longest queue is encoded and added to its clip's raw
H.264 file. On closing, each of those is copied into an MP4.
"""

from collections import defaultdict
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from tracker.media.write.encoder import PLAIN_MP4, exact_rate
from tracker.media.yuv import converted

WAITING_BYTES = 32e6
# Finer than an overlay, since models will learn from it. Stitchable runs share one header.
X264_OPTIONS = {"preset": "veryfast", "crf": "15", "bf": "0", "x264-params": "stitchable=1"}
BT601 = 6  # H.273's matrix code


class ClipWriter:
    """Writes H.264 in MP4 at a constant `rate`. A clip's frames are BGR, of one even size."""

    def __init__(self, rate: float) -> None:
        self._rate = exact_rate(rate)
        self._queues: dict[Path, list[np.ndarray]] = defaultdict(list)
        self._waiting = 0
        self._begun: set[Path] = set()

    def write(self, clip: Path, image: np.ndarray) -> None:
        self._queues[clip].append(image)
        self._waiting += image.nbytes
        if self._waiting > WAITING_BYTES:
            self._flush(max(self._queues, key=lambda clip: len(self._queues[clip])))

    def close(self) -> None:
        for clip in list(self._queues):
            self._flush(clip)
        while self._begun:
            clip = self._begun.pop()
            _remux(_raw(clip), clip, self._rate)
            _raw(clip).unlink()

    def _flush(self, clip: Path) -> None:
        images = self._queues.pop(clip)
        self._waiting -= sum(image.nbytes for image in images)
        with _raw(clip).open("ab") as file:
            file.write(_encoded(images, self._rate))
        self._begun.add(clip)


def _raw(clip: Path) -> Path:
    return clip.with_suffix(".264")


def _encoded(images: list[np.ndarray], rate: Fraction) -> bytes:
    """A run of raw H.264 that needs nothing before it."""
    codec = av.CodecContext.create("libx264", "w")
    codec.height, codec.width = images[0].shape[:2]
    codec.pix_fmt, codec.colorspace, codec.color_range = "yuv420p", BT601, ColorRange.MPEG
    codec.framerate, codec.time_base = rate, 1 / rate
    codec.options, codec.thread_count = dict(X264_OPTIONS), 1
    packets = []
    for number, image in enumerate(images):
        frame = converted(
            av.VideoFrame.from_ndarray(image, "bgr24"),
            "yuv420p",
            dst_colorspace=Colorspace.ITU601,
            dst_color_range=ColorRange.MPEG,
        )
        frame.pts = number
        packets += codec.encode(frame)
    return b"".join(map(bytes, packets + codec.encode(None)))


def _remux(raw: Path, clip: Path, rate: Fraction) -> None:
    with (
        av.open(f"file:{raw.absolute()}", "r", "h264", {"probesize": "32"}) as source,
        av.open(f"file:{clip.absolute()}", "w", "mp4", PLAIN_MP4) as output,
    ):
        stream = output.add_stream_from_template(source.streams.video[0])
        stream.time_base = 1 / rate
        for number, packet in enumerate(packet for packet in source.demux() if packet.size):
            packet.stream, packet.time_base = stream, 1 / rate
            packet.pts = packet.dts = number
            packet.duration = 1
            output.mux(packet)
