"""A panel of bars for one face's expression. Each side's bar grows outwards from the middle."""

import functools
from collections.abc import Mapping

import numpy as np

from tracker.details.shapes import MIDDLE, MOUTH, SIDED
from tracker.drawing.marks import PAPER, text_column

# From the brows down. Where the eyes look is drawn on the face.
PARTS = ("brow", "eye", "cheek", "nose", "jaw", "mouth")
# The row "mouth" has `mouthLeft` and `mouthRight`.
_SHOWN = (
    "eyeBlink",
    *SIDED,
    *MIDDLE,
    *(s for s in MOUTH if not s.endswith(("Left", "Right"))),
    "mouth",
)
ROWS = tuple(shape for part in PARTS for shape in _SHOWN if shape.startswith(part))
BAR, TROUGH = (90, 210, 250), (75, 70, 66)
# A full bar's length, in lines.
LENGTH = 2


def expression_bars(expression: Mapping[str, float], line: int, mirrored: bool) -> np.ndarray:
    """The panel, in rows `line` high. A side's bar lies where that side is in the picture."""
    panel = _empty_panel(line).copy()
    first, second = ("Left", "Right") if mirrored else ("Right", "Left")
    for row, shape in enumerate(ROWS):
        sides = (shape, shape) if shape in expression else (shape + first, shape + second)
        _fill(panel, row, line, expression[sides[0]], expression[sides[1]], BAR)
    return panel


@functools.lru_cache(maxsize=4)
def _empty_panel(line: int) -> np.ndarray:
    room = np.full((len(ROWS) * line, 2 * LENGTH * line + line // 2, 3), PAPER, np.uint8)
    panel = np.hstack([text_column(ROWS, line), room])
    for row in range(len(ROWS)):
        _fill(panel, row, line, 1, 1, TROUGH)
    return panel


def _fill(
    panel: np.ndarray, row: int, line: int, first: float, second: float, colour: tuple[int, ...]
) -> None:
    length, inset = LENGTH * line, line // 4
    middle = panel.shape[1] - length - inset - 1
    strip = panel[row * line + inset : (row + 1) * line - inset]
    strip[:, middle - round(first * length) : middle] = colour
    strip[:, middle + 1 : middle + 1 + round(second * length)] = colour
