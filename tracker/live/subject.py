"""Of the faces in view, the one who steers other programs."""

import math

import numpy as np

from tracker.face import Face, Pose
from tracker.media.frame import Frame

NEARER = 0.75  # another face takes over at this share of the subject's distance
WAIT = 3.0  # seconds for which a lost subject's place is kept from onlookers
# From the face to the joint that it turns about, in mm in the head's axes: opentrack's default.
NECK = np.array([0.0, 0.0, 100.0])
MOST_NEUTRAL = 0.8  # of a shape: a blink at the moment of zeroing must leave it a range
LIDS = "eyeBlinkLeft", "eyeBlinkRight"
BLINKING = 0.65  # lids that are more shut make the eyes seem to look down


class Subject:
    """A sink that keeps to the nearest person, so that onlookers do not steer."""

    def __init__(self) -> None:
        self.face: Face | None = None
        """The subject in the latest frame."""
        self.neutral: Face | None = None
        """The pose, gaze and expression that count as zero."""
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
        undo = self.neutral.pose.rotation.T
        return Pose(undo @ pose.rotation, undo @ (_neck(pose) - _neck(self.neutral.pose)))

    def eye_angles(self) -> np.ndarray:
        """Yaw and pitch of the eyes in the head, in radians from neutral. NaN in a blink."""
        return _eye_angles(self.face) - np.nan_to_num(_eye_angles(self.neutral))

    def expression(self) -> dict[str, float]:
        """Each shape, from 0 at its neutral value to 1."""
        shapes = self.face.expression if self.face else {}
        if self.neutral is None:
            return dict(shapes)
        zeros = {name: min(self.neutral.expression[name], MOST_NEUTRAL) for name in shapes}
        return {name: max(shapes[name] - zero, 0) / (1 - zero) for name, zero in zeros.items()}

    def close(self) -> None:
        pass


def _eye_angles(face: Face | None) -> np.ndarray:
    if face is None or all(face.expression.get(lid, 0) > BLINKING for lid in LIDS):
        return np.full(2, np.nan)
    left, down, back = (face.gaze.direction @ face.pose.rotation).tolist()
    return np.array([math.atan2(-left, -back), math.atan2(down, math.hypot(left, back))])


def _neck(pose: Pose) -> np.ndarray:
    return pose.translation + pose.rotation @ NECK


def _distance(face: Face) -> float:
    return float(face.pose.translation[2])
