"""Model-made labels for faces that have only a box, from a large net that is never shipped.

The teacher is a pretrained DINOv2 with LEAR's regressors on its patch tokens, tuned on the
labelled faces. What it learnt in pretraining carries it to real profiles, hands and shadows.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from tracker.geometry import transform
from tracker.landmarks import crop
from tracker.landmarks.lear.lattice import Lattice
from tracker.markup import MIRROR
from tracker.media.read.photo import read_photo
from tracker.training.data.labels import BoxedFaces
from tracker.training.data.views import View, canvas_placement, cut_canvas, in_crop, view_of
from tracker.training.net.bank import Bank
from tracker.training.net.network import Voter
from tracker.training.net.recipe import Recipe, train_pass
from tracker.training.net.validation import search
from tracker.training.neural.device import DEVICE
from tracker.training.run import Arrays, Run

CELLS, PATCH = 12, 14
SIZE = PATCH * CELLS
WIDTH = 256
STEPS = 2400
# The teacher's least certain faces are left out.
KEPT = 0.93


class _Tokens(nn.Module):
    def __init__(self, pretrained: str) -> None:
        from transformers import Dinov2Model

        super().__init__()
        self.body = Dinov2Model.from_pretrained(pretrained, drop_path_rate=0.1, dtype=torch.float32)
        # Resized once here, and not in every step.
        embeddings = self.body.embeddings
        like = torch.zeros(1, 1 + CELLS**2, self.body.config.hidden_size)
        embeddings.position_embeddings = nn.Parameter(
            embeddings.interpolate_pos_encoding(like, SIZE, SIZE)
        )
        width = self.body.config.hidden_size
        self.neck = nn.Sequential(nn.Linear(width, WIDTH), nn.GELU())

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        tokens = self.neck(self.body(0.7 * crops.expand(-1, 3, -1, -1)).last_hidden_state)
        return tokens[:, 1:].unflatten(1, (CELLS, CELLS)), tokens[:, 0]


def model_labels(
    faces: BoxedFaces, pretrained: str, bank: Bank, validation: View, run: Run
) -> Arrays:
    """Train the teacher; give the `index`, `points` and `visible` of the faces it is sure of."""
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

    images = [read_photo(path) for path, _ in faces]
    seed = in_crop(validation.points).mean(axis=0)
    # Detectors' boxes take in the forehead.
    boxes = [box._replace(top=box.top + 0.2 * (box.bottom - box.top)) for _, box in faces]
    placements = [crop.place_on_box(box, 0.0, 1.0) for box in boxes]
    for _ in run.progress(range(4), "labelling"):
        found = _label(teacher, images, placements, seed)
        placements = [crop.place_on_points(np.ascontiguousarray(f[:, :2]), 1.0) for f in found]
    index = np.sort(np.argsort(found[..., 2].mean(axis=1))[: round(KEPT * len(faces))])
    return {"index": index, "points": found[index, :, :2], "visible": found[index, :, 3]}


def _label(
    teacher: Voter, images: Sequence[np.ndarray], placements: Sequence[np.ndarray], seed: np.ndarray
) -> np.ndarray:
    """(n, 68, 4): `search` in each picture's pixels, averaged with that of the mirror image."""
    pairs = zip(images, placements, strict=True)
    canvases = np.stack([cut_canvas(image, canvas_placement(place)) for image, place in pairs])
    mirror = search(teacher, canvases[:, :, ::-1].copy(), seed)[:, MIRROR]
    mirror[..., 0] = crop.SIZE - 1 - mirror[..., 0]
    found = (search(teacher, canvases, seed) + mirror) / 2
    for face, placement in zip(found, placements, strict=True):
        face[:, :2] = transform(placement, np.ascontiguousarray(face[:, :2]))
    return found


def labelled_views(faces: BoxedFaces, labels: Arrays) -> list[View]:
    rows = zip(labels["index"], labels["points"], labels["visible"], strict=True)
    return [
        view_of(read_photo(faces[index][0]), points, visible) for index, points, visible in rows
    ]
