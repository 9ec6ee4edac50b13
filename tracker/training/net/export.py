"""From a trained net to the arrays of a model file."""

from typing import cast

import numpy as np
import torch

from tracker.landmarks.lear.learned import space_to_depth
from tracker.landmarks.lear.modes import PARTS
from tracker.model_file import ModelFile
from tracker.training.net.network import LIKELIHOOD_SCALE, RADII, Descriptors, Voter
from tracker.training.neural.quantisation import quantised
from tracker.training.neural.streamlining import streamlined
from tracker.training.neural.weights import stored_weights

BANDWIDTH = 5.0
# A point is accepted once its votes are rated within this many crop units.
ACCEPTED = 2.5
MEMORY, RETRIES = 0.1, 2


@torch.no_grad()
def export(voter: Voter, crops: np.ndarray) -> ModelFile:
    """The net in 8 bits, with ranges taken from `crops`, its float weights, regressors and SVMs."""
    voter, lattice = voter.cpu().eval(), voter.lattice
    regressors = voter.regressors().transpose(0, 1).numpy()
    svms, is_face = (
        torch.column_stack([f.weight, f.bias]).numpy() for f in (voter.svms, voter.is_face)
    )
    tiles = np.stack([lattice.empty_tiles()] * len(crops))
    for crop, tiled in zip(crops.astype(np.float32), tiles, strict=True):
        space_to_depth(crop[0], lattice.tile, tiled)
    acceptance = np.exp(-ACCEPTED / LIKELIHOOD_SCALE)
    net = cast(Descriptors, voter.descriptors).on_tiles()
    arrays = {
        "graph": streamlined(quantised(net, tiles, "tiles", ["local", "whole"])),
        "weights": regressors[..., :-1].astype(np.float16),
        "biases": regressors[..., -1],
        "svms": svms.reshape(-1, 1 + PARTS, svms.shape[1]),
        "is_face": is_face[0],
        "radii": np.array(RADII),
        "spacings": np.full(len(RADII), lattice.cell),
        "aggregation": np.array([LIKELIHOOD_SCALE, BANDWIDTH, acceptance, MEMORY, RETRIES]),
    }
    return ModelFile("learned", lattice.settings(), arrays | stored_weights(voter.descriptors))
