"""The pictures that the tracker takes: OpenCV's arrays, or frames that convert on demand."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import cv2
import numpy as np

from tracker.errors import InputError

Rectangle = tuple[int, int, int, int]
"""Left, top, right and bottom, in whole pixels; right and bottom lie just outside."""

ALPHA_STEP = 8  # pixels between the samples of an array's alpha: no face fits between them


class Chroma(NamedTuple):
    """The colour planes of a 4:2:0 picture, in the form that `as_pixels` gives."""

    u: np.ndarray
    v: np.ndarray
    to_bgr: np.ndarray
    """float32 (3, 4): the affine map from Y, U and V."""


class Picture(ABC):
    """A picture whose brightness is cheap to get, and whose colour may not be."""

    pixel_aspect: float = 1.0
    """A pixel's width over its height."""

    @property
    @abstractmethod
    def pixels(self) -> np.ndarray:
        """What models read: luma, BGR or BGRA, in the form that `as_pixels` gives."""

    @property
    @abstractmethod
    def image(self) -> np.ndarray:
        """The picture as OpenCV's uint8 array, in colour if it has any."""

    @property
    def chroma(self) -> Chroma | None:
        """The colour, if `pixels` is only the luma of a colour picture."""
        return None

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        height, width, _ = self.pixels.shape
        return width, height

    def crop(self, rectangle: Rectangle) -> np.ndarray:
        """Part of `image`, which may cost less than the whole."""
        left, top, right, bottom = rectangle
        return self.image[top:bottom, left:right]


class ArrayPicture(Picture):
    """A picture that is an array already."""

    def __init__(self, image: np.ndarray) -> None:
        image = np.ascontiguousarray(checked_image(image))
        self._image = on_white(image) if _has_transparency(image) else image
        self._pixels = as_pixels(self._image)

    @property
    def pixels(self) -> np.ndarray:
        return self._pixels

    @property
    def image(self) -> np.ndarray:
        return self._image


class Stretched(Picture):
    """`picture`, with pixels that count as `factor` times as wide."""

    def __init__(self, picture: Picture, factor: float) -> None:
        self._picture, self.pixel_aspect = picture, picture.pixel_aspect * factor

    @property
    def pixels(self) -> np.ndarray:
        return self._picture.pixels

    @property
    def chroma(self) -> Chroma | None:
        return self._picture.chroma

    @property
    def image(self) -> np.ndarray:
        return self._picture.image


def as_pixels(array: np.ndarray) -> np.ndarray:
    """A C-contiguous uint8 `array` as a view (height, width, channels).

    It is always read-only, because kernels would be compiled once for each kind of array.
    """
    pixels = array.view() if array.ndim == 3 else array[:, :, None]
    pixels.setflags(write=False)
    return pixels


def as_picture(image: "np.ndarray | Picture") -> Picture:
    return image if isinstance(image, Picture) else ArrayPicture(image)


def as_bgr(image: np.ndarray) -> np.ndarray:
    """A grey, BGR or BGRA array in BGR: the same array, if it is that already."""
    channels = image.shape[2] if image.ndim == 3 else 1
    if channels == 3:
        return image
    if _has_transparency(image):
        return on_white(image)
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR if channels == 1 else cv2.COLOR_BGRA2BGR)


def on_white(bgra: np.ndarray) -> np.ndarray:
    """What shows of a BGRA picture on a white page, in BGR."""
    colour = cv2.cvtColor(bgra, cv2.COLOR_BGRA2BGR)
    alpha = cv2.cvtColor(cv2.extractChannel(bgra, 3), cv2.COLOR_GRAY2BGR)
    return cv2.bitwise_not(cv2.multiply(cv2.bitwise_not(colour), alpha, scale=1 / 255))


def _has_transparency(image: np.ndarray) -> bool:
    """An alpha of zero throughout is unused: cameras and screen grabs leave it so."""
    if image.shape[2:] != (4,):
        return False
    alpha = image[::ALPHA_STEP, ::ALPHA_STEP, 3].copy()
    return bool(alpha.min() < 255 and alpha.max() > 0)


def checked_image(image: object) -> np.ndarray:
    """`image`, if it is a uint8 grey, BGR or BGRA array."""
    if image is None:
        raise InputError("the image is None: the file or camera it came from was not read")
    if not isinstance(image, np.ndarray):
        raise InputError(f"the image must be a NumPy array, not {type(image).__name__}")
    if image.size == 0:
        raise InputError(f"the image is empty: its shape is {image.shape}")
    if image.dtype != np.uint8:
        raise InputError(f"the image must be uint8 (0 to 255), not {image.dtype}")
    if image.ndim != 2 and (image.ndim != 3 or image.shape[2] not in (1, 3, 4)):
        raise InputError(
            f"the image has shape {image.shape}; it must be (height, width) for grey, "
            "or (height, width, 3 or 4) for BGR or BGRA"
        )
    return image
