"""Trains a descriptor net with its regressors, from nothing."""

import torch

from tracker.model_file import ModelFile
from tracker.training.data.sources import Sources
from tracker.training.net.finishing import finished
from tracker.training.net.network import Descriptors, Voter
from tracker.training.net.recipe import Recipe, train_pass
from tracker.training.net.sizes import SIZES
from tracker.training.net.training_data import POSES, TrainingData
from tracker.training.neural.device import DEVICE
from tracker.training.neural.muon import ConvolutionMuon
from tracker.training.run import Run

STEPS = 67000
PAIRS = 512 if DEVICE.type == "cuda" else 16


def train_net(kind: str, sources: Sources, run: Run) -> ModelFile:
    """A model of one of the `SIZES`."""
    size, data = SIZES[kind], TrainingData(sources, run)
    torch.manual_seed(run.seed)
    voter = Voter(Descriptors(size), size.lattice, size.local, size.whole, POSES).to(DEVICE)
    kernels = [p for p in voter.descriptors.parameters() if p.ndim == 4]
    others = [p for p in voter.parameters() if p.ndim < 4]
    optimisers = [
        ConvolutionMuon(kernels, lr=3e-3, weight_decay=0.08),
        torch.optim.AdamW(
            others, lr=2e-3, betas=(0.9, 0.99), weight_decay=0.02, fused=True, capturable=True
        ),
    ]
    recipe = Recipe("net", run.scaled(STEPS), PAIRS, legs=run.scaled(6, 2), compiled=True)
    train_pass(voter, optimisers, lambda: data.bank, data.validation, recipe, run)
    return finished(voter, data, run)
