"""The body that the nets share, how it is optimised, and how it is shipped."""

import copy
from collections.abc import Callable
from contextlib import nullcontext
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from tracker.details.crops import TILE
from tracker.details.net import FEATURES
from tracker.training.neural.device import mixed_precision
from tracker.training.neural.layers import conv, tiled_stem
from tracker.training.neural.loop import Schedule, optimise
from tracker.training.neural.muon import ConvolutionMuon
from tracker.training.neural.quantisation import quantised
from tracker.training.run import Run


class Body(nn.Module):
    """Crops (n, planes, height, width) to features. `depth` counts the layers of 64 channels."""

    def __init__(
        self, height: int, width: int, planes: int = 1, depth: int = 1, features: int = FEATURES
    ) -> None:
        super().__init__()
        rows, columns = ((side // TILE + 2) // 4 for side in (height, width))
        self.layers = nn.Sequential(
            conv(planes, 32, 2 * TILE, TILE, 0),
            conv(32, 32),
            conv(32, 48, stride=2),
            conv(48, 48),
            conv(48, 64, stride=2),
            *(conv(64, 64) for _ in range(depth - 1)),
            conv(64, features, (rows, columns), pad=0),
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, crops: Tensor) -> Tensor:
        with mixed_precision() if self.training else nullcontext():
            features = self.layers(crops.contiguous(memory_format=torch.channels_last))
        return features.float().flatten(1)


class _ShippedBody(nn.Module):
    """The same from tiles (n, rows, columns, 16 * planes) to features (n, 1, 1, f)."""

    def __init__(self, body: Body) -> None:
        super().__init__()
        self.layers = copy.deepcopy(body.layers).to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
        stem = cast(nn.Sequential, self.layers[0])
        stem[0] = tiled_stem(cast(nn.Conv2d, stem[0]))
        self.eval()

    def forward(self, tiles: Tensor) -> Tensor:
        return self.layers(tiles.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


def exported(body: Body, crops: Tensor) -> np.ndarray:
    """The 8-bit graph, whose activations take their ranges from `crops`."""
    tiles = torch.pixel_unshuffle(crops, TILE).permute(0, 2, 3, 1).contiguous().numpy()
    return quantised(_ShippedBody(body), tiles, "tiles", ["features"], free_axes={0: "sides"})


def dense(layer: nn.Linear) -> np.ndarray:
    """A row for each output: its weights, then its bias."""
    return torch.column_stack([layer.weight, layer.bias]).detach().numpy()


def train(
    net: nn.Module,
    schedule: Schedule,
    run: Run,
    weights: Tensor,
    batch: int,
    *,
    loss: Callable[[Tensor], Tensor],
    validate: Callable[[], str],
) -> None:
    """`loss` is given the numbers of `batch` examples, drawn in proportion to their `weights`."""

    def begin_leg(_: np.random.Generator) -> Callable[[], Tensor]:
        drawn = torch.multinomial(weights, batch * (schedule.steps // schedule.legs + 1), True)
        batches = iter(drawn.split(batch))
        return lambda: loss(next(batches))

    optimise(net, optimisers(net), schedule, run, begin_leg=begin_leg, validate=validate)


def optimisers(net: nn.Module) -> list[torch.optim.Optimizer]:
    kernels = [weight for weight in net.parameters() if weight.ndim == 4]
    others = [weight for weight in net.parameters() if weight.ndim < 4]
    return [
        ConvolutionMuon(kernels, lr=4e-3, weight_decay=0.08),
        torch.optim.AdamW(others, 3e-3, weight_decay=0.02, fused=True, capturable=True),
    ]
