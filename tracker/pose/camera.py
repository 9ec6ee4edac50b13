"""The pinhole camera that turns pixels into rays."""

import math
from dataclasses import dataclass
from numbers import Real

import cv2
import numpy as np
from numpy.typing import ArrayLike

from tracker.errors import InputError


@dataclass(frozen=True)
class Camera:
    """A calibration (`fx`, `fy`, `cx`, `cy` in pixels), or a horizontal `fov` in degrees.

    What is left out takes OpenFace's defaults for the picture's size. `distortion` holds OpenCV's
    coefficients.
    """

    fx: float | None = None
    fy: float | None = None
    cx: float | None = None
    cy: float | None = None
    fov: float | None = None
    distortion: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        if not all(
            isinstance(v, Real | None) for v in (self.fx, self.fy, self.cx, self.cy, self.fov)
        ):
            raise InputError("fx, fy, cx, cy and fov are each one number, not a matrix or text")
        for name, focal in (("fx", self.fx), ("fy", self.fy)):
            if focal is not None and not 0 < focal < math.inf:
                raise InputError(f"the focal length {name} must be positive, not {focal}")
        for name, centre in (("cx", self.cx), ("cy", self.cy)):
            if centre is not None and not math.isfinite(centre):
                raise InputError(f"the centre {name} must be finite, not {centre}")
        if self.fov is not None and not 0 < self.fov < 180:
            raise InputError(f"the field of view must be between 0 and 180 degrees, not {self.fov}")
        if self.fov is not None and (self.fx or self.fy):
            raise InputError("give a field of view or a focal length, not both")
        if self.distortion is not None:
            coefficients = tuple(np.ravel(self.distortion).tolist())
            if len(coefficients) not in (4, 5, 8, 12, 14) or not np.isfinite(coefficients).all():
                raise InputError("distortion takes OpenCV's 4, 5, 8, 12 or 14 finite coefficients")
            object.__setattr__(self, "distortion", coefficients)

    def intrinsics(
        self, width: int, height: int, pixel_aspect: float = 1.0
    ) -> tuple[float, float, float, float]:
        """fx, fy, cx and cy for a picture whose pixels are `pixel_aspect` times as wide as high."""
        if self.fx:
            focal = self.fx * pixel_aspect
        elif self.fy:
            focal = self.fy
        elif self.fov:
            focal = width * pixel_aspect / 2 / math.tan(math.radians(self.fov) / 2)
        else:
            focal = (500 * width * pixel_aspect / 640 + 500 * height / 480) / 2
        return (
            focal / pixel_aspect,
            float(self.fy or focal),
            width / 2 if self.cx is None else float(self.cx),
            height / 2 if self.cy is None else float(self.cy),
        )

    def matrix(self, width: int, height: int, pixel_aspect: float = 1.0) -> np.ndarray:
        """OpenCV's 3x3 camera matrix."""
        fx, fy, cx, cy = self.intrinsics(width, height, pixel_aspect)
        return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])

    def project(
        self, points: ArrayLike, size: tuple[int, int], pixel_aspect: float = 1.0
    ) -> np.ndarray:
        """Pixels (..., 2) of `points` (..., 3), which are in mm in the camera's axes.

        `size` is the picture's (width, height). A point that is not in front of the lens is NaN.
        """
        try:
            solid = np.asarray(points, float)
        except (TypeError, ValueError):
            raise InputError("the points must be an array of numbers, of shape (..., 3)") from None
        if solid.shape[-1:] != (3,):
            raise InputError(f"the points must have shape (..., 3), not {solid.shape}")
        lens = self.matrix(*checked_size(size), pixel_aspect), np.array(self.distortion or ())
        pixels, in_front = np.full((*solid.shape[:-1], 2), np.nan), solid[..., 2] > 0
        if in_front.any():
            zero = np.zeros(3)
            pixels[in_front] = cv2.projectPoints(solid[in_front], zero, zero, *lens)[0][:, 0]
        return pixels


def checked_size(size: tuple[int, int]) -> tuple[int, int]:
    if np.shape(size) != (2,) or not all(isinstance(v, Real) and 0 < v < math.inf for v in size):
        raise InputError(f"size must be the picture's (width, height), not {size}")
    return size


def checked_camera(camera: object) -> Camera:
    if not isinstance(camera, Camera | None):
        raise InputError(f"camera must be a Camera, not {type(camera).__name__}")
    return camera or Camera()
