"""The training loop: a schedule of learning rates, in legs that each end with a checkpoint."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from tracker.training.neural.replay import repeat
from tracker.training.run import Arrays, Run

# The learning rate changes this many times in a leg.
STAIRS = 15


@dataclass(frozen=True)
class Schedule:
    name: str
    steps: int
    legs: int
    """How many times to validate and to save a checkpoint."""
    replayed: bool = False
    """Whether a GPU may record a step and replay it: the loss must then draw its batch there."""


def optimise(
    net: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
    schedule: Schedule,
    run: Run,
    *,
    begin_leg: Callable[[np.random.Generator], Callable[[], Tensor]],
    validate: Callable[[], str],
) -> None:
    """Train `net` in place, from the last checkpoint there is.

    `begin_leg` gives a function that returns the next batch's loss. `validate` gives a few words.
    """
    peaks = [[group["lr"] for group in each.param_groups] for each in optimisers]
    stairs = schedule.legs * STAIRS
    edges = np.linspace(0, schedule.steps, stairs + 1).astype(int)

    def train(leg: int) -> Arrays:
        if leg > 1:
            finish(leg - 1)
        name = f"{schedule.name} {leg} of {schedule.legs}"
        rng = run.rng(name)
        seed = int(rng.integers(2**31))
        net.train()
        next_loss, began = begin_leg(rng), time.monotonic()
        torch.manual_seed(seed)

        def step() -> None:
            next_loss().backward()
            nn.utils.clip_grad_norm_(net.parameters(), 2.0)
            for each in optimisers:
                each.step()
            net.zero_grad()

        for stair in run.progress(range((leg - 1) * STAIRS, leg * STAIRS), name):
            done = (stair + 0.5) / stairs
            for each, rates in zip(optimisers, peaks, strict=True):
                for group, peak in zip(each.param_groups, rates, strict=True):
                    group["lr"] = peak * min(done / 0.04, 1, (1 - done) / 0.8)
            repeat(step, edges[stair + 1] - edges[stair], schedule.replayed)
        net.eval()
        run.say(f"{name}: {validate()} ({time.monotonic() - began:.0f} s)")
        return _state(net, optimisers)

    def finish(leg: int) -> None:
        _restore(net, optimisers, run.step(f"{schedule.name}-{leg}", lambda: train(leg)))

    finish(schedule.legs)
    net.eval()


def _state(net: nn.Module, optimisers: Sequence[torch.optim.Optimizer]) -> Arrays:
    tensors = dict(net.state_dict())
    for number, each in enumerate(optimisers):
        for index, moments in each.state_dict()["state"].items():
            tensors |= {f"{number} {index} {name}": value for name, value in moments.items()}
    return {name: tensor.cpu().contiguous().numpy() for name, tensor in tensors.items()}


def _restore(net: nn.Module, optimisers: Sequence[torch.optim.Optimizer], arrays: Arrays) -> None:
    net.load_state_dict({name: torch.tensor(arrays[name]) for name in net.state_dict()})
    states: list[dict[int, dict[str, Tensor]]] = [{} for _ in optimisers]
    for key in arrays.keys() - net.state_dict().keys():
        number, index, name = key.split()
        states[int(number)].setdefault(int(index), {})[name] = torch.tensor(arrays[key])
    for each, state in zip(optimisers, states, strict=True):
        each.load_state_dict({**each.state_dict(), "state": state})
