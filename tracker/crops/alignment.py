"""Where a part's square lies in the picture."""

import math

import numpy as np

from tracker.crops.parts import Part
from tracker.face import Face
from tracker.geometry import similarity, transform
from tracker.markup import LEFT_EYE_CORNERS, NOSE_BASE, NOSE_BRIDGE, RIGHT_EYE_CORNERS
from tracker.pose.model import head_model

# The points that speech, smiles and blinks move least.
RIGID = [*NOSE_BRIDGE, *NOSE_BASE, *RIGHT_EYE_CORNERS, *LEFT_EYE_CORNERS]


def crop_to_picture(face: Face, part: Part, size: int, pixel_aspect: float) -> np.ndarray:
    """The affine matrix (2, 3) from the crop's pixels to the picture's.

    The mean face is posed as this one before it is fitted to the points: fitted from the front,
    it would shrink as the head turns.
    """
    rotation, translation = face.pose.rotation, face.pose.translation
    posed = np.vstack([head_model().basis[0].T[RIGID], part.middle]) @ rotation.T + translation
    projected = (posed[:, :2] * translation[2] / posed[:, 2:]).astype(np.float32)
    squared = (face.points[RIGID] * (pixel_aspect, 1)).astype(np.float32)
    fitted = similarity(projected[:-1], squared)
    # The twist about the camera's axis. Unlike the pose's roll, it stays calm in profile.
    twist = math.atan2(rotation[1, 0] - rotation[0, 1], rotation[0, 0] + rotation[1, 1])
    cos, sin = math.cos(twist), math.sin(twist)
    linear = fitted[:, :2] @ [[cos, -sin], [sin, cos]] * part.side / size
    corner = transform(fitted, projected[-1:])[0] - linear @ np.full(2, (size - 1) / 2)
    return np.column_stack([linear, corner]) / [[pixel_aspect], [1]]
