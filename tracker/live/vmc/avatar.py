"""What we need to know of an avatar, and a typical one.

All is in metres, in Unity's axes: x to the avatar's right, y up, z forwards. Rotations are
matrices (3, 3).
"""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

# Human eyes seldom turn further. An avatar's usually need a gaze of 90 degrees to use their range.
MAX_GAZE = 35.0


def rotation(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> np.ndarray:
    """From a rotation vector in degrees."""
    return cv2.Rodrigues(np.radians([x, y, z]))[0]


class Bone(NamedTuple):
    """A bone in the T-pose."""

    offset: tuple[float, ...]
    """From its parent, in the parent's axes."""
    parent_rotation: np.ndarray = np.eye(3)
    """In the avatar's axes."""
    rotation: np.ndarray = np.eye(3)
    """In the parent's axes."""

    def turned(self, turn: np.ndarray) -> np.ndarray:
        """Its `rotation` after a `turn` about the avatar's axes. VRM 1.0's bones have their own."""
        return self.parent_rotation.T @ turn @ self.parent_rotation @ self.rotation


class RangeMap(NamedTuple):
    """In degrees: an eye bone turns as far as it may, `bone`, at a gaze of `gaze`."""

    gaze: float = 90.0
    bone: float = 10.0

    def __call__(self, gaze: float) -> float:
        """The bone's angle for a gaze this way, and zero for one the other way."""
        reach = min(max(self.gaze, 1e-3), MAX_GAZE)
        return self.bone * min(max(gaze, 0) / reach, 1)


class EyeRange(NamedTuple):
    inward: RangeMap = RangeMap()
    outward: RangeMap = RangeMap()
    down: RangeMap = RangeMap()
    up: RangeMap = RangeMap()

    def turns(self, yaw: float, pitch: float) -> dict[str, np.ndarray]:
        """Of both eye bones, for a gaze in degrees to the right and down."""
        down = rotation(x=self.down(pitch) - self.up(-pitch))
        return {
            "LeftEye": rotation(y=self.inward(yaw) - self.outward(-yaw)) @ down,
            "RightEye": rotation(y=self.outward(yaw) - self.inward(-yaw)) @ down,
        }


class Avatar(NamedTuple):
    bones: Mapping[str, Bone]
    """By Unity's names."""
    eyes: EyeRange = EyeRange()
    blendshapes: tuple[str, ...] | None = None
    """The names of those that are not VRM's presets, or None if they are unknown."""


# Most receivers move a bone to the offset that comes with its rotation, and a guess bends the
# avatar a little. So this has only the bones that we turn, sized for an anime-style avatar.
TYPICAL = Avatar(
    {
        "Head": Bone((0.0, 0.075, 0.01)),
        "LeftEye": Bone((-0.015, 0.06, 0.02)),
        "RightEye": Bone((0.015, 0.06, 0.02)),
        "LeftUpperArm": Bone((-0.075, -0.01, 0.0)),
        "RightUpperArm": Bone((0.075, -0.01, 0.0)),
    }
)
