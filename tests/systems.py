"""What tests must do differently on Linux, macOS and Windows."""

import platform
import sys
import threading

import psutil
import pytest

WINDOWS = sys.platform == "win32"

only_windows = pytest.mark.skipif(not WINDOWS, reason="only Windows behaves so")


def not_windows(lacking):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows has no {lacking}")


def own_lines(stderr):
    """What the command said on standard error.

    On x86 Linux that is every line. Elsewhere libraries speak as they load: macOS of classes that
    both OpenCV and PyAV define, and ONNX Runtime of hardware that it does not know.
    """
    assert "Traceback" not in stderr and "Exception ignored" not in stderr, stderr
    quiet = sys.platform == "linux" and platform.machine() == "x86_64"
    return [line for line in stderr.splitlines() if quiet or line.startswith("lear: ")]


def held():
    """How many threads and open files this process has."""
    process = psutil.Process()
    return threading.active_count(), len(process.open_files()) if WINDOWS else process.num_fds()


def symlink(link, target):
    try:
        link.symlink_to(target, target.is_dir())
    except OSError:
        if not WINDOWS:
            raise
    if not link.is_symlink():
        pytest.skip("symbolic links need Windows' developer mode")
