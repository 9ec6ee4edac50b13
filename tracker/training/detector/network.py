"""The detector's net: a small residual backbone, a feature pyramid, and a head on three levels."""

import copy
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracker.detection.layout import LOGIT, OUTPUTS, TILE
from tracker.training.neural.layers import Residual, conv, tiled_stem

WIDTHS = (32, 64, 64)
# The net reads brightness from -2 to 2.
GAIN, OFFSET = 4 / 255, -2.0


class DetectorNet(nn.Module):
    """Pictures (n, 1, h, w) to each level's outputs (n, 6, h / stride, w / stride)."""

    def __init__(self) -> None:
        super().__init__()
        stem = conv(1, 16, 2 * TILE, TILE, TILE // 2)
        self.down = nn.ModuleList(
            [
                nn.Sequential(stem, conv(16, 32, stride=2), Residual(32)),
                *(nn.Sequential(conv(width, 64, stride=2), Residual(64)) for width in WIDTHS),
            ]
        )
        self.across = nn.ModuleList([conv(64, width, 1, pad=0) for width in WIDTHS])
        self.mix = nn.ModuleList([conv(width, width) for width in WIDTHS])
        self.heads = nn.ModuleList([nn.Conv2d(width, OUTPUTS, 1) for width in WIDTHS])
        for head in self.heads:
            cast(Tensor, head.bias).data[LOGIT] = -5  # nearly every cell is background

    def forward(self, x: Tensor) -> list[Tensor]:
        maps, outputs = [], []
        for stage in self.down:
            maps.append(x := stage(x))
        for level in reversed(range(len(WIDTHS))):
            context = functional.interpolate(self.across[level](x), scale_factor=2.0)
            x = self.mix[level](maps[level] + context)
            outputs.append(self.heads[level](x))
        return outputs[::-1]


class ShippedNet(nn.Module):
    """The same from uint8 tiles (1, h, w, 16) to outputs (1, h, w, 6), counted in `units`."""

    def __init__(self, net: DetectorNet, units: Tensor) -> None:
        super().__init__()
        self.net = copy.deepcopy(net).cpu().to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
        block = cast(nn.Sequential, self.net.get_submodule("down.0.0"))
        block[0] = stem = tiled_stem(cast(nn.Conv2d, block[0]))
        stem.bias = nn.Parameter(OFFSET * stem.weight.data.sum((1, 2, 3)))
        stem.weight.data *= GAIN
        for parameter in self.net.heads.parameters():
            parameter.data /= units.view(-1, *[1] * (parameter.ndim - 1))
        self.eval()

    def forward(self, tiles: Tensor) -> list[Tensor]:
        return [level.permute(0, 2, 3, 1) for level in self.net(tiles.float().permute(0, 3, 1, 2))]
