"""A large net that labels faces for a new model, and is never shipped.

It is a pretrained DINOv2 with LEAR's regressors on its patch tokens, tuned on the labelled faces.
What it learnt in pretraining carries it to real profiles, hands and shadows.
"""

from dataclasses import replace

import torch
from torch import Tensor, nn

from tracker.landmarks.lear.lattice import Lattice
from tracker.training.data.views import View
from tracker.training.net.bank import Bank
from tracker.training.net.dino import CELLS, PATCH, SIZE, load_dino
from tracker.training.net.network import Voter
from tracker.training.net.recipe import Recipe, train_pass
from tracker.training.neural.device import DEVICE
from tracker.training.run import Run

WIDTH = 256
STEPS = 2400


class _Tokens(nn.Module):
    def __init__(self, pretrained: str) -> None:
        super().__init__()
        self.body = load_dino(pretrained)
        self.neck = nn.Sequential(nn.Linear(self.body.config.hidden_size, WIDTH), nn.GELU())

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        tokens = self.neck(self.body(0.7 * crops.expand(-1, 3, -1, -1)).last_hidden_state)
        return tokens[:, 1:].unflatten(1, (CELLS, CELLS)), tokens[:, 0]


def train_teacher(pretrained: str, bank: Bank, validation: View, run: Run) -> Voter:
    torch.manual_seed(run.seed)
    tokens = _Tokens(pretrained)
    teacher = Voter(tokens, Lattice(SIZE, CELLS, PATCH), WIDTH, WIDTH, poses=1).to(DEVICE)
    fresh = [p for name, p in teacher.named_parameters() if ".body." not in name]
    groups = [{"params": list(tokens.body.parameters()), "lr": 1e-4}, {"params": fresh, "lr": 2e-3}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True, capturable=True)
    pairs = 96 if DEVICE.type == "cuda" else 4
    recipe = Recipe("teacher", run.scaled(STEPS), pairs, legs=1, compiled=False)
    train_pass(
        teacher, [optimiser], lambda: bank, validation, recipe, replace(run, checkpoints=None)
    )
    return teacher
