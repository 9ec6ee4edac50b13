"""Trains the expression net."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tracker.details.crops import EYE_ROW, FACE_DROP, FACE_SIZE, HALF_START, HALF_WIDTH
from tracker.details.expression import HIDDEN, INPUTS
from tracker.details.eyes import EyeNet
from tracker.details.net import FEATURES
from tracker.details.shapes import LEARNT
from tracker.model_file import ModelFile
from tracker.training.details import augment
from tracker.training.details.corpus import Example
from tracker.training.details.expression_faces import MOUTH, ZOOM, labelled_faces
from tracker.training.details.network import Body, dense, exported, train
from tracker.training.net.augment import normalised
from tracker.training.net.draws import Draws
from tracker.training.neural.loop import Schedule
from tracker.training.neural.weights import stored_weights
from tracker.training.run import Run

STEPS, BATCH, LEGS = 6000, 80, 5
COVERED = 8


class ExpressionModule(nn.Module):
    """Halves of faces (n, 1, 72, 36), and their points less the mean's, to the shapes' logits."""

    def __init__(self) -> None:
        super().__init__()
        self.body = Body(FACE_SIZE, HALF_WIDTH)
        self.hidden, self.head = nn.Linear(INPUTS, HIDDEN), nn.Linear(HIDDEN, len(LEARNT))
        nn.init.constant_(self.head.bias, -2)

    def forward(self, halves: Tensor, points: Tensor) -> Tensor:
        return self.head(self.hidden(torch.cat([self.body(halves), points.flatten(1)], 1)).relu())


def train_expression(
    examples: Sequence[Example], eyes: EyeNet, textures: Tensor, run: Run
) -> ModelFile:
    torch.manual_seed(run.seed)
    stored = run.step("faces", lambda: labelled_faces(examples, eyes, textures.numpy(), run))
    faces = {name: torch.tensor(array) for name, array in stored.items()}
    mean = faces["points"].mean((0, 1))
    faces["points"] -= mean
    weights, net = faces["weights"] * ~faces["held_out"], ExpressionModule()

    def loss(chosen: Tensor) -> Tensor:
        return _loss(net, *_batch(faces, chosen, textures))

    schedule = Schedule("expression", run.scaled(STEPS), run.scaled(LEGS))
    train(net, schedule, run, weights, BATCH, loss=loss, validate=lambda: _validation(net, faces))
    halves, *_ = _batch(faces, torch.multinomial(weights, 256, True), textures)
    hidden = dense(net.hidden)
    hidden[:, -1] -= hidden[:, FEATURES:-1] @ mean.flatten().numpy()
    arrays = {"graph": exported(net.body, halves), "hidden": hidden, "head": dense(net.head)}
    settings = {"seed": run.seed, "effort": run.effort}
    return ModelFile("expression", settings, arrays | stored_weights(net))


def _batch(faces: dict[str, Tensor], chosen: Tensor, textures: Tensor) -> tuple[Tensor, ...]:
    """Halves, and their points, labels and weights. The first few have something over them."""
    patches, points, labels = (faces[name][chosen] for name in ("patches", "points", "labels"))
    crops, _ = augment.misplaced(patches / 255, points[:, 0], FACE_SIZE, ZOOM, shift=0.7, warp=0.03)
    draws, mouth = Draws(crops[:COVERED]), round(EYE_ROW + FACE_DROP)
    middles = draws.normal(12, 2) + torch.tensor([0, 12])
    cover = augment.ellipses(FACE_SIZE, middles, draws.uniform(9, 26, 2))
    paint = augment.some_textures(textures, COVERED, FACE_SIZE)
    crops[:COVERED] = augment.covered(crops[:COVERED], paint, cover)
    # A hidden mouth is at rest, wherever its points are guessed to be.
    lost = cover[:, mouth - 2 : mouth + 7, 25:47].mean((1, 2)) > 0.8
    labels[:COVERED] *= ~(lost[:, None, None] & torch.tensor(MOUTH))

    halves, points = _halves(augment.filmed(crops, most_blur=1.7)), points.flatten(0, 1)
    # Other landmark models place the points differently, so the pixels must be able to do alone.
    draws = Draws(points)
    noise = draws.normal(1, *points.shape[1:]) * draws.uniform(0.1, 0.7, 1, 1)
    points = points * (1 - draws.chance(0.3, 1, 1) * draws.uniform(0, 1, 1, 1)) + noise
    return halves, points, labels.flatten(0, 1), faces["facing"][chosen].flatten().float() + 0.1


def _halves(crops: Tensor) -> Tensor:
    both = torch.cat([crops, crops.flip(-1)], 1)[..., HALF_START : HALF_START + HALF_WIDTH]
    return both.flatten(0, 1)[:, None]


def _loss(
    net: ExpressionModule, halves: Tensor, points: Tensor, labels: Tensor, weights: Tensor
) -> Tensor:
    logits = net(halves, points)
    return 8 * functional.binary_cross_entropy_with_logits(logits, labels, weights[:, None])


@torch.no_grad()
def _validation(net: ExpressionModule, faces: dict[str, Tensor]) -> str:
    patches, points, labels = (
        faces[name][faces["held_out"]] for name in ("patches", "points", "labels")
    )
    crops, _ = augment.misplaced(patches / 255, points[:, 0], FACE_SIZE, ZOOM, shift=0, warp=0)
    found = net(_halves(normalised(crops)), points.flatten(0, 1)).sigmoid()
    pairs = zip(found.T, labels.flatten(0, 1).T, strict=True)
    correlation = np.mean([np.corrcoef(ours, theirs)[0, 1] for ours, theirs in pairs])
    return f"mean correlation with the labels {correlation:.3f}"
