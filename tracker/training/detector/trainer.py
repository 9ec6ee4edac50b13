"""Trains the face detector, and packs it as a model file."""

from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from tracker.detection.layout import STRIDES
from tracker.detection.network import NetFinder
from tracker.detection.pyramid import tiled
from tracker.landmarks.model import Model
from tracker.media.read.photo import read_photo
from tracker.model_file import ModelFile, read_model_file
from tracker.training.data.boxes import BoxedPhoto, split_photos
from tracker.training.data.scenery import split_negatives
from tracker.training.detector.alignment import Photo, aligned
from tracker.training.detector.loss import detection_loss
from tracker.training.detector.network import DetectorNet, ShippedNet
from tracker.training.detector.scenes import Scenes
from tracker.training.neural.device import DEVICE
from tracker.training.neural.loop import Schedule, optimise
from tracker.training.neural.muon import ConvolutionMuon
from tracker.training.neural.quantisation import quantised
from tracker.training.neural.streamlining import streamlined
from tracker.training.neural.weights import load_weights, stored_weights
from tracker.training.run import Run

STEPS, BATCH, LEGS = 72000, 24, 16
# A trained net goes on at this share of the learning rate.
RESTART = 0.4
# A head's six outputs share one 8-bit range, so those that vary little are counted in finer units.
UNITS = (1.0, 0.5, 0.5, 0.3, 0.2, 0.2)


def train_detector(
    sets: Sequence[Sequence[BoxedPhoto]],
    negatives: Sequence[Path],
    aligner: Model,
    run: Run,
    start: Path | None = None,
) -> ModelFile:
    """`aligner` moves the boxes to its own crops. Training goes on from `start`, if given."""
    torch.manual_seed(run.seed)
    net = DetectorNet()
    finder = NetFinder(start) if start else None
    if start:
        load_weights(net, read_model_file(start, whole=True))
    net.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    splits = [split_photos(photos) for photos in sets]
    empty = [
        cv2.cvtColor(read_photo(picture), cv2.COLOR_BGR2GRAY)
        for picture in split_negatives(negatives)[0]
    ]
    scenes = Scenes([aligned(train or held, aligner, run) for train, held in splits], empty)
    if finder:
        scenes.dwell_on_mistakes(finder, run)
    unseen = Scenes([aligned(held or train, aligner, run) for train, held in splits])

    def draw(source: Scenes, count: int, rng: np.random.Generator) -> list[Photo]:
        return [source.draw(rng) for _ in range(count)]

    def begin_leg(rng: np.random.Generator) -> Callable[[], Tensor]:
        return lambda: detection_loss(net, draw(scenes, BATCH, rng))

    @torch.no_grad()
    def validate() -> str:
        torch.manual_seed(run.seed)
        rng, batches = run.rng("validation"), run.scaled(80)
        losses = [detection_loss(net, draw(unseen, BATCH, rng)).item() for _ in range(batches)]
        return f"validation loss {np.mean(losses):.3f}"

    schedule = Schedule("detector", run.scaled(STEPS), run.scaled(LEGS))
    optimise(
        net,
        _optimisers(net, RESTART if start else 1),
        schedule,
        run,
        begin_leg=begin_leg,
        validate=validate,
    )
    examples = draw(scenes, run.scaled(256, least=8), run.rng("ranges"))
    arrays = _exported(net, examples) | stored_weights(net)
    return ModelFile("detector", {"seed": run.seed, "effort": run.effort}, arrays)


def _optimisers(net: DetectorNet, rate: float) -> list[torch.optim.Optimizer]:
    named = dict(net.named_parameters())
    kernels = [name for name, weight in named.items() if weight.ndim == 4 and "heads" not in name]
    others = [weight for name, weight in named.items() if name not in kernels]
    return [
        ConvolutionMuon([named[name] for name in kernels], lr=3e-3 * rate, weight_decay=0.08),
        torch.optim.AdamW(others, 2e-3 * rate, weight_decay=0.02, fused=True),
    ]


@torch.no_grad()
def _exported(net: DetectorNet, examples: Sequence[Photo]) -> dict[str, np.ndarray]:
    graph = quantised(
        ShippedNet(net, torch.tensor(UNITS)),
        np.stack([tiled(scene.grey) for scene in examples]),
        "tiles",
        [f"stride_{stride}" for stride in STRIDES],
        free_axes={1: "rows", 2: "columns"},
    )
    return {"graph": streamlined(graph), "units": np.array(UNITS, np.float32)}
