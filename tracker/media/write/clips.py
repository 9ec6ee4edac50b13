"""Any number of small videos at once, through one encoder at a time.

Frames wait in memory. When it is full, the longest queue is encoded and added to its clip's raw
H.264 file. On closing, each of those is copied into an MP4.
"""

from array import array
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, Interpolation

from tracker.media.frame import Frame
from tracker.media.write.encoder import PLAIN_MP4, exact_rate
from tracker.media.yuv import YuvFrame, converted

WAITING_BYTES = 32e6
# Finer than an overlay, since models will learn from it. Stitchable runs share one header.
X264_OPTIONS = {"preset": "veryfast", "crf": "15", "bf": "0", "x264-params": "stitchable=1"}
BT601, BT2020 = 6, 9  # H.273's matrix codes
MATRICES = {BT601: Colorspace.ITU601, BT2020: Colorspace.BT2020}
EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND  # the quick way turns grey green
# A step this many times the usual one is a pause in the recording, not its frame rate.
PAUSE = 10


@dataclass
class _Clip:
    tags: Mapping[str, int]
    last_index: int
    last_time: float
    queue: list[np.ndarray] = field(default_factory=list)
    steps: "array[float]" = field(default_factory=lambda: array("d"))
    """Seconds between those of its frames that follow each other in the source."""


class ClipWriter:
    """Writes H.264 in MP4. Each clip has its source's colours, and one constant frame rate.

    That is the nominal `rate`, unless the frames' own times say otherwise.
    """

    def __init__(self, rate: float) -> None:
        self._rate = exact_rate(rate)
        self._clips: dict[Path, _Clip] = {}
        self._waiting = 0

    def write(self, path: Path, image: np.ndarray, source: Frame) -> None:
        """`image` is BGR, cut from `source`. All of a clip's are of one even size."""
        if path not in self._clips:
            self._clips[path] = _Clip(_colour_tags(source), source.index, source.time)
        clip = self._clips[path]
        if source.index == clip.last_index + 1:
            clip.steps.append(source.time - clip.last_time)
        clip.last_index, clip.last_time = source.index, source.time
        clip.queue.append(image)
        self._waiting += image.nbytes
        if self._waiting > WAITING_BYTES:
            self._flush(max(self._clips, key=lambda path: len(self._clips[path].queue)))

    def close(self) -> None:
        for path in list(self._clips):
            self._flush(path)
            rate = _true_rate(np.array(self._clips.pop(path).steps), self._rate)
            _remux(_raw(path), path, rate)
            _raw(path).unlink()

    def _flush(self, path: Path) -> None:
        clip = self._clips[path]
        images, clip.queue = clip.queue, []
        self._waiting -= sum(image.nbytes for image in images)
        if images:
            with _raw(path).open("ab") as file:
                file.write(_encoded(images, self._rate, clip.tags))


def _raw(clip: Path) -> Path:
    return clip.with_name(f"{clip.name}.264")


def _colour_tags(source: Frame) -> dict[str, int]:
    """Converting to BGR keeps the source's primaries and transfer curve, so their tags go along.

    The matrix is BT.601, which readers that ignore tags assume, unless HDR needs its own.
    """
    tags = {"colorspace": BT601, "color_range": int(ColorRange.MPEG)}
    if isinstance(source, YuvFrame):
        tags |= {name: source.tags[name] for name in ("color_primaries", "color_trc")}
        if source.tags["colorspace"] == BT2020:
            tags["colorspace"] = BT2020
    return tags


def _true_rate(steps: np.ndarray, nominal: Fraction) -> Fraction:
    """The mean rate of `steps`, or `nominal` if that ends within half a frame of them."""
    if not steps.any():
        return nominal
    steps = steps[steps <= PAUSE * np.median(steps[steps > 0])]
    seconds = float(steps.sum())
    if abs(seconds * nominal - len(steps)) < 0.5:
        return nominal
    return exact_rate(len(steps) / seconds) or nominal


def _encoded(images: list[np.ndarray], rate: Fraction, tags: Mapping[str, int]) -> bytes:
    """A run of raw H.264 that needs nothing before it."""
    codec = av.CodecContext.create("libx264", "w")
    codec.height, codec.width = images[0].shape[:2]
    codec.pix_fmt = "yuv420p"
    for name, value in tags.items():
        setattr(codec, name, value)
    codec.framerate, codec.time_base = rate, 1 / rate
    codec.options, codec.thread_count = dict(X264_OPTIONS), 1
    packets = []
    for number, image in enumerate(images):
        frame = converted(
            av.VideoFrame.from_ndarray(image, "bgr24"),
            "yuv420p",
            dst_colorspace=MATRICES[tags["colorspace"]],
            dst_color_range=ColorRange.MPEG,
            interpolation=EXACT,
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
