"""Of the faces in view, the one whose pose steers other programs."""

import numpy as np

from tracker.face import Face, Pose
from tracker.media.frame import Frame

NEARER = 0.75  # another face takes over at this share of the subject's distance
WAIT = 3.0  # seconds for which a lost subject's place is kept from onlookers
# From the face to the joint that it turns about, in mm in the head's axes: opentrack's default.
NECK = np.array([0.0, 0.0, 100.0])


class Subject:
    """A sink that keeps to the nearest person, so that onlookers do not steer."""

    def __init__(self) -> None:
        self.face: Face | None = None
        """The subject in the latest frame."""
        self.neutral: Pose | None = None
        """The pose that counts as zero."""
        self._onlookers: set[int] = set()
        self._distance = self._seen = 0.0

    def write(self, frame: Frame, faces: list[Face]) -> None:
        if frame.time - self._seen > WAIT:
            self._onlookers = set()
        eligible = [
            face
            for face in faces
            if face.id not in self._onlookers or _distance(face) < NEARER * self._distance
        ]
        current = self.face and self.face.id
        self.face = min(
            eligible,
            key=lambda face: _distance(face) * (NEARER if face.id == current else 1),
            default=None,
        )
        if self.face:
            self._onlookers = {face.id for face in faces} - {self.face.id}
            self._distance, self._seen = _distance(self.face), frame.time

    def pose(self) -> Pose | None:
        """The head's rotation and the neck's place, so that a turn is not also a move.

        They are in the camera's axes, or in the head's own when it was neutral.
        """
        if self.face is None:
            return None
        pose = self.face.pose
        if self.neutral is None:
            return Pose(pose.rotation, _neck(pose))
        undo = self.neutral.rotation.T
        return Pose(undo @ pose.rotation, undo @ (_neck(pose) - _neck(self.neutral)))

    def close(self) -> None:
        pass


def _neck(pose: Pose) -> np.ndarray:
    return pose.translation + pose.rotation @ NECK


def _distance(face: Face) -> float:
    return float(face.pose.translation[2])
