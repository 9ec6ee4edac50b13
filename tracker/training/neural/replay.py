"""Repeating a training step, whose many small kernels take longer to launch than to run."""

from collections.abc import Callable

import torch

from tracker.training.neural.device import DEVICE


def repeat(step: Callable[[], None], times: int, replayed: bool) -> None:
    """Run `step` many times; if `replayed` on a GPU, by a recording, which fixes its numbers."""
    if DEVICE.type != "cuda" or not replayed:
        for _ in range(times):
            step()
    elif times:
        step()  # a first run compiles and allocates, which cannot be recorded
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            step()
        for _ in range(times - 1):
            graph.replay()
        torch.cuda.synchronize()
