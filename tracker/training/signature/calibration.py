"""Fits the odds that two signatures are one person's, on faces that the net has not seen.

FairFace has one photo of each person. Their "other photos" are morphs towards different strangers.
"""

import numpy as np
import torch
from torch import Tensor

from tracker.tracking.signature import Signature, SignatureNet, Views, pair_features, stacked
from tracker.training.calibration import fit_calibration
from tracker.training.neural.device import DEVICE
from tracker.training.run import Run
from tracker.training.signature import views
from tracker.training.signature.faces import Faces
from tracker.training.signature.people import as_they_are, morphed

BATCHES, BATCH = 60, 64
# Another view of a person is a morph with up to this share of a stranger,
MAX_SHARES = {Views.APART: 0.45, Views.ONE_TRACK: 0.25}
# and has this chance of the same light, camera and covers.
SAME_SCENE = {Views.APART: 0.0, Views.ONE_TRACK: 0.7}
# The people of one video are more alike than FairFace's, so a stranger is the likest of this many.
STRANGERS = 4


def calibrate(net: SignatureNet, faces: Faces, run: Run) -> np.ndarray:
    """For each of `Views`: the weights of `pair_features`, then the bias."""
    everyone = torch.arange(len(faces.points), device=DEVICE).split(BATCH)
    clean = np.concatenate(
        [_read(net, views.clean(as_they_are(faces, some))).embedding for some in everyone]
    )
    return np.array([_fitted(net, faces, clean, kind, run) for kind in Views])


def _fitted(
    net: SignatureNet, faces: Faces, clean: np.ndarray, kind: Views, run: Run
) -> np.ndarray:
    """On as many pairs of one person as of two, so that it gives a likelihood ratio."""
    rng, count, features = run.rng(f"calibration {kind.name}"), len(clean), []

    def view(chosen: np.ndarray, scene: int) -> Signature:
        torch.manual_seed(rng.integers(2**31))
        shares = MAX_SHARES[kind] * torch.rand(BATCH, device=DEVICE)
        people = morphed(faces, torch.tensor(chosen, device=DEVICE), shares)
        torch.manual_seed(scene)
        return _read(net, views.spoilt(people))

    for _ in run.progress(range(run.scaled(BATCHES, least=2)), "Comparing faces"):
        own = rng.integers(count, size=BATCH)
        others = (own[:, None] + rng.integers(1, count, (BATCH, STRANGERS))) % count
        likest = others[np.arange(BATCH), (clean[others] * clean[own, None]).sum(-1).argmax(1)]
        scene, lot = int(rng.integers(2**31)), rng.random()
        first = view(own, scene)
        again = view(own, scene + (lot >= SAME_SCENE[kind]))
        # Strangers in one scene teach that a cover says nothing about who is behind it.
        stranger = view(likest, scene + (lot >= max(SAME_SCENE[kind], 0.5)))
        features.append([_features(first, again), _features(first, stranger)])
    same, different = np.concatenate(features, axis=1)
    is_same = np.arange(2 * len(same)) < len(same)
    return fit_calibration(np.concatenate([same, different])[:, None], is_same[:, None])[0]


def _read(net: SignatureNet, crops: Tensor) -> Signature:
    return stacked(net.read(crop[None]) for crop in crops.cpu().numpy())


def _features(first: Signature, second: Signature) -> np.ndarray:
    cosines = (first.embedding * second.embedding).sum(1)
    return np.column_stack(pair_features(cosines, first.quality, second.quality))
