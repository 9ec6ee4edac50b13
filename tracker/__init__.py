"""Real-time face tracking: 68 points with confidence, stable ids and head pose."""

import os
import sys

import lazy_loader

from tracker.install import explaining_missing_libraries

if sys.platform == "win32":
    # Or some cameras take long to open. It must be set before any module imports `cv2`.
    os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")

# The names in `__init__.pyi` load on first use, so that `lear --help` imports nothing heavy.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    with explaining_missing_libraries():
        return _load(name)
