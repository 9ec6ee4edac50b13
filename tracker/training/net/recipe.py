"""One pass of training over a net, as its recipe says."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from tracker.training.augmentation.pipeline import Augmentation
from tracker.training.data.views import View
from tracker.training.net.bank import Bank, compiled
from tracker.training.net.loss import loss
from tracker.training.net.network import Voter
from tracker.training.net.validation import validation_error
from tracker.training.neural.loop import Schedule, optimise
from tracker.training.run import Run

AUGMENTATION = Augmentation(light_lips=0.3, dark_skin=0.25, bright_eyes=0.6)


@dataclass(frozen=True)
class Recipe:
    name: str
    steps: int
    pairs: int
    """Scenes in a batch; each gives two crops."""
    legs: int
    """How many times to validate and to save a checkpoint."""
    compiled: bool
    """Whether it runs long enough on a GPU to repay a minute of compiling."""
    freeze_norms: bool = False
    """Whether batch normalisation keeps its statistics, as it must when batches are small."""
    penalty: Callable[[], Tensor | float] = lambda: 0.0
    """What is added to each batch's loss."""


def train_pass(
    voter: Voter,
    optimisers: Sequence[torch.optim.Optimizer],
    bank: Callable[[], Bank],
    validation: View,
    recipe: Recipe,
    run: Run,
) -> None:
    """Train `voter` in place, from the last checkpoint there is."""
    torch.set_float32_matmul_precision("high")
    size = voter.lattice.crop_size
    objective = compiled(loss) if recipe.compiled else loss

    def begin_leg(_: np.random.Generator) -> Callable[[], Tensor]:
        canvases = bank()
        for module in voter.modules():
            if recipe.freeze_norms and isinstance(module, nn.BatchNorm2d):
                module.eval()
        return lambda: (
            objective(voter, canvases.batch(recipe.pairs, size, AUGMENTATION)) + recipe.penalty()
        )

    def validate() -> str:
        return f"validation NME {validation_error(voter, validation):.2f}%"

    schedule = Schedule(recipe.name, recipe.steps, recipe.legs, replayed=True)
    optimise(voter, optimisers, schedule, run, begin_leg=begin_leg, validate=validate)
