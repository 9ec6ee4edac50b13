"""Trains the eye net."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracker.details.crops import EYE_SIZE
from tracker.details.eye_layout import (
    CLEAR,
    HIDDEN,
    IRIS,
    LOWER_LID,
    OUTPUTS,
    PLACES,
    SHUT,
    SOCKET,
    UNIT,
    UPPER_LID,
)
from tracker.details.net import FEATURES
from tracker.model_file import ModelFile
from tracker.training.details import augment
from tracker.training.details.corpus import Example
from tracker.training.details.eye_labels import ZOOM, labelled_eyes
from tracker.training.details.network import Body, dense, exported, train
from tracker.training.net.augment import normalised
from tracker.training.net.draws import Draws
from tracker.training.neural.loop import Schedule
from tracker.training.neural.weights import stored_weights
from tracker.training.run import Run

STEPS, BATCH, LEGS = 9000, 192, 6
COVERED = 16
# An iris counts as well placed within this many of the crop's pixels: about 1.6 mm.
TOLERANCE = 1.5


class EyeModule(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body, self.head = Body(EYE_SIZE, EYE_SIZE), nn.Linear(FEATURES, OUTPUTS)

    def forward(self, crops: Tensor) -> Tensor:
        return self.head(self.body(crops))


def train_eyes(examples: Sequence[Example], textures: Tensor, run: Run) -> ModelFile:
    torch.manual_seed(run.seed)
    stored = run.step("eye-patches", lambda: labelled_eyes(examples, run))
    eyes = {name: torch.tensor(array) for name, array in stored.items()}
    weights, net = eyes["weights"] * ~eyes["held_out"], EyeModule()

    def loss(chosen: Tensor) -> Tensor:
        return _loss(net, *_batch(eyes, chosen, textures))

    schedule = Schedule("eyes", run.scaled(STEPS), run.scaled(LEGS))
    train(net, schedule, run, weights, BATCH, loss=loss, validate=lambda: _validation(net, eyes))
    crops, *_ = _batch(eyes, torch.multinomial(weights, 512, True), textures)
    arrays = {"graph": exported(net.body, crops), "head": dense(net.head)} | stored_weights(net)
    return ModelFile("eyes", {"seed": run.seed, "effort": run.effort}, arrays)


def _batch(eyes: dict[str, Tensor], chosen: Tensor, textures: Tensor) -> tuple[Tensor, ...]:
    """Crops, and their places, shutness and hiddenness. The first few have something over them."""
    patches, shut, hidden = (eyes[name][chosen].float() for name in ("patches", "shut", "hidden"))
    crops, places = augment.misplaced(
        patches / 255, eyes["places"][chosen], EYE_SIZE, ZOOM, shift=1.5, warp=0.07
    )
    draws = Draws(crops[:COVERED])
    middles, radii = draws.normal(11, 2), draws.uniform(13, 30, 2)
    cover = augment.ellipses(EYE_SIZE, middles, radii)
    paint = augment.some_textures(textures, COVERED, EYE_SIZE)
    crops[:COVERED] = augment.covered(crops[:COVERED], paint, cover)
    lost = torch.nonzero(cover[:, 16:24, 13:27].mean((1, 2)) > 0.6)[:, 0]
    places[lost], shut[lost], hidden[lost] = torch.nan, torch.nan, 1
    return augment.filmed(crops, most_blur=2.6), places, shut, hidden


def _loss(net: EyeModule, crops: Tensor, places: Tensor, shut: Tensor, hidden: Tensor) -> Tensor:
    outputs = net(crops)
    errors = _places(outputs) - places
    # Gaze and blinks are read from differences, in which the labels' common error cancels.
    offset, gap = (
        errors[:, [IRIS]] - errors[:, [SOCKET]],
        errors[:, LOWER_LID] - errors[:, UPPER_LID],
    )
    clear = errors[:, IRIS].norm(dim=1) < TOLERANCE
    # A hidden eye is taught to read as open, so that a hand does not blink.
    truth = torch.stack([shut.nan_to_num(), hidden, clear.float()], 1)
    judged = functional.binary_cross_entropy_with_logits(
        outputs[:, [SHUT, HIDDEN, CLEAR]], truth, reduction="none"
    )
    placed = _distance(errors) + _distance(errors[:, [IRIS]]) + _distance(offset) + _distance(gap)
    return placed + judged.mean(0) @ torch.tensor([3.0, 1.0, 0.5])


def _places(outputs: Tensor) -> Tensor:
    return outputs[:, : 2 * PLACES].view(-1, PLACES, 2) * UNIT


def _distance(errors: Tensor) -> Tensor:
    return (errors.nan_to_num().square().sum(-1) + 0.02).sqrt().mean()


@torch.no_grad()
def _validation(net: EyeModule, eyes: dict[str, Tensor]) -> str:
    patches, places, shut = (eyes[name][eyes["held_out"]] for name in ("patches", "places", "shut"))
    crops, _ = augment.misplaced(patches / 255, places, EYE_SIZE, ZOOM, shift=0, warp=0)
    outputs = net(normalised(crops))
    errors = (_places(outputs) - places).norm(dim=-1)
    blinks = (outputs[:, SHUT].sigmoid() - shut).abs().nanmean()
    iris, every = errors[:, IRIS].nanmean(), errors.nanmean()
    return f"mean error: iris {iris:.3f} px, all places {every:.3f} px, blink {blinks:.3f}"
