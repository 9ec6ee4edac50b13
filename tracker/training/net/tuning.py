"""Fine-tunes a trained net: on a few faces, or on as many as it first learnt from."""

import numpy as np
import torch
from torch import Tensor

from tracker.markup import POINTS
from tracker.model_file import ModelFile
from tracker.training.data.sources import Sources
from tracker.training.lear.modes import centres_of
from tracker.training.net.export import export
from tracker.training.net.finishing import example_crops, finished
from tracker.training.net.labelling import lean_of
from tracker.training.net.recipe import AUGMENTATION, Recipe, train_pass
from tracker.training.net.rehearsal import drift, rehearsal_bank
from tracker.training.net.restore import restored
from tracker.training.net.training_data import TrainingData
from tracker.training.neural.device import DEVICE
from tracker.training.run import Run

LEAST_STEPS, STEPS_PER_FACE = 400, 0.5
PAIRS = 128 if DEVICE.type == "cuda" else 16
RATE = 4e-5
# With this many faces held out, the shape models and the calibration can be made anew.
ENOUGH_HELD_OUT = 100
REHEARSAL = 3.0


def fine_tune(file: ModelFile, sources: Sources, run: Run) -> ModelFile:
    start, voter = restored(file), restored(file)
    centres = centres_of(file.array("priors", np.float32, None, POINTS, 2))
    data = TrainingData(sources, run, start, centres)
    voter.lean.data = torch.tensor(lean_of(start, data.typical), device=DEVICE)
    optimiser = torch.optim.AdamW(
        voter.parameters(), RATE, (0.9, 0.995), weight_decay=0, fused=True, capturable=True
    )
    faces = len(sources.training) + sum(map(len, sources.unlabelled))
    steps = run.scaled(round(LEAST_STEPS + STEPS_PER_FACE * faces))
    legs = 2 + steps // 2000
    if sources.unlabelled and len(sources.validation) >= ENOUGH_HELD_OUT:
        recipe = Recipe("tuning", steps, PAIRS, legs, compiled=False, freeze_norms=True)
        train_pass(voter, [optimiser], lambda: data.bank, data.validation, recipe, run)
        return finished(voter, data, run)

    others, pairs = rehearsal_bank(data.scenery, run), PAIRS // 2

    def rehearse() -> Tensor:
        batch = others.batch(pairs, voter.lattice.crop_size, AUGMENTATION)
        return REHEARSAL * drift(voter, start, batch)

    recipe = Recipe("tuning", steps, pairs, legs, False, freeze_norms=True, penalty=rehearse)
    train_pass(voter, [optimiser], lambda: data.bank, data.validation, recipe, run)
    torch.manual_seed(run.seed)
    crops = np.concatenate([example_crops(voter, bank) for bank in (data.bank, others)])
    return file.with_arrays(export(voter, crops).arrays)
