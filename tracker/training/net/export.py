"""From a trained net to the arrays of a model file."""

from typing import cast

import numpy as np
import torch

from tracker.landmarks.lear import lattice
from tracker.landmarks.lear.learned import tile
from tracker.landmarks.lear.modes import PARTS
from tracker.training.net.network import Descriptors, Voter
from tracker.training.neural.quantisation import quantised

BANDWIDTH = 5.0
# A point is accepted once its votes are rated within this many crop pixels.
ACCEPTED = 2.5
MEMORY, RETRIES = 0.1, 2


@torch.no_grad()
def export(voter: Voter, crops: np.ndarray) -> dict[str, np.ndarray]:
    """The net in 8 bits, with ranges taken from `crops`, and the regressors and SVMs."""
    voter = voter.cpu().eval()
    regressors = voter.regressors().transpose(0, 1).numpy()
    svms, is_face = (
        torch.column_stack([f.weight, f.bias]).numpy() for f in (voter.svms, voter.is_face)
    )
    tiles = np.zeros((len(crops), *lattice.TILED), np.float32)
    for crop, tiled in zip(crops.astype(np.float32), tiles, strict=True):
        tile(crop[0], tiled)
    acceptance = np.exp(-ACCEPTED / lattice.LIKELIHOOD_SCALE)
    net = cast(Descriptors, voter.descriptors).on_tiles()
    return {
        "graph": quantised(net, tiles, "tiles", ["local", "whole"]),
        "weights": regressors[..., :-1].astype(np.float16),
        "biases": regressors[..., -1],
        "svms": svms.reshape(-1, 1 + PARTS, svms.shape[1]),
        "is_face": is_face[0],
        "radii": np.array(lattice.RADII),
        "spacings": np.full(len(lattice.RADII), lattice.CELL),
        "aggregation": np.array([lattice.LIKELIHOOD_SCALE, BANDWIDTH, acceptance, MEMORY, RETRIES]),
    }
