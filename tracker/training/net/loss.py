"""The loss of the descriptor net with its regressors and SVMs."""

import torch
from torch import Tensor
from torch.nn import functional

from tracker.markup import LOWER_LIP, UPPER_LIP
from tracker.training.data.views import ZOOM
from tracker.training.net.bank import Batch
from tracker.training.net.network import RADII, Voter

# How much an error in the gap between the lips counts, on top of their points' own.
LIP_GAP = 0.35


def loss(voter: Voter, batch: Batch) -> Tensor:
    outputs, margins, face_logits = voter(batch.crops)
    labels = batch.points + batch.is_mirrored[:, None, None] * voter.lean
    truth, log_distance = labels.detach(), outputs[:, :, 2].clamp(-3, 5)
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
    error = (votes * weights[:, :, None]).sum(-1) - labels
    # Two crops of one scene should err alike: what differs between them shows as jitter.
    first, second = (error @ batch.to_canvas / ZOOM).chunk(2)
    jitter = _length(first - second, -1).repeat(2, 1)
    # The logarithm keeps hopeless points from drowning the ones that can be placed exactly.
    placing = 4 * torch.log1p(_length(error, -1) / 2) + 0.5 * torch.log1p(2 * jitter)
    points = (placing + 0.5 * rating + (near * seeing).sum(-1)).mean(1)

    for upper, lower in zip(UPPER_LIP, LOWER_LIP, strict=True):
        gap = _length(error[:, upper] - error[:, lower], -1) * batch.visible[:, upper]
        points = points + LIP_GAP / len(UPPER_LIP) * gap

    # Squared hinges: one SVM for each pose, and for the true pose one for each expression.
    pose = functional.one_hot(batch.modes[:, 0], margins.shape[1])
    hinge = functional.relu(1 - margins[:, :, 0] * (2 * pose - 1)).square().sum(1)
    parts = functional.relu(1 - margins[:, :, 1:] * (2 * batch.modes[:, None, 1:] - 1)).square()
    svms = hinge + (parts.sum(2) * pose).sum(1)
    finding = functional.binary_cross_entropy_with_logits(face_logits, batch.is_face)
    return ((points + 0.04 * svms) * batch.is_face).mean() + 0.5 * finding


def _length(offsets: Tensor, axis: int) -> Tensor:
    return (offsets.square().sum(axis) + 1e-3).sqrt()
