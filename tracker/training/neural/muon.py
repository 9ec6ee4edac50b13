"""Muon (Jordan et al., 2024) for convolutions: momentum, made orthogonal before each step."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import nn


class ConvolutionMuon(torch.optim.Muon):
    """PyTorch's Muon takes matrices only, so it is given each kernel as a matrix view."""

    def __init__(self, kernels: Iterable[nn.Parameter], lr: float, weight_decay: float) -> None:
        self._pairs = [(kernel, _as_matrix(kernel.data)) for kernel in kernels]
        matrices = [matrix for _, matrix in self._pairs]
        super().__init__(matrices, lr, weight_decay, adjust_lr_fn="match_rms_adamw")

    def step(self, closure: Any = None) -> Any:
        for kernel, matrix in self._pairs:
            assert kernel.grad is not None
            matrix.grad = _as_matrix(kernel.grad.contiguous(memory_format=torch.channels_last))
        return super().step(closure)


def _as_matrix(kernel: torch.Tensor) -> torch.Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)
