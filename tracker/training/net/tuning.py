"""Fine-tunes a trained net: on a few faces, or on as many as it first learnt from."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from tracker.landmarks.lear.lattice import OUTPUTS
from tracker.markup import POINTS
from tracker.model_file import ModelFile
from tracker.training.data.sources import ENOUGH_HELD_OUT, Sources
from tracker.training.lear.modes import centres_of
from tracker.training.net.export import export
from tracker.training.net.finishing import example_crops, finished
from tracker.training.net.labelling import lean_of
from tracker.training.net.network import Voter
from tracker.training.net.recipe import AUGMENTATION, Recipe, train_pass
from tracker.training.net.rehearsal import drift, rehearsal_bank
from tracker.training.net.restore import restored
from tracker.training.net.training_data import TrainingData
from tracker.training.neural.device import DEVICE
from tracker.training.run import Run

LEAST_STEPS, STEPS_PER_FACE = 400, 0.5
PAIRS = 128 if DEVICE.type == "cuda" else 16
# Rehearsal holds a net steady, and so it can take larger steps.
RATE, RATE_WITH_REHEARSAL, VISIBILITY_RATE = 4e-5, 1.5e-4, 2.5e-3
# Less of it learns more of the new faces, and forgets more of the rest.
REHEARSAL = 3.5
# Small batches leave noise in the weights. Half of their change has a quarter of its cost.
KEPT_CHANGE = 0.5


def fine_tune(file: ModelFile, sources: Sources, run: Run) -> ModelFile:
    start, voter = restored(file), restored(file)
    centres = centres_of(file.array("priors", np.float32, None, POINTS, 2))
    data = TrainingData(sources, run, start, centres)
    voter.lean.data = torch.tensor(lean_of(start, data.typical), device=DEVICE)
    faces = len(sources.training) + sum(map(len, sources.unlabelled))
    steps = run.scaled(round(LEAST_STEPS + STEPS_PER_FACE * faces))
    recipe = Recipe("tuning", steps, PAIRS, 2 + steps // 2000, compiled=False, freeze_norms=True)

    def train(recipe: Recipe, rate: float) -> None:
        optimiser = torch.optim.AdamW(
            voter.parameters(), rate, (0.9, 0.995), weight_decay=0, fused=True, capturable=True
        )
        train_pass(voter, [optimiser], lambda: data.bank, data.validation, recipe, run)

    if sources.unlabelled and len(sources.validation) >= ENOUGH_HELD_OUT:
        train(recipe, RATE)
        _move_back(voter, start)
        _hold_all_but_visibility(voter)
        train(replace(recipe, name="visibility", steps=steps // 10 + 1, legs=1), VISIBILITY_RATE)
        return finished(voter, data, run)

    others = rehearsal_bank(data.scenery, run)

    def rehearse() -> Tensor:
        batch = others.batch(PAIRS // 2, voter.lattice.crop_size, AUGMENTATION)
        return REHEARSAL * drift(voter, start, batch)

    train(replace(recipe, pairs=PAIRS // 2, penalty=rehearse), RATE_WITH_REHEARSAL)
    # The net says of other faces what it did, so its shape models and calibration still hold.
    torch.manual_seed(run.seed)
    crops = np.concatenate([example_crops(voter, bank) for bank in (data.bank, others)])
    return file.with_arrays(export(voter, crops).arrays)


@torch.no_grad()
def _move_back(voter: Voter, start: Voter) -> None:
    for now, before in zip(voter.parameters(), start.parameters(), strict=True):
        now.lerp_(before, 1 - KEPT_CHANGE)


def _hold_all_but_visibility(voter: Voter) -> None:
    """From here on, training moves no point."""
    voter.requires_grad_(False)
    is_visibility = (torch.arange(OUTPUTS, device=DEVICE) == OUTPUTS - 1)[:, None]
    mask = is_visibility.expand_as(voter.shared[0])
    voter.shared.requires_grad_().register_hook(lambda gradient: gradient * mask)
    voter.corrections.requires_grad_().register_hook(lambda gradient: gradient * mask.flatten())
