"""The losses, and the resumable loop that lowers them."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tracker.landmarks import crop
from tracker.landmarks.lear.lattice import RADII
from tracker.markup import eye_distance
from tracker.training.data.views import MIDDLE, ZOOM, View, in_crop
from tracker.training.net.augment import normalised
from tracker.training.net.bank import DEVICE, Bank, Batch, compiled
from tracker.training.net.draws import grid, sample
from tracker.training.net.network import Voter
from tracker.training.net.replay import repeat
from tracker.training.run import Arrays, Run

# The learning rate changes this many times in a leg.
STAIRS = 15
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
    schedule = [(each, [group["lr"] for group in each.param_groups]) for each in optimisers]
    objective = compiled(loss) if recipe.compiled else loss
    edges = np.linspace(0, recipe.steps, recipe.legs * STAIRS + 1).astype(int)

    def step() -> None:
        batch = bank().batch(recipe.pairs, recipe.size, recipe.lips)
        objective(voter, batch, recipe.lips).backward()
        nn.utils.clip_grad_norm_(voter.parameters(), 2.0)
        for each in optimisers:
            each.step()
        voter.zero_grad()

    def train(leg: int) -> Arrays:
        if leg > 1:
            finish(leg - 1)
        bank()
        name, began = f"{recipe.name} {leg} of {recipe.legs}", time.monotonic()
        torch.manual_seed(int(run.rng(name).integers(2**31)))
        voter.train()
        for module in voter.modules():
            if recipe.lips and isinstance(module, nn.BatchNorm2d):
                module.eval()  # its batches are too small to measure
        for stair in run.progress(range((leg - 1) * STAIRS, leg * STAIRS), name):
            done = (stair + 0.5) / (recipe.legs * STAIRS)
            for each, peaks in schedule:
                for group, peak in zip(each.param_groups, peaks, strict=True):
                    group["lr"] = peak * min(done / 0.04, 1, (1 - done) / 0.8)
            repeat(step, edges[stair + 1] - edges[stair])
        error = validation_error(voter, validation, recipe.size)
        run.say(f"{name}: validation NME {error:.2f}% ({time.monotonic() - began:.0f} s)")
        return _state(voter, optimisers)

    def finish(leg: int) -> None:
        _restore(voter, optimisers, run.step(f"{recipe.name}-{leg}", lambda: train(leg)))

    finish(recipe.legs)
    voter.eval()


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


def _state(voter: Voter, optimisers: Sequence[torch.optim.Optimizer]) -> Arrays:
    tensors = dict(voter.state_dict())
    for number, each in enumerate(optimisers):
        for index, moments in each.state_dict()["state"].items():
            tensors |= {f"{number} {index} {name}": value for name, value in moments.items()}
    return {name: tensor.cpu().contiguous().numpy() for name, tensor in tensors.items()}


def _restore(voter: Voter, optimisers: Sequence[torch.optim.Optimizer], arrays: Arrays) -> None:
    voter.load_state_dict({name: torch.tensor(arrays[name]) for name in voter.state_dict()})
    states: list[dict[int, dict[str, Tensor]]] = [{} for _ in optimisers]
    for key in arrays.keys() - voter.state_dict().keys():
        number, index, name = key.split()
        states[int(number)].setdefault(int(index), {})[name] = torch.tensor(arrays[key])
    for each, state in zip(optimisers, states, strict=True):
        each.load_state_dict({**each.state_dict(), "state": state})
