"""A net's float weights, kept in its model file so that training can go on from them."""

import numpy as np
import torch
from torch import nn

from tracker.model_file import FLOAT_PREFIX, ModelFile


def stored_weights(net: nn.Module) -> dict[str, np.ndarray]:
    """Kernels take 16 bits; the batch normalisations' variances could overflow them."""
    return {
        FLOAT_PREFIX + name: tensor.cpu()
        .numpy()
        .astype(np.float16 if tensor.ndim > 1 else np.float32)
        for name, tensor in net.state_dict().items()
        if tensor.is_floating_point()
    }


def has_weights(file: ModelFile) -> bool:
    return any(name.startswith(FLOAT_PREFIX) for name in file.arrays)


def load_weights(net: nn.Module, file: ModelFile) -> None:
    for name, tensor in net.state_dict().items():
        if tensor.is_floating_point():
            tensor.copy_(torch.tensor(file.array(FLOAT_PREFIX + name, np.float32, *tensor.shape)))
