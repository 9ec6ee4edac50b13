"""From a model file back to a net that can be trained."""

from collections.abc import Iterator
from typing import cast

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from tracker.errors import ModelError
from tracker.landmarks.lear.lattice import OUTPUTS, Lattice
from tracker.landmarks.lear.modes import PARTS
from tracker.markup import POINTS
from tracker.model_file import ModelFile
from tracker.training.net.network import CORRECTION_RATE, Descriptors, Voter
from tracker.training.net.sizes import SIZES
from tracker.training.neural.device import DEVICE
from tracker.training.neural.weights import has_weights, load_weights

# The root mean square of a trained kernel, for which the learning rates are chosen.
KERNEL_SCALE = 0.05
# Noise in the weights of visibility moves no point, so they may learn faster.
RATES = (1.0, 1.0, 1.0, 8.0)


@torch.no_grad()
def restored(file: ModelFile) -> Voter:
    """The net of a `learned` model, with its regressors and SVMs."""
    lattice = Lattice.read(file)
    size = next((size for size in SIZES.values() if size.lattice == lattice), None)
    if file.method != "learned" or size is None:
        raise ModelError("only a net of the kind `default` or `large` can be fine-tuned")
    descriptors = Descriptors(size)
    if has_weights(file):
        load_weights(descriptors, file)
    else:
        _recover(descriptors, file)

    svms = file.array("svms", np.float32, None, 1 + PARTS, size.whole + 1)
    voter = Voter(descriptors, lattice, size.local, size.whole, poses=len(svms))
    _set_linear(voter.svms, svms.reshape(-1, size.whole + 1))
    _set_linear(voter.is_face, file.array("is_face", np.float32, size.whole + 1)[None])
    shape = 2 * len(svms), POINTS, OUTPUTS
    weights = file.array("weights", np.float32, *shape, size.local)
    biases = file.array("biases", np.float32, *shape)
    regressors = torch.tensor(np.concatenate([weights, biases[..., None]], -1)).transpose(0, 1)
    voter.rates[:, 0] = torch.tensor(RATES)
    regressors = regressors / voter.rates
    voter.shared.copy_(regressors.mean(1))
    voter.corrections.copy_((regressors - voter.shared[:, None]).flatten(2) / CORRECTION_RATE)
    return voter.to(DEVICE).eval()


def _set_linear(layer: nn.Linear, rows: np.ndarray) -> None:
    layer.weight.copy_(torch.tensor(rows[:, :-1]))
    layer.bias.copy_(torch.tensor(rows[:, -1]))


def _recover(descriptors: Descriptors, file: ModelFile) -> None:
    """Float weights from the 8-bit graph. Little is lost, as nets train with rounded weights."""
    recovered = dict(_convolutions(file))
    for name, convolution in descriptors.named_modules():
        if not isinstance(convolution, nn.Conv2d):
            continue
        block = name.removesuffix(".0")
        if block not in recovered:
            raise ModelError("its net was not made by `lear train`, and cannot be fine-tuned")
        kernel, bias = recovered[block]
        if convolution.in_channels == 1:
            kernel = functional.pixel_shuffle(kernel, convolution.stride[0])
        # The graph has each batch normalisation folded into its convolution.
        norm = cast(nn.BatchNorm2d, descriptors.get_submodule(f"{block}.1"))
        gain = kernel.square().mean((1, 2, 3)).sqrt() / KERNEL_SCALE
        convolution.weight.copy_(kernel / gain[:, None, None, None])
        convolution.weight.data[gain == 0] = KERNEL_SCALE
        norm.weight.copy_(gain * (1 + norm.eps) ** 0.5)
        norm.bias.copy_(bias)


def _convolutions(file: ModelFile) -> Iterator[tuple[str, tuple[Tensor, Tensor]]]:
    """The name of each convolution's block, its kernel and its bias."""
    graph = onnx.load_from_string(file.array("graph", np.uint8, None).tobytes()).graph
    constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    for node in graph.node:
        if node.op_type == "QLinearConv":
            input_scale, _, kernel, scale, *_, bias = (
                torch.tensor(constants[name].astype(np.float32)) for name in node.input[1:]
            )
            name = _block_name(node.name)
            yield name, (kernel * scale[:, None, None, None], bias * scale * input_scale)


def _block_name(node: str) -> str:
    """`/to_12/to_12.3/body/body.0/body.0.0/Conv` is in the block `to_12.3.body.0`."""
    return ".".join(scope.rpartition(".")[2] for scope in node.split("/")[1:-2])
