"""Crops as files, one for each id. Both writers are sinks of the loop."""

from collections.abc import Callable
from pathlib import Path

import cv2

from tracker.crops.cropping import crop_face
from tracker.face import Face
from tracker.media.frame import Frame
from tracker.media.write.clips import ClipWriter


class CropVideos:
    """A frame for each row of an id, in the file that `path_of` names. `rate` is nominal."""

    def __init__(self, path_of: Callable[[int], Path], part: str, size: int, rate: float) -> None:
        self._path_of, self._part, self._size = path_of, part, size
        self._clips = ClipWriter(rate)

    def write(self, frame: Frame, faces: list[Face]) -> None:
        for face in faces:
            crop = crop_face(frame, face, self._part, self._size)
            self._clips.write(self._path_of(face.id), crop, frame)

    def close(self) -> None:
        self._clips.close()


class CropPhotos:
    """PNG, whatever the suffix of the file that `path_of` names."""

    def __init__(self, path_of: Callable[[int], Path], part: str, size: int) -> None:
        self._path_of, self._part, self._size = path_of, part, size

    def write(self, frame: Frame, faces: list[Face]) -> None:
        for face in faces:
            crop = crop_face(frame, face, self._part, self._size)
            self._path_of(face.id).write_bytes(cv2.imencode(".png", crop)[1].data)

    def close(self) -> None:
        pass
