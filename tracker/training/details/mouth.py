"""Trains the mouth net."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tracker.details import mouth_layout as layout
from tracker.details.crops import MOUTH_SIZE
from tracker.details.mouth_layout import FIRST_LIP, LIPS
from tracker.errors import InputError
from tracker.landmarks.model import Model
from tracker.model_file import ModelFile
from tracker.training.data.datasets import split_by_photo
from tracker.training.data.fairface import CHUNK
from tracker.training.details.mouth_batches import Batch, Mouths
from tracker.training.details.mouth_calibration import calibrated
from tracker.training.details.mouth_labels import (
    Sources,
    annotated_mouths,
    taught_faces,
    taught_mouths,
)
from tracker.training.details.network import Body, dense, exported, optimisers
from tracker.training.neural.device import DEVICE
from tracker.training.neural.loop import Schedule, optimise
from tracker.training.neural.weights import load_weights, stored_weights
from tracker.training.run import Arrays, Run

STEPS, LEGS = 4000, 4
BATCH = 512 if DEVICE.type == "cuda" else 128
CALIBRATION_FACES = 300
# The blendshapes' weights in the loss. Most are near 0 in most faces, where the loss is slight.
BLENDSHAPE_WEIGHTS = (5.0, 2.5, 10.0, 3.0, 3.0)


class MouthModule(nn.Module):
    """Crops (n, 3, size, size) to the outputs of `mouth_layout`."""

    def __init__(self) -> None:
        super().__init__()
        self.body = Body(MOUTH_SIZE, MOUTH_SIZE, layout.PLANES, depth=2, features=layout.FEATURES)
        self.head = nn.Linear(layout.FEATURES, layout.OUTPUTS)
        # Annotation bias: how MediaPipe's labels differ from people's, and mirrored ones from both.
        self.biases = nn.Parameter(torch.zeros(2, 2 * LIPS))
        self.head.weight.data *= 0.2
        self.head.bias.data[layout.HIDDEN :] = -3

    def forward(self, crops: Tensor) -> Tensor:
        return self.head(self.body(crops))

    def errors(self, outputs: Tensor, batch: Batch) -> Tensor:
        """(n, 20, 2), in the crop's pixels."""
        lips = layout.UNIT * outputs[:, : layout.ERRORS] + batch.styles @ self.biases
        return lips.view(-1, LIPS, 2) - batch.lips


def train_mouth(sources: Sources, models: Sequence[Model], run: Run) -> ModelFile:
    """The first of the landmark `models` places the crops. The calibration serves them all."""
    portraits, model = sources.portraits, models[0]
    chunks = [portraits[first : first + CHUNK] for first in range(0, len(portraits), CHUNK)]
    if len(chunks) < 2:
        raise InputError(f"the mouth net needs over {CHUNK} portraits: the last ones are held out")
    taught = [taught_mouths(files, sources, model, run) for files in chunks]
    splits = split_by_photo(sources.annotated) if sources.annotated else ()
    annotated = [annotated_mouths(samples, model, run) for samples in splits]
    mouths, held_out = Mouths.of(taught[:-1], annotated[:1]), Mouths.of(taught[-1:], annotated[1:])

    weights = _trained_weights(mouths, held_out, run)
    unseen = splits[1] if splits else taught_faces(chunks[-1], sources, run)[0][:CALIBRATION_FACES]
    return calibrated(_shipped_form(weights, mouths, run), unseen, models, run)


def _trained_weights(mouths: Mouths, held_out: Mouths, run: Run) -> Arrays:
    torch.manual_seed(run.seed)
    net = MouthModule().to(DEVICE)
    net.head.bias.data[: layout.ERRORS] = (
        mouths.points[:, FIRST_LIP:].mean(0).flatten() / layout.UNIT
    )
    weights = torch.tensor(BLENDSHAPE_WEIGHTS, device=DEVICE)

    def loss() -> Tensor:
        return _loss(net, mouths.batch(BATCH), weights)

    steps = run.scaled(STEPS)
    schedule = Schedule(f"mouth-{steps}", steps, LEGS, replayed=True)
    optimise(
        net,
        optimisers(net),
        schedule,
        run,
        begin_leg=lambda _: loss,
        validate=lambda: _validation(net, held_out),
    )
    return stored_weights(net)


def _shipped_form(weights: Arrays, mouths: Mouths, run: Run) -> ModelFile:
    """The net in 8 bits, with no calibration yet."""
    torch.manual_seed(run.seed)
    net = MouthModule().eval()
    load_weights(net, ModelFile("mouth", {}, weights))
    arrays = {"graph": exported(net.body, mouths.batch(512).crops.cpu()), "head": dense(net.head)}
    return ModelFile("mouth", {"seed": run.seed, "effort": run.effort}, arrays | dict(weights))


def _loss(net: MouthModule, batch: Batch, weights: Tensor) -> Tensor:
    outputs = net(batch.crops)
    errors, shown = net.errors(outputs, batch), 1 - 0.7 * batch.covered
    distances = _lengths(errors)
    placed = (shown * distances.log1p()).mean() + 0.25 * (shown[:, 13:16] * _gaps(errors)).mean()
    # The likelihood of an exponential distribution, whose best scale is the mean error.
    expected = outputs[:, layout.ERRORS : layout.HIDDEN]
    rated = (distances.detach() * (-expected).exp() + expected).mean()

    hidden = batch.covered.mean(1)
    judged = functional.binary_cross_entropy_with_logits(outputs[:, layout.HIDDEN], hidden)
    # A hidden mouth is taught to read as at rest.
    truth = batch.blendshapes.nan_to_num() * ((0.9 - hidden) / 0.3).clamp(0, 1)[:, None]
    read = functional.binary_cross_entropy_with_logits(
        outputs[:, layout.BLENDSHAPES :], truth, weights * batch.blendshapes.isfinite()
    )
    return placed + 0.2 * rated + 0.3 * judged + read


def _lengths(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(-1) + 1e-3).sqrt()


def _gaps(errors: Tensor) -> Tensor:
    """(n, 3): the error of the way from points 61 to 63 to those that face them."""
    return _lengths(errors[:, 13:16] - errors[:, 17:].flip(1))


@torch.no_grad()
def _validation(net: MouthModule, mouths: Mouths) -> str:
    batch = mouths.clean(torch.arange(len(mouths.points), device=DEVICE))
    outputs = net(batch.crops)
    errors, is_taught = net.errors(outputs, batch), batch.blendshapes[:, 0].isfinite()
    parts = []
    for name, members in (("people's", ~is_taught), ("MediaPipe's", is_taught)):
        if members.any():
            lips, gaps = (part(errors[members]).mean(1).median() for part in (_lengths, _gaps))
            parts.append(f"median error on {name} labels {lips:.3f} px, of the gap {gaps:.3f}")
    found = outputs[is_taught, layout.BLENDSHAPES :].sigmoid()
    pairs = zip(found.T.cpu(), batch.blendshapes[is_taught].T.cpu(), strict=True)
    correlations = " ".join(f"{np.corrcoef(*pair)[0, 1]:.2f}" for pair in pairs)
    return "; ".join([*parts, f"the blendshapes correlate {correlations}"])
