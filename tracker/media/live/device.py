"""Cameras, through OpenCV."""

import itertools
import os
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path

import cv2
import numpy as np

from tracker.errors import CameraError
from tracker.media.frame import ArrayFrame, Frame
from tracker.media.live.feed import Source

DEVICES = Path("/dev")
DESCRIPTIONS = Path("/sys/class/video4linux")
# Seconds. Reads fail while a camera wakes up, and now and then on a damaged picture.
WAKING, HICCUP = 2.0, 0.5
MJPEG: dict[int, float] = {cv2.CAP_PROP_FOURCC: int.from_bytes(b"MJPG", "little")}
# These choose the camera's format themselves. Their FOURCC is that of the arrays that they give.
CHOOSING_BACKENDS = (cv2.CAP_MSMF, cv2.CAP_AVFOUNDATION)
BUSY = "close other programs that use the camera"
PRIVACY = {
    "darwin": "System Settings > Privacy & Security > Camera",
    "win32": "Settings > Privacy & security > Camera",
}


class Device(Source):
    """The camera with an index, or on Linux a path. `size` and `fps` are wishes."""

    is_camera = True

    def __init__(self, device: int | Path, size: tuple[int, int], fps: float) -> None:
        self.name = f"camera {device}"
        self.rate = fps
        self._device = device
        self._node = device if isinstance(device, Path) else DEVICES / f"video{device}"
        self._wishes = {
            cv2.CAP_PROP_FRAME_WIDTH: size[0],
            cv2.CAP_PROP_FRAME_HEIGHT: size[1],
            cv2.CAP_PROP_FPS: fps,
        }

    def frames(self) -> Generator[Frame, None, None]:
        if isinstance(self._device, int):
            capture = cv2.VideoCapture(self._device)
        else:
            capture = cv2.VideoCapture(str(self._device), cv2.CAP_V4L2)
        try:
            if not capture.isOpened():
                raise CameraError(f"{self.name}: {self._why_closed()}")
            self._negotiate(capture)
            for index in itertools.count():
                image = _read(capture, HICCUP if index else WAKING)
                if image is None and index:
                    raise CameraError(f"{self.name}: unplugged or switched off; plug it in again")
                if image is None:
                    raise CameraError(f"{self.name}: gives no picture, so it may be busy; {BUSY}")
                yield ArrayFrame(index, index / self.rate, image)
        finally:
            capture.release()

    def _negotiate(self, capture: cv2.VideoCapture) -> None:
        backend = capture.get(cv2.CAP_PROP_BACKEND)
        if backend in CHOOSING_BACKENDS:
            wishes = self._wishes
        elif backend == cv2.CAP_DSHOW:  # forgets the format when the size or the rate is set
            wishes = self._wishes | MJPEG
        else:  # first, because the format decides which sizes and rates USB has room for
            wishes = MJPEG | self._wishes
        for setting, value in wishes.items():
            capture.set(setting, value)
        if 0 < (rate := capture.get(cv2.CAP_PROP_FPS)) < 1000:  # some drivers do not tell
            self.rate = rate
        code = (int(capture.get(cv2.CAP_PROP_FOURCC)) % 2**32).to_bytes(4, "little")
        known = code.strip().isalnum() and backend not in CHOOSING_BACKENDS
        self.encoding = code.decode() if known else ""

    def _why_closed(self) -> str:
        listing = "`lear live --list-cameras`"
        if sys.platform in PRIVACY:
            return (
                f"not found, busy or not allowed; see {listing}, {BUSY}, "
                f"and allow access in {PRIVACY[sys.platform]}"
            )
        if not self._node.exists():
            return f"not found; plug it in, or see {listing}, or try `lear demo`"
        if not os.access(self._node, os.R_OK | os.W_OK):
            return "permission denied; run `sudo usermod -aG video $USER`, then log in again"
        return f"busy, or not a device that gives pictures; {BUSY}, or see {listing}"


def describe_cameras(size: tuple[int, int], fps: float) -> Iterator[str]:
    """A line for each camera: what it agrees to, or why it cannot be used."""
    numbered = (node.name.removeprefix("video") for node in DEVICES.glob("video*"))
    for index in sorted({*range(10), *(int(text) for text in numbered if text.isdecimal())}):
        device, product = Device(index, size, fps), _told(index, "name")
        try:
            with closing(device.frames()) as frames:
                line = device.describe(next(frames).size)
        except CameraError as error:
            if _told(index, "index") != "0":  # absent, or a camera's second node, for metadata
                continue
            line = str(error)
        yield f"{line} ({product})" if product else line


def _told(index: int, attribute: str) -> str:
    """What Linux tells about a device; nothing elsewhere."""
    with suppress(OSError):
        return (DESCRIPTIONS / f"video{index}" / attribute).read_text(errors="replace").strip()
    return ""


def _read(capture: cv2.VideoCapture, patience: float) -> np.ndarray | None:
    deadline = time.perf_counter() + patience
    while True:
        with suppress(cv2.error):
            success, image = capture.read()
            if success and image is not None and image.size:
                return image
        if time.perf_counter() > deadline:
            return None
        time.sleep(0.01)
