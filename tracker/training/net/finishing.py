"""From a trained net to a whole model: its shape models, and its calibration."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import torch

from tracker.landmarks.lear.learned import LearnedDescriptor
from tracker.model_file import ModelFile
from tracker.training.data.scenery import scenery, split_negatives
from tracker.training.data.views import View
from tracker.training.lear.rating import calibrated
from tracker.training.lear.shapes import fit_shapes
from tracker.training.net.bank import Bank
from tracker.training.net.export import export
from tracker.training.net.network import Voter, best_modes
from tracker.training.net.recipe import AUGMENTATION
from tracker.training.net.training_data import POSES, TrainingData
from tracker.training.net.validation import BATCH, centre_crops
from tracker.training.neural.device import DEVICE
from tracker.training.run import Arrays, Run
from tracker.training.synthetic.variations import with_variations


def finished(voter: Voter, data: TrainingData, run: Run) -> ModelFile:
    chosen = run.step("partition", lambda: _partition(voter, data.bank, run))
    shapes = fit_shapes(chosen["shapes"].astype("f4"), chosen["modes"], POSES)
    file = export(voter, chosen["crops"]).with_arrays(shapes)
    held_out, negatives = data.sources.validation, split_negatives(data.sources.negatives)[1]
    empty = scenery(negatives, held_out, 8 * len(held_out), run.rng("unseen scenery"))
    views = [View(*face) for face in zip(*data.validation, strict=True)]
    faces = chain(
        ((face.image(), face.points) for face in 4 * list(held_out)), _hard_faces(views, empty, run)
    )
    return calibrated(file, LearnedDescriptor, faces, empty, run)


def example_crops(voter: Voter, bank: Bank) -> np.ndarray:
    """Crops from which the 8-bit net takes its ranges."""
    batch = bank.batch(min(128, len(bank.shapes)), voter.lattice.crop_size, AUGMENTATION)
    return batch.crops.cpu().numpy().astype(np.float16)


@torch.no_grad()
def _partition(voter: Voter, bank: Bank, run: Run) -> Arrays:
    """Training `shapes` with the `modes` that the SVMs choose for them, and some `crops`."""
    torch.manual_seed(run.seed)
    chosen = bank.draw(min(24000, 4 * len(bank.shapes)), run.rng("partition"))
    size, modes = voter.lattice.crop_size, []
    for part in np.array_split(chosen, len(chosen) // BATCH + 1):
        _, margins, _ = voter(centre_crops(bank.canvases(torch.tensor(part, device=DEVICE)), size))
        modes.append(best_modes(margins))
    return {
        "shapes": bank.shapes[chosen].astype(np.float16),
        "modes": torch.cat(modes).cpu().numpy(),
        "crops": example_crops(voter, bank),
    }


def _hard_faces(
    views: Sequence[View], empty: np.ndarray, run: Run
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Validation faces as hard as the training ones, so that low confidence is calibrated too."""
    torch.manual_seed(run.seed)
    bank = Bank([(1.0, with_variations(views, empty, run.rng("hard faces"), run))], empty)
    for _ in range(len(views) // 4 + 1):
        pictures, points, _, _, is_face, is_mirrored = (
            x.cpu().numpy() for x in bank.scenes(64, AUGMENTATION)
        )
        # The labels of a mirror image lean the wrong way.
        kept = is_face > is_mirrored
        yield from zip((255 * pictures[kept]).astype(np.uint8), points[kept], strict=True)
