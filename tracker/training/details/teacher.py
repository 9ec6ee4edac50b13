"""MediaPipe's Face Landmarker as a teacher. It reports usage to Google: run it with no network."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from tracker.picture import as_bgr

# In MediaPipe's mesh, the subject's right eye first.
IRISES = [468, 473]
EYE_OUTLINES = [[33, 160, 158, 133, 153, 144], [263, 387, 385, 362, 380, 373]]
# It is shown each face upright, in a square of this side that the face half fills.
SIDE = 320


class Reading(NamedTuple):
    mesh: np.ndarray
    """(478, 3) in the picture's pixels."""
    shapes: dict[str, float]


class Teacher:
    def __init__(self, task: Path) -> None:
        import mediapipe
        from mediapipe.tasks.python import BaseOptions, vision

        options = vision.FaceLandmarkerOptions(
            BaseOptions(model_asset_path=str(task)), output_face_blendshapes=True
        )
        self._task = vision.FaceLandmarker.create_from_options(options)
        self._image = lambda rgb: mediapipe.Image(mediapipe.ImageFormat.SRGB, rgb)

    def close(self) -> None:
        self._task.close()

    def read(self, image: np.ndarray, points: np.ndarray) -> Reading | None:
        """What MediaPipe makes of the face at `points` (68, 2), if it finds it."""
        across = points[42:48].mean(axis=0) - points[36:42].mean(axis=0)
        down = points[48:60].mean(axis=0) - points[36:48].mean(axis=0)
        roll = np.arctan2(across[1] - down[0], across[0] + down[1])
        scale = 2 * np.ptp(points, axis=0).max() / SIDE
        turn = scale * np.array([[np.cos(roll), -np.sin(roll)], [np.sin(roll), np.cos(roll)]])
        corner = points.mean(axis=0) - turn @ (SIDE / 2, SIDE / 2)
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        upright = cv2.warpAffine(
            as_bgr(image), np.column_stack([turn, corner]), (SIDE, SIDE), flags=flags
        )
        if (reading := self.read_square(upright)) is None:
            return None
        places, depths = reading.mesh[:, :2] @ turn.T + corner, reading.mesh[:, 2] * scale
        return Reading(np.column_stack([places, depths]), reading.shapes)

    def read_square(self, image: np.ndarray) -> Reading | None:
        """What MediaPipe makes of the face in a square BGR picture, if it finds one."""
        found = self._task.detect(self._image(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)))
        if not found.face_landmarks:
            return None
        mesh = np.array([(p.x, p.y, p.z) for p in found.face_landmarks[0]]) * len(image)
        shapes = {s.category_name: s.score for s in found.face_blendshapes[0]}
        return Reading(mesh - (0.5, 0.5, 0), shapes)
