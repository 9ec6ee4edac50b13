"""Head pose and 3D points from 68 points."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from tracker.errors import InputError
from tracker.face import Pose
from tracker.markup import POINTS
from tracker.pose.camera import Camera, checked_camera, checked_size
from tracker.pose.fitting import fit_head
from tracker.pose.model import head_model


def head_pose(
    points: ArrayLike,
    size: tuple[int, int],
    confidence: ArrayLike | None = None,
    camera: Camera | None = None,
) -> Pose:
    """The pose of anyone's 68 points (iBUG order) in a picture of `size` (width, height).

    `confidence` (68,) weights the points, from 0 to 1.
    """
    shape = np.array(points, np.float32)
    weights = np.ones(POINTS, np.float32) if confidence is None else np.array(confidence, "f4")
    if shape.shape != (POINTS, 2) or not np.isfinite(shape).all():
        raise InputError(f"head pose needs finite points of shape (68, 2), not {shape.shape}")
    if (
        np.linalg.matrix_rank(shape - shape.mean(axis=0), tol=1e-3 * np.ptp(shape, axis=0).max())
        < 2
    ):
        raise InputError("the points lie on one line, which gives no head pose")
    if weights.shape != (POINTS,) or not ((weights >= 0) & (weights <= 1)).all():
        raise InputError("confidence must be 68 values from 0 to 1")
    size, lens = checked_size(size), checked_camera(camera)
    return estimate_head(np.ascontiguousarray(shape), weights, lens, *size, 1.0)[0]


def estimate_head(
    points: np.ndarray,
    confidence: np.ndarray,
    camera: Camera,
    width: int,
    height: int,
    pixel_aspect: float,
) -> tuple[Pose, np.ndarray]:
    """The pose and the 3D points (68, 3), from float32 arrays that need no checking."""
    if camera.distortion:
        matrix = camera.matrix(width, height, pixel_aspect)
        straight = cv2.undistortPoints(
            points[:, None], matrix, np.array(camera.distortion), P=matrix
        )
        points = straight.reshape(POINTS, 2)
    intrinsics = camera.intrinsics(width, height, pixel_aspect)
    fit = fit_head(points, confidence, intrinsics, *head_model())
    return Pose(fit.rotation, fit.translation), fit.points_3d
