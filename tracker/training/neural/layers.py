"""The blocks that the nets are built from: dense convolutions, which 8-bit runtimes run fastest."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class _RoundedConvolution(nn.Conv2d):
    """Runs with its weights rounded to the 7 bits that they will have when shipped."""

    def forward(self, x: Tensor) -> Tensor:
        weight = self.weight
        if not torch.onnx.is_in_onnx_export():  # after which the quantiser rounds them
            unit = weight.abs().amax((1, 2, 3), keepdim=True) / 64
            weight = weight + ((weight / unit).round() * unit - weight).detach()
        return self._conv_forward(x, weight, None)


def conv(
    inputs: int, outputs: int, size: int | tuple[int, int] = 3, stride: int = 1, pad: int = 1
) -> nn.Sequential:
    """Convolution, batch normalisation and ReLU."""
    convolution = _RoundedConvolution(inputs, outputs, size, stride, pad, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(conv(width, width), conv(width, width)[:2])

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(x + self.body(x))


def tiled_stem(stem: nn.Conv2d) -> nn.Conv2d:
    """`stem`, of one channel and two strides wide, for an input with a channel per tile pixel."""
    tile = stem.stride[0]
    tiled = nn.Conv2d(tile * tile, stem.out_channels, 2, bias=False)
    tiled.weight.data = functional.pixel_unshuffle(stem.weight.data.contiguous(), tile)
    return tiled
