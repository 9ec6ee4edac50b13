"""The overlay as a file: a video, or a picture for a photo. Both are sinks of the loop."""

from collections.abc import Mapping
from pathlib import Path

import cv2

from tracker.drawing.canvas import Canvas
from tracker.drawing.overlay import Overlay, draw, standard_layers
from tracker.face import Face
from tracker.media.frame import Frame
from tracker.media.read.files import is_photo
from tracker.media.read.video import Video
from tracker.media.write.encoder import VideoWriter
from tracker.media.yuv import as_yuv


class OverlayVideo:
    """H.264 in MP4 at a nominal `rate`, with the sound of `source` if that is given."""

    def __init__(
        self,
        path: Path,
        rate: float,
        source: Video | None = None,
        live: bool = False,
        names: Mapping[int, str] | None = None,
    ) -> None:
        self._writer = VideoWriter(path, rate, source, live)
        self._rate, self._layers = rate, standard_layers(names=names)

    def write(self, frame: Frame, faces: list[Face]) -> None:
        overlay = Overlay(Canvas(frame.size), faces, self._layers, fps=self._rate)
        self._writer.write(as_yuv(frame).painted(overlay.rectangles(), overlay.paint))

    def close(self) -> None:
        self._writer.close()


class OverlayPhoto:
    """PNG, whatever the path's suffix."""

    def __init__(self, path: Path, names: Mapping[int, str] | None = None) -> None:
        self._path, self._names = path, names

    def write(self, frame: Frame, faces: list[Face]) -> None:
        drawn = draw(frame.image, faces, names=self._names)
        self._path.write_bytes(cv2.imencode(".png", drawn)[1].data)

    def close(self) -> None:
        pass


def overlay_file(
    path: Path, source: Video, names: Mapping[int, str] | None = None
) -> OverlayVideo | OverlayPhoto:
    if is_photo(source.path):
        return OverlayPhoto(path, names)
    return OverlayVideo(path, source.rate, source, names=names)
