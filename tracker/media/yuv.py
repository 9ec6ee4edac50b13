"""Decoded frames: set upright, and kept as luma and chroma planes until colour is asked for."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import cast

import av
import cv2
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from tracker.errors import MediaError
from tracker.media.depth import eight_bits
from tracker.media.frame import ArrayFrame, Frame
from tracker.media.orientation import Orientation, oriented
from tracker.picture import Chroma, Rectangle, as_bgr, as_pixels, on_white

COLOUR_TAGS = ("colorspace", "color_range", "color_primaries", "color_trc")
# The shares of red and blue in luma, by H.273's matrix code: BT.709 and BT.2020. Else BT.601.
LUMA_WEIGHTS = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}
PLAIN_FORMATS = ("yuv420p", "yuvj420p")

Painter = Callable[[np.ndarray, int, int], None]


class YuvFrame(Frame):
    """A frame in 8-bit 4:2:0. Tracking reads its luma plane where the decoder left it."""

    def __init__(
        self,
        index: int,
        time: float,
        planes: Sequence[np.ndarray],
        tags: dict[str, int],
        pixel_aspect: float = 1.0,
    ) -> None:
        super().__init__(index, time, pixel_aspect)
        self.planes = planes
        self.tags = tags

    @property
    def pixels(self) -> np.ndarray:
        return as_pixels(self.planes[0])

    @cached_property
    def chroma(self) -> Chroma:
        u, v = (as_pixels(np.ascontiguousarray(plane)) for plane in self.planes[1:])
        return Chroma(u, v, self._matrices()[0].astype(np.float32))

    @cached_property
    def image(self) -> np.ndarray:
        return np.ascontiguousarray(converted(self.to_av(), format="bgr24").to_ndarray())

    def crop(self, rectangle: Rectangle) -> np.ndarray:
        luma, *chroma = _parts(self.planes, rectangle)
        size = luma.shape[::-1]
        colour = [cv2.resize(plane, size, interpolation=cv2.INTER_NEAREST) for plane in chroma]
        return cv2.transform(cv2.merge([luma, *colour]), self._matrices()[0])

    def to_av(self) -> av.VideoFrame:
        """The picture for PyAV, in memory that the decoder does not use."""
        copy = av.VideoFrame(*self.size, "yuv420p")
        for target, plane in zip(planes_of(copy), self.planes, strict=True):
            target[:] = plane
        for name, value in self.tags.items():
            setattr(copy, name, value)
        return copy

    def painted(self, rectangles: Iterable[Rectangle], paint: Painter) -> "YuvFrame":
        """A copy on which `paint(image, left, top)` has drawn each rectangle, given as BGR.

        Only the rectangles are converted to colour and back. Their corners must be even.
        """
        planes = [plane.copy() for plane in self.planes]
        for rectangle in rectangles:
            image = self.crop(rectangle)
            paint(image, *rectangle[:2])
            drawn = cv2.split(cv2.transform(image, self._matrices()[1]))
            for part, new in zip(_parts(planes, rectangle), drawn, strict=True):
                part[:] = cv2.resize(new, part.shape[::-1], interpolation=cv2.INTER_AREA)
        return YuvFrame(self.index, self.time, planes, self.tags, self.pixel_aspect)

    def _matrices(self) -> tuple[np.ndarray, np.ndarray]:
        return _colour_matrices(self.tags["colorspace"], self.tags["color_range"])


def _parts(planes: Sequence[np.ndarray], rectangle: Rectangle) -> list[np.ndarray]:
    left, top, right, bottom = rectangle
    half = np.s_[top // 2 : (bottom + 1) // 2, left // 2 : (right + 1) // 2]
    return [planes[0][top:bottom, left:right], planes[1][half], planes[2][half]]


def as_yuv(frame: Frame) -> YuvFrame:
    if isinstance(frame, YuvFrame):
        return frame
    form = {1: "gray", 3: "bgr24", 4: "bgra"}[frame.pixels.shape[2]]
    source = av.VideoFrame.from_ndarray(
        frame.pixels[:, :, 0] if form == "gray" else frame.pixels, form
    )
    yuv = converted(
        source, "yuv420p", dst_colorspace=Colorspace.ITU601, dst_color_range=ColorRange.MPEG
    )
    tags = {name: getattr(yuv, name) for name in COLOUR_TAGS}
    return YuvFrame(frame.index, frame.time, planes_of(yuv), tags, frame.pixel_aspect)


def upright_frame(
    av_frame: av.VideoFrame, orientation: Orientation, index: int, time: float, pixel_aspect: float
) -> Frame:
    if orientation.transpose:
        pixel_aspect = 1 / pixel_aspect
    form = av_frame.format
    if form.name not in PLAIN_FORMATS and (image := _as_array(av_frame)) is not None:
        return ArrayFrame(index, time, oriented(image, orientation), pixel_aspect)
    tags = {name: getattr(av_frame, name) for name in COLOUR_TAGS}
    if form.name.startswith(("yuvj", "gray")):
        tags["color_range"] = ColorRange.JPEG
    if form.name not in PLAIN_FORMATS:
        av_frame = converted(av_frame, format="yuv420p", dst_color_range=tags["color_range"])
    planes = planes_of(av_frame)
    if any(orientation) or not planes[0].flags.c_contiguous:
        # All three are copied, or the chroma would keep the decoder's whole picture alive.
        planes = [oriented(plane, orientation) for plane in planes]
    return YuvFrame(index, time, planes, tags, pixel_aspect)


def _as_array(av_frame: av.VideoFrame) -> np.ndarray | None:
    """The picture in BGR, unless luma and chroma planes can show it as it is."""
    form = av_frame.format
    if form.name == "bgra":  # as screens are recorded, with an alpha that may be unused
        return as_bgr(av_frame.to_ndarray())
    if form.has_palette or len(form.components) in (2, 4):  # with alpha
        return on_white(converted(av_frame, "bgra").to_ndarray())
    if form.name.startswith("gray16"):
        return as_bgr(eight_bits(av_frame.to_ndarray()))
    return converted(av_frame, "bgr24").to_ndarray() if form.is_rgb else None


def planes_of(av_frame: av.VideoFrame) -> list[np.ndarray]:
    """Views of the planes of an 8-bit planar frame, without the padding of their rows."""
    return [
        np.frombuffer(cast(bytes, plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
        for plane in av_frame.planes
    ]


class _Converters(threading.local):
    """Setting a converter up costs more than running it, so each thread keeps its own."""

    def __init__(self) -> None:
        self.by_format: dict[str, VideoReformatter] = {}


_converters = _Converters()


def converted(av_frame: av.VideoFrame, format: str, **changes: int) -> av.VideoFrame:
    converter = _converters.by_format.setdefault(format, VideoReformatter())
    try:
        return converter.reformat(av_frame, format=format, threads=1, **changes)
    except av.FFmpegError as error:
        cause = f"{av_frame.format.name} in colour space {av_frame.colorspace}"
        raise MediaError(f"cannot convert this video's colours: {cause}") from error


@cache
def _colour_matrices(colorspace: int, color_range: int) -> tuple[np.ndarray, np.ndarray]:
    """The affine maps (3, 4) from YUV to BGR, and back."""
    red, blue = LUMA_WEIGHTS.get(colorspace, (0.299, 0.114))
    luma = np.array([blue, 1 - red - blue, red])
    weights = [luma, ([1, 0, 0] - luma) / (2 - 2 * blue), ([0, 0, 1] - luma) / (2 - 2 * red)]
    spans, black = ((255, 255, 255), 0) if color_range == ColorRange.JPEG else ((219, 224, 224), 16)
    to_yuv = np.eye(4)
    to_yuv[:3] = np.column_stack([np.diag(spans) @ weights / 255, (black, 128, 128)])
    return np.linalg.inv(to_yuv)[:3], to_yuv[:3]


def orientation_of(av_frame: av.VideoFrame) -> Orientation | None:
    """What the frame's rotation and flip tag asks for, if it has one."""
    # Its `side_data` would tie the frame into a cycle, and its `rotation` misses flips.
    matrix = SideDataContainer(av_frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return None
    a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist()  # type: ignore[call-overload]
    if abs(b) > abs(a):
        return Orientation(True, c < 0, b < 0)
    return Orientation(False, a < 0, d < 0)
