"""Augmentation's backend for tensors, and the resampling of pictures on their device."""

from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

from tracker.training.augmentation.backend import Backend


class Draws(Backend):
    """It copies nothing from the host, so that a GPU can record a step and replay it."""

    xp = torch

    def __init__(self, batch: Tensor, pixel: float = 1.0) -> None:
        super().__init__(batch, pixel)
        self.device = batch.device

    def for_batch(self, batch: Tensor) -> Self:
        return type(self)(batch, self.pixel)

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return torch.empty(self.count, *shape, device=self.device).uniform_(low, high)

    def normal(self, deviation: float, *shape: int) -> Tensor:
        return torch.empty(self.count, *shape, device=self.device).normal_(0, deviation)

    def chance(self, probability: float, *shape: int) -> Tensor:
        return torch.empty(self.count, *shape, device=self.device).bernoulli_(probability)

    def arange(self, stop: int) -> Tensor:
        return torch.arange(stop, device=self.device, dtype=torch.float32)

    def indices(self, values: Tensor) -> Tensor:
        return values.long()

    def resized(self, pictures: Tensor, size: int, align_corners: bool) -> Tensor:
        return functional.interpolate(
            pictures[:, None], size, mode="bilinear", align_corners=align_corners
        )[:, 0]


def grid(size: int, device: torch.device) -> Tensor:
    """(size, size, 2): each pixel's x and y."""
    steps = torch.arange(size, device=device, dtype=torch.float32)
    return torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)


def sample(pictures: Tensor, places: Tensor, mode: str = "bilinear") -> Tensor:
    """Square pictures (n, s, s) read at places (n, h, w, 2); past the edge, the edge repeats."""
    scaled = places * (2 / (pictures.shape[-1] - 1)) - 1
    return functional.grid_sample(pictures[:, None], scaled, mode, "border", True)[:, 0]
