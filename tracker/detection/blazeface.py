"""BlazeFace (Bazarevsky et al., 2019), run by MediaPipe, which reports usage to Google."""

import math
import weakref
from pathlib import Path

import cv2
import numpy as np

from tracker.detection.detector import Detection
from tracker.errors import ModelError
from tracker.face import Box
from tracker.install import require_extra

# For near faces, and for those down to about a twentieth of the picture's longer side.
MODELS = ("face_detection_short_range.tflite", "face_detection_full_range_sparse.tflite")


class BlazeFace:
    def __init__(self) -> None:
        require_extra("mediapipe", "mediapipe")
        import mediapipe

        self._tasks, vision = [], mediapipe.tasks.vision
        for model in (Path(__file__).with_name(name) for name in MODELS):
            if not model.is_file():
                raise ModelError(f"{model} is missing: installing with pip puts it there")
            options = vision.FaceDetectorOptions(mediapipe.tasks.BaseOptions(str(model)))
            self._tasks.append(task := vision.FaceDetector.create_from_options(options))
            weakref.finalize(self, task.close)  # its own clean-up fails at exit
        self._image = lambda rgb: mediapipe.Image(mediapipe.ImageFormat.SRGB, rgb)

    def detect(self, image: np.ndarray) -> list[Detection]:
        height, width = image.shape[:2]
        rgb, detections = self._image(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)), []
        for face in (face for task in self._tasks for face in task.detect(rgb).detections):
            box, (right_eye, left_eye) = face.bounding_box, face.keypoints[:2]
            left, top = box.origin_x, box.origin_y
            corners = Box(left, top, left + box.width, top + box.height)
            roll = math.atan2(
                (left_eye.y - right_eye.y) * height, (left_eye.x - right_eye.x) * width
            )
            detections.append(Detection(corners, face.categories[0].score, math.degrees(roll)))
        return detections
