"""What the live window shows: the picture, the overlay, readings and help."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from tracker.drawing.bars import ROWS, expression_bars
from tracker.drawing.canvas import Canvas
from tracker.drawing.layers import landmarks
from tracker.drawing.lear_view import CAPTION, lear_evidence, mode_tag
from tracker.drawing.marks import Label, text_column, text_sprite
from tracker.drawing.overlay import Overlay, bgr_copy, standard_layers
from tracker.face import Face
from tracker.media.frame import Frame

RED = (40, 40, 200)
LEAST_BAR_ROW = 9  # pixels; a lower one cannot be read


@dataclass
class View:
    """The switches of the window."""

    mirrored: bool
    axes: bool = True
    bars: bool = True
    lear: bool = False

    def render(
        self,
        frame: Frame,
        faces: list[Face],
        readings: Sequence[str],
        alert: str = "",
        panel: Sequence[tuple[str, str]] = (),
        expression: Mapping[str, float] | None = None,
    ) -> np.ndarray:
        """`readings` go top left, `alert` top right, and the two columns of `panel` below it.

        The bars of `expression` take that place while there is no `panel`.
        """
        picture = bgr_copy(frame.image)
        if self.mirrored:
            cv2.flip(picture, 1, picture)
        canvas = Canvas(frame.size, self.mirrored)
        layers = [lear_evidence, landmarks, mode_tag] if self.lear else standard_layers(self.axes)
        overlay = Overlay(canvas, faces, layers, boldness=0.5 if self.lear else 1.0)
        if self.lear:
            cv2.convertScaleAbs(picture, picture, 0.45)
            lacking = any(face.evidence is None for face in faces)
            readings = [*readings, "this model casts no votes" if lacking else CAPTION]
        line = canvas.line_height
        margin, right = line // 2, frame.size[0] - line // 2
        for row, text in enumerate(readings):
            overlay.marks.append(Label(text_sprite(text, line), margin, margin + row * (line + 2)))
        if alert:
            sprite = text_sprite(alert, line, RED)
            overlay.marks.append(Label(sprite, right - sprite.shape[1], margin))
        if panel:
            sprite = np.hstack([text_column(texts, line) for texts in zip(*panel, strict=True)])
            overlay.marks.append(Label(sprite, right - sprite.shape[1], 2 * margin + line))
        elif expression and self.bars and not self.lear:
            row = min(3 * line // 4, (frame.size[1] - 3 * line) // len(ROWS))
            if row >= LEAST_BAR_ROW:
                sprite = expression_bars(expression, row, self.mirrored)
                overlay.marks.append(Label(sprite, right - sprite.shape[1], 2 * margin + line))
        overlay.paint(picture)
        if frame.pixel_aspect != 1:
            return cv2.resize(picture, None, fx=frame.pixel_aspect, fy=1)
        return picture
