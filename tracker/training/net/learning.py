"""The losses of the descriptor net, and its validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tracker.landmarks import crop
from tracker.markup import eye_distance
from tracker.training.data.views import MIDDLE, ZOOM, View, in_crop
from tracker.training.net.augment import normalised
from tracker.training.net.bank import Bank, Batch, compiled
from tracker.training.net.draws import grid, sample
from tracker.training.net.network import RADII, Voter
from tracker.training.neural.device import DEVICE
from tracker.training.neural.loop import Schedule, optimise
from tracker.training.run import Run

GAP_WEIGHT = 0.2


@dataclass(frozen=True)
class Recipe:
    name: str
    steps: int
    pairs: int
    """Scenes in a batch; each gives two crops."""
    size: int
    """The side of the net's input."""
    legs: int
    """How many times to validate and to save a checkpoint."""
    compiled: bool
    """Whether it runs long enough on a GPU to repay a minute of compiling."""
    lips: bool = False
    """Whether this is a gentle pass over a trained net, with light lips and a loss on their gap."""


def loss(voter: Voter, batch: Batch, lips: bool) -> Tensor:
    outputs, margins, face_logits = voter(batch.crops)
    truth, log_distance = batch.points, outputs[:, :, 2].clamp(-3, 5)
    votes = voter.votes(outputs)

    # Each vote near its point is scored by the Laplace likelihood of its own distance rating.
    near = voter.window(truth, RADII[0]) + 0.03 * voter.window(truth, 40) + 1e-9
    near = near / near.sum(-1, keepdim=True)
    miss = _length(votes - truth[..., None], 2)
    rating = (near * (miss * torch.exp(-log_distance) + log_distance)).sum(-1)
    visible = batch.visible[..., None].expand_as(near)
    seeing = functional.binary_cross_entropy_with_logits(
        outputs[:, :, 3], visible, reduction="none"
    )

    # What counts in the end is the aggregate. Its region lies about the net's own first guess:
    # around the truth, the net would learn to lean on the seed, and lag in video.
    first_guess = voter.weights(outputs.detach(), truth + 4 * torch.randn_like(truth), RADII[0])
    seeds = (votes.detach() * first_guess[:, :, None]).sum(-1) + 2 * torch.randn_like(truth)
    weights = voter.weights(outputs, seeds, RADII[-1])
    error = (votes * weights[:, :, None]).sum(-1) - truth
    # Two crops of one scene should err alike: what differs between them shows as jitter.
    first, second = (error @ batch.to_canvas / ZOOM).chunk(2)
    jitter = _length(first - second, -1).repeat(2, 1)
    # The logarithm keeps hopeless points from drowning the ones that can be placed exactly.
    placing = 4 * torch.log1p(_length(error, -1) / 2) + 0.5 * torch.log1p(2 * jitter)
    points = (placing + 0.5 * rating + (near * seeing).sum(-1)).mean(1)

    if lips:  # points 61 to 63 face points 67 to 65
        gaps = _length(error[:, 61:64] - error[:, 65:68].flip(1), -1)
        points = points + GAP_WEIGHT * (gaps * batch.visible[:, 61:64]).mean(1)

    # Squared hinges: one SVM for each pose, and for the true pose one for each expression.
    pose = functional.one_hot(batch.modes[:, 0], margins.shape[1])
    hinge = functional.relu(1 - margins[:, :, 0] * (2 * pose - 1)).square().sum(1)
    parts = functional.relu(1 - margins[:, :, 1:] * (2 * batch.modes[:, None, 1:] - 1)).square()
    svms = hinge + (parts.sum(2) * pose).sum(1)
    finding = functional.binary_cross_entropy_with_logits(face_logits, batch.is_face)
    return ((points + 0.04 * svms) * batch.is_face).mean() + 0.5 * finding


def _length(offsets: Tensor, axis: int) -> Tensor:
    return (offsets.square().sum(axis) + 1e-3).sqrt()


def learn(
    voter: Voter,
    optimisers: Sequence[torch.optim.Optimizer],
    bank: Callable[[], Bank],
    validation: View,
    recipe: Recipe,
    run: Run,
) -> None:
    """Train `voter` in place, from the last checkpoint there is."""
    torch.set_float32_matmul_precision("high")
    objective = compiled(loss) if recipe.compiled else loss

    def begin_leg(_: np.random.Generator) -> Callable[[], Tensor]:
        canvases = bank()
        for module in voter.modules():
            if recipe.lips and isinstance(module, nn.BatchNorm2d):
                module.eval()  # its batches are too small to measure
        return lambda: objective(
            voter, canvases.batch(recipe.pairs, recipe.size, recipe.lips), recipe.lips
        )

    def validate() -> str:
        return f"validation NME {validation_error(voter, validation, recipe.size):.2f}%"

    schedule = Schedule(recipe.name, recipe.steps, recipe.legs, replayed=True)
    optimise(voter, optimisers, schedule, run, begin_leg=begin_leg, validate=validate)


def centre_crops(canvases: np.ndarray | Tensor, size: int) -> Tensor:
    """The normalised crops at the middle of uint8 canvases."""
    places = (grid(size, DEVICE) - (size - 1) / 2) * (ZOOM * crop.SIZE / size) + MIDDLE
    pictures = torch.as_tensor(canvases, device=DEVICE) / 255
    return normalised(sample(pictures, places.expand(len(pictures), -1, -1, -1)))


@torch.no_grad()
def search(voter: Voter, canvases: np.ndarray, seed: np.ndarray, size: int) -> np.ndarray:
    """`Voter.search` at the middle of each canvas, from one seed shape."""
    voter.eval()
    start = torch.tensor(seed, device=DEVICE)
    chunks = np.array_split(canvases, len(canvases) // 256 + 1)
    return np.concatenate(
        [voter.search(centre_crops(c, size), start).cpu().numpy() for c in chunks]
    )


def validation_error(voter: Voter, validation: View, size: int) -> float:
    truth = in_crop(validation.points)
    found = search(voter, validation.picture, truth.mean(axis=0), size)[..., :2]
    return 100 * (np.linalg.norm(found - truth, axis=-1).mean(axis=1) / eye_distance(truth)).mean()
