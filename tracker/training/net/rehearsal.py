"""Keeps a net that learns a few faces from forgetting the rest.

Beside each batch it meets made-up faces, and must say of them what it said before.
"""

import cv2
import numpy as np
import torch
from torch import Tensor

from tracker.markup import POINTS
from tracker.model_file import read_model_file, shipped_file
from tracker.training.data.views import CANVAS, View
from tracker.training.net.bank import Bank, Batch
from tracker.training.net.network import RADII, Voter
from tracker.training.run import Run
from tracker.training.synthetic.variations import with_variations


def rehearsal_bank(scenery: np.ndarray, run: Run) -> Bank:
    file = read_model_file(shipped_file("rehearsal.npz"))
    sheet = np.asarray(cv2.imdecode(file.array("jpeg", np.uint8, None), cv2.IMREAD_GRAYSCALE))
    faces = zip(
        sheet.reshape(-1, CANVAS, CANVAS),
        file.array("points", np.float32, None, POINTS, 2),
        strict=True,
    )
    rng = run.rng("rehearsal")
    views = [_in_front_of(rng.choice(scenery), picture, points) for picture, points in faces]
    some = views[: run.scaled(len(views), least=8)]
    return Bank([(1.0, with_variations(some, scenery, rng, run))], scenery)


def _in_front_of(backdrop: np.ndarray, picture: np.ndarray, points: np.ndarray) -> View:
    """An average has no background and little grain, by which a net could tell it from a photo."""
    outline = cv2.convexHull(np.concatenate([points, points - (0, 20)]).astype(np.int32))
    head = cv2.fillConvexPoly(np.zeros(picture.shape, np.float32), outline, 1)
    head = (2 * cv2.blur(head, (13, 13))).clip(max=1)
    grain = backdrop - cv2.blur(backdrop.astype(np.float32), (5, 5))
    mixed = head * picture * (1 + grain / 255) + (1 - head) * backdrop
    return View(mixed.clip(0, 255).astype(np.uint8), points, np.ones(POINTS, np.float32))


def drift(voter: Voter, start: Voter, batch: Batch) -> Tensor:
    """How differently from `start` the net now votes, rates its votes and judges whole faces."""
    was_training, voter.training = voter.training, False  # no noise in the choice of modes
    outputs, margins, face_logits = voter(batch.crops)
    voter.training = was_training
    with torch.no_grad():
        start.eval()
        was, margins_were, logits_were = start(batch.crops)
        weights = start.weights(was, batch.points, RADII[0])
        near = start.window(batch.points, RADII[0]) + 1e-9
        weights = (weights + near / near.sum(-1, keepdim=True)) / 2
    change = outputs - was
    moved = voter.lattice.cell * (change[:, :, :2].square().sum(2) + 1e-4).sqrt()
    rated = change[:, :, 2].abs() + 0.2 * change[:, :, 3].abs()
    points = (weights * (moved + rated)).sum(-1).mean(1) * batch.is_face
    return (
        points.mean()
        + (margins - margins_were).abs().mean()
        + 0.2 * (face_logits - logits_were).abs().mean()
    )
