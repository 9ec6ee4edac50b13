"""The trackers that we compare with. MediaPipe reports usage to Google: run under `unshare -n`."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

DLIB_PREDICTOR = "/usr/share/dlib/shape_predictor_68_face_landmarks.dat"


class MediaPipe:
    """MediaPipe Face Landmarker, in image or video mode."""

    def __init__(
        self,
        data: Path,
        video: bool = False,
        faces: int = 1,
        pose: bool = False,
        shapes: bool = False,
    ):
        import mediapipe
        from mediapipe.tasks.python import BaseOptions, vision

        options = vision.FaceLandmarkerOptions(
            BaseOptions(model_asset_path=str(data / "peers" / "face_landmarker.task")),
            running_mode=vision.RunningMode.VIDEO if video else vision.RunningMode.IMAGE,
            num_faces=faces,
            output_facial_transformation_matrixes=pose,
            output_face_blendshapes=shapes,
        )
        self._task = vision.FaceLandmarker.create_from_options(options)
        self._image = lambda rgb: mediapipe.Image(mediapipe.ImageFormat.SRGB, rgb)
        self.to_68 = np.load(data / "peers" / "mediapipe_mesh_to_68.npy")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._task.close()

    def run(self, rgb: np.ndarray, time: float | None = None):
        """MediaPipe's own call and nothing more: what the speed tables time."""
        if time is None:
            return self._task.detect(self._image(rgb))
        return self._task.detect_for_video(self._image(rgb), round(time * 1000))

    def meshes(self, image: np.ndarray, time: float | None = None):
        """Each face's (478, 3) mesh in pixels, and its rotation in our axes if asked for."""
        result = self.run(cv2.cvtColor(image, cv2.COLOR_BGR2RGB), time)
        height, width = image.shape[:2]
        meshes = [
            np.array([(p.x * width - 0.5, p.y * height - 0.5, p.z * width) for p in face])
            for face in result.face_landmarks
        ]
        flip = np.diag([1, -1, -1])
        return meshes, [flip @ m[:3, :3] @ flip for m in result.facial_transformation_matrixes]

    def points(self, image: np.ndarray, time: float | None = None) -> list[np.ndarray]:
        """Each face's 68 points."""
        return [self.to_68 @ mesh[:, :2] for mesh in self.meshes(image, time)[0]]


def face_mesh_milliseconds(python: Path, images: Sequence[np.ndarray]) -> float:
    """The mean CPU time for a BGR frame of MediaPipe's older FaceMesh, which `python` must have.

    It follows one face, with irises. Its first frame, in which it sets itself up, is not counted.
    """
    command = [python, Path(__file__).with_name("face_mesh.py"), *map(str, images[0].shape[:2])]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as peer:
        for image in (images[0], *images):
            peer.stdin.write(cv2.cvtColor(image, cv2.COLOR_BGR2RGB).data)
        seconds, faces = np.loadtxt(peer.communicate()[0].splitlines())[1:].T
    if not faces.all():
        raise RuntimeError("FaceMesh lost the face, so its time says nothing")
    return 1000 * float(seconds.mean())


def dlib_predictor():
    """dlib's bare predictor, as a function of a picture and a box."""
    import dlib

    predictor = dlib.shape_predictor(DLIB_PREDICTOR)
    return lambda image, box: predictor(image, dlib.rectangle(*map(round, box)))
