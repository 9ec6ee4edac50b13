"""The little that NumPy and PyTorch do not spell alike: random numbers, ranges and resizing."""

from abc import ABC, abstractmethod
from typing import Any, Self

import cv2
import numpy as np

from tracker.training.data.views import MIDDLE

Array = Any
"""A float32 NumPy array or a tensor. Use only what both have, and the functions of `Backend.xp`."""


class Backend(ABC):
    """Serves one batch of square pictures (n, s, s) that lie about the canvas's middle.

    Random arrays are (n, *shape). Lengths and places are in the canvas's pixels, and a pixel of
    the batch is `pixel` of them wide.
    """

    xp: Any
    """The module `numpy` or `torch`."""

    def __init__(self, batch: Array, pixel: float = 1.0) -> None:
        self.count, self.size, self.pixel = len(batch), batch.shape[-1], pixel

    @abstractmethod
    def for_batch(self, batch: Array) -> Self:
        """The same backend for other pictures."""

    @abstractmethod
    def uniform(self, low: float, high: float, *shape: int) -> Array: ...

    @abstractmethod
    def normal(self, deviation: float, *shape: int) -> Array: ...

    @abstractmethod
    def chance(self, probability: float, *shape: int) -> Array:
        """1 with this probability, or else 0."""

    @abstractmethod
    def arange(self, stop: int) -> Array:
        """As float32."""

    @abstractmethod
    def indices(self, values: Array) -> Array:
        """`values` cut down to integers."""

    @abstractmethod
    def resized(self, pictures: Array, size: int, align_corners: bool) -> Array:
        """Square `pictures` at another size, by bilinear interpolation."""

    def unit(self, vectors: Array) -> Array:
        """`vectors` (..., 2) scaled to length 1."""
        return vectors / self.xp.hypot(vectors[..., :1], vectors[..., 1:]).clip(min=1e-12)

    def direction(self, *shape: int) -> Array:
        """Random unit vectors (n, *shape, 2)."""
        return self.unit(self.normal(1, *shape, 2))

    def field(self, knots: int, size: int) -> Array:
        """Smooth noise (n, size, size)."""
        return self.resized(self.normal(1, knots, knots), size, align_corners=True)

    def to_canvas(self, pixels: Array) -> Array:
        return (pixels - (self.size - 1) / 2) * self.pixel + MIDDLE

    def to_pixels(self, places: Array) -> Array:
        return (places - MIDDLE) / self.pixel + (self.size - 1) / 2

    def middle_mean(self, pictures: Array) -> Array:
        """(n, 1, 1): the mean of the part that is all face."""
        first, last = (round(self.to_pixels(MIDDLE + reach)) for reach in (-20, 22))
        return pictures[:, first:last, first:last].mean((1, 2))[:, None, None]


class NumpyBackend(Backend):
    xp = np

    def __init__(self, batch: Array, rng: np.random.Generator, pixel: float = 1.0) -> None:
        super().__init__(batch, pixel)
        self._rng = rng

    def for_batch(self, batch: Array) -> Self:
        return type(self)(batch, self._rng, self.pixel)

    def uniform(self, low: float, high: float, *shape: int) -> Array:
        return low + (high - low) * self._rng.random((self.count, *shape), np.float32)

    def normal(self, deviation: float, *shape: int) -> Array:
        return deviation * self._rng.standard_normal((self.count, *shape), np.float32)

    def chance(self, probability: float, *shape: int) -> Array:
        return (self.uniform(0, 1, *shape) < probability).astype(np.float32)

    def arange(self, stop: int) -> Array:
        return np.arange(stop, dtype=np.float32)

    def indices(self, values: Array) -> Array:
        return values.astype(int)

    def resized(self, pictures: Array, size: int, align_corners: bool) -> Array:
        if not align_corners:
            return np.stack([cv2.resize(picture, (size, size)) for picture in pictures])
        knots = self.arange(pictures.shape[-1])
        places = np.linspace(0, knots[-1], size, dtype=np.float32)
        weights = (1 - abs(places[:, None] - knots)).clip(min=0)
        return weights @ pictures @ weights.T


def lerp(start: Array, end: Array, share: Array) -> Array:
    return start + share * (end - start)
