"""Trains `default`: the descriptor net with its regressors, then the shape models on top."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from tracker.landmarks.lear.lattice import Lattice
from tracker.landmarks.lear.learned import LearnedDescriptor
from tracker.model_file import ModelFile
from tracker.training.augmentation.pipeline import Augmentation
from tracker.training.data.datasets import Sample
from tracker.training.data.labels import BoxedFaces
from tracker.training.data.scenery import scenery, split_negatives
from tracker.training.data.views import View, stacked, view_of
from tracker.training.lear.rating import calibrated
from tracker.training.lear.shapes import fit_shapes
from tracker.training.net.bank import Bank
from tracker.training.net.export import export
from tracker.training.net.network import LOCAL, WHOLE, Descriptors, Voter, best_modes
from tracker.training.net.recipe import Recipe, train_pass
from tracker.training.net.training_data import POSES, TrainingData
from tracker.training.net.trimming import trimmed
from tracker.training.net.validation import centre_crops
from tracker.training.neural.device import DEVICE
from tracker.training.neural.muon import ConvolutionMuon
from tracker.training.run import Arrays, Run
from tracker.training.synthetic.variations import with_variations

LATTICE = Lattice()
STEPS = 67000
PAIRS = 512 if DEVICE.type == "cuda" else 16
LIP_STEPS, LIP_PAIRS = 14000, 32


def train_voter(data: TrainingData, run: Run) -> Voter:
    torch.manual_seed(run.seed)
    voter = Voter(Descriptors(LATTICE), LATTICE, LOCAL, WHOLE, POSES).to(DEVICE)
    voter.descriptors.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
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
    gentle = torch.optim.AdamW(
        voter.parameters(), 1e-4, (0.9, 0.995), weight_decay=0, fused=True, capturable=True
    )
    recipe = Recipe(
        "lips",
        run.scaled(LIP_STEPS),
        LIP_PAIRS,
        legs=run.scaled(6),
        compiled=False,
        augmentation=Augmentation(light_lips=0.35),
        lip_gap_weight=0.2,
        freeze_norms=True,
    )
    train_pass(voter, [gentle], lambda: data.bank, data.validation, recipe, run)
    return voter


@torch.no_grad()
def partition(voter: Voter, bank: Bank, run: Run) -> Arrays:
    """Training `shapes` with the `modes` that the SVMs choose for them, and some `crops`."""
    torch.manual_seed(run.seed)
    chosen = bank.draw(min(24000, 4 * len(bank.shapes)), run.rng("partition"))
    size, modes = voter.lattice.crop_size, []
    for part in np.array_split(chosen, len(chosen) // 256 + 1):
        _, margins, _ = voter(centre_crops(bank.canvases(torch.tensor(part, device=DEVICE)), size))
        modes.append(best_modes(margins))
    crops = bank.batch(min(128, len(bank.shapes)), size, Augmentation()).crops
    return {
        "shapes": bank.shapes[chosen].astype(np.float16),
        "modes": torch.cat(modes).cpu().numpy(),
        "crops": crops.cpu().numpy().astype(np.float16),
    }


def train_default(
    training: Sequence[Sample],
    validation: Sequence[Sample],
    run: Run,
    negatives: Sequence[Path] = (),
    unlabelled: BoxedFaces = (),
    pretrained: str = "",
) -> ModelFile:
    """A teacher built on the DINOv2 `pretrained` labels the `unlabelled` faces."""
    to_learn, to_calibrate, _ = split_negatives(negatives)
    held_out = [view_of(face.image(), face.points) for face in validation]
    data = TrainingData(training, stacked(held_out), to_learn, unlabelled, pretrained, run)
    voter = train_voter(data, run)
    chosen = run.step("partition", lambda: partition(voter, data.bank, run))
    shapes = fit_shapes(chosen["shapes"].astype("f4"), chosen["modes"], POSES)
    file = trimmed(export(voter, chosen["crops"]).with_arrays(shapes), training, run)
    empty = scenery(to_calibrate, validation, 8 * len(validation), run.rng("unseen scenery"))
    faces = chain(
        ((f.image(), f.points) for f in 4 * list(validation)), hard_faces(held_out, empty, run)
    )
    return calibrated(file, LearnedDescriptor, faces, empty, run)


def hard_faces(
    views: Sequence[View], empty: np.ndarray, run: Run
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Validation faces as hard as the training ones, so that low confidence is calibrated too."""
    torch.manual_seed(run.seed)
    bank = Bank([(1.0, with_variations(views, empty, run.rng("hard faces"), run))], empty)
    for _ in range(len(views) // 8 + 1):
        pictures, points, _, _, is_face = (x.cpu().numpy() for x in bank.scenes(64, Augmentation()))
        yield from zip(
            (255 * pictures[is_face > 0]).astype(np.uint8), points[is_face > 0], strict=True
        )
