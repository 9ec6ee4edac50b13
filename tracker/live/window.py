"""A window on the screen, through OpenCV."""

import os
import subprocess
import sys
from contextlib import suppress

import cv2
import numpy as np

from tracker.errors import CameraError, InstallError

TITLE = "lear live"
LARGEST = 1280, 800  # at first; it fits a laptop's screen
SMALLEST = 100  # pixels. A minimised or flattened window would need enormous bars
ESCAPE = "\x1b"


class Window:
    """A resizable window for pictures of about `size`. Use it from the main thread."""

    def __init__(self, size: tuple[int, int]) -> None:
        _check_screen()
        cv2.namedWindow(TITLE, cv2.WINDOW_NORMAL | cv2.WINDOW_KEEPRATIO | cv2.WINDOW_GUI_NORMAL)
        scale = min(1, LARGEST[0] / size[0], LARGEST[1] / size[1])
        cv2.resizeWindow(TITLE, round(scale * size[0]), round(scale * size[1]))
        self._was_visible = False

    def show(self, picture: np.ndarray) -> None:
        if sys.platform == "win32":  # which ignores KEEPRATIO, and would stretch the picture
            with suppress(cv2.error):  # closed, as `key` will tell
                picture = _with_bars(picture, *cv2.getWindowImageRect(TITLE)[2:])
        cv2.imshow(TITLE, picture)

    def key(self) -> str:
        """Let the window redraw; then the key pressed, if any. Closing it counts as Escape."""
        code = cv2.waitKey(1)
        try:
            # GTK cannot tell, and always says -1. On macOS, 0 also means minimised.
            visible = cv2.getWindowProperty(TITLE, cv2.WND_PROP_VISIBLE) > 0
        except cv2.error:
            return ESCAPE
        if self._was_visible and not visible and sys.platform != "darwin":
            return ESCAPE
        self._was_visible = visible
        return chr(code).lower() if 0 < code < 128 else ""

    def close(self) -> None:
        cv2.destroyAllWindows()


def _with_bars(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    """`picture` between black bars, in the shape of a window of this size."""
    if min(width, height) < SMALLEST:
        return picture
    rows, columns = picture.shape[:2]
    across = max(round(rows * width / height) - columns, 0) // 2
    down = max(round(columns * height / width) - rows, 0) // 2
    if not across and not down:
        return picture
    return cv2.copyMakeBorder(picture, down, down, across, across, cv2.BORDER_CONSTANT)


def _check_screen() -> None:
    gui = next(line for line in cv2.getBuildInformation().splitlines() if "GUI:" in line)
    if "NONE" in gui:
        raise InstallError(
            "this OpenCV is headless and has no windows: use --no-window, or run `pip uninstall "
            "-y opencv-python-headless && pip install --force-reinstall opencv-python`"
        )
    if sys.platform in ("darwin", "win32"):
        return
    if not (display := os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise CameraError("no display for the window: use --no-window, or run on a desktop")
    # Qt aborts the process that it cannot give a window, so another process tries first.
    trial = [sys.executable, "-P", "-c", "import cv2; cv2.namedWindow('lear')"]
    if subprocess.run(trial, capture_output=True, check=False).returncode:
        raise CameraError(
            f"cannot open a window on display {display}: use --no-window, or check that X11 "
            "or XWayland runs there and that libsm6 and libxext6 are installed"
        )
