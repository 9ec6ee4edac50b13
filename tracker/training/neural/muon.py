"""Muon (Jordan et al., 2024) for convolutions: momentum, made orthogonal before each step."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from tracker.training.neural.device import mixed_precision

MOMENTUM = 0.95
# The paper's quintic, which takes every singular value close to 1 in five rounds.
QUINTIC, ROUNDS = (3.4445, -4.775, 2.0315), 5


class ConvolutionMuon(torch.optim.Optimizer):
    """PyTorch's own takes only matrices, and always uses bfloat16, which many CPUs only emulate."""

    def __init__(self, kernels: Iterable[nn.Parameter], lr: float, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for kernel in group["params"]:
                state = self.state[kernel]
                if "momentum" not in state:
                    state["momentum"] = torch.zeros_like(kernel)
                momentum = state["momentum"].lerp_(kernel.grad, 1 - MOMENTUM)
                update = _orthogonalised(kernel.grad.lerp(momentum, MOMENTUM).flatten(1))
                # This scale gives steps as large as AdamW's at the same rate.
                rate = 0.2 * max(update.shape) ** 0.5 * group["lr"]
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.sub_(update.reshape(kernel.shape), alpha=rate)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """By Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    a, b, c = QUINTIC
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    with mixed_precision():
        for _ in range(ROUNDS):
            gram = matrix @ matrix.T
            matrix = torch.addmm(
                matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a
            )
    return matrix
