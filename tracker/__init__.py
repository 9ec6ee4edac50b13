"""Real-time face tracking: 68 points with confidence, stable ids and head pose."""

from importlib import import_module
from typing import TYPE_CHECKING

from tracker.install import explaining_missing_libraries

if TYPE_CHECKING:
    from tracker.detection.detector import Detection as Detection
    from tracker.detection.detector import Detector as Detector
    from tracker.drawing.layers import draw as draw
    from tracker.errors import CameraError as CameraError
    from tracker.errors import InputError as InputError
    from tracker.errors import InstallError as InstallError
    from tracker.errors import LearError as LearError
    from tracker.errors import MediaError as MediaError
    from tracker.errors import ModelError as ModelError
    from tracker.face import Box as Box
    from tracker.face import Evidence as Evidence
    from tracker.face import Face as Face
    from tracker.face import Mode as Mode
    from tracker.face import Pose as Pose
    from tracker.landmarker import Landmarker as Landmarker
    from tracker.media.live.capture import open_camera as open_camera
    from tracker.media.read.video import open_video as open_video
    from tracker.pipeline.arrays import Tracks as Tracks
    from tracker.pipeline.arrays import track_file as track_file
    from tracker.pose.camera import Camera as Camera
    from tracker.pose.head import head_pose as head_pose
    from tracker.tracking.tracker import Tracker as Tracker

# Names load on first use, so that `lear --help` imports nothing heavy.
_HOMES = {
    "Box": "face",
    "Camera": "pose.camera",
    "CameraError": "errors",
    "Detection": "detection.detector",
    "Detector": "detection.detector",
    "Evidence": "face",
    "Face": "face",
    "InputError": "errors",
    "InstallError": "errors",
    "Landmarker": "landmarker",
    "LearError": "errors",
    "MediaError": "errors",
    "Mode": "face",
    "ModelError": "errors",
    "Pose": "face",
    "Tracker": "tracking.tracker",
    "Tracks": "pipeline.arrays",
    "draw": "drawing.layers",
    "head_pose": "pose.head",
    "open_camera": "media.live.capture",
    "open_video": "media.read.video",
    "track_file": "pipeline.arrays",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'tracker' has no attribute {name!r}")
    with explaining_missing_libraries():
        return getattr(import_module(f"tracker.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
