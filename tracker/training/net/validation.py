"""Fits on the training device, without the engine: for validation and for labelling."""

import numpy as np
import torch
from torch import Tensor

from tracker.landmarks import crop
from tracker.markup import eye_distance
from tracker.training.data.views import MIDDLE, ZOOM, View, in_crop
from tracker.training.net.augment import normalised
from tracker.training.net.draws import grid, sample
from tracker.training.net.network import Voter
from tracker.training.neural.device import DEVICE

# On a CPU, small batches stay in its cache.
BATCH = 256 if DEVICE.type == "cuda" else 16


def centre_crops(canvases: np.ndarray | Tensor, size: int, zoom: float = 1.0) -> Tensor:
    """The normalised crops at the middle of uint8 canvases."""
    places = (grid(size, DEVICE) - (size - 1) / 2) * (ZOOM / zoom * crop.SIZE / size) + MIDDLE
    pictures = torch.as_tensor(canvases, device=DEVICE) / 255
    return normalised(sample(pictures, places.expand(len(pictures), -1, -1, -1)))


@torch.no_grad()
def search(voter: Voter, canvases: np.ndarray, seed: np.ndarray, zoom: float = 1.0) -> np.ndarray:
    """`Voter.search` at the middle of each canvas, from one seed shape."""
    voter.eval()
    start, size = torch.tensor(seed, device=DEVICE), voter.lattice.crop_size
    chunks = np.array_split(canvases, len(canvases) // BATCH + 1)
    found = torch.cat([voter.search(centre_crops(c, size, zoom), start) for c in chunks])
    middle = (crop.SIZE - 1) / 2
    found[..., :2] = (found[..., :2] - middle) / zoom + middle
    return found.cpu().numpy()


def validation_error(voter: Voter, validation: View) -> float:
    truth = in_crop(validation.points)
    found = search(voter, validation.picture, truth.mean(axis=0))[..., :2]
    return 100 * (np.linalg.norm(found - truth, axis=-1).mean(axis=1) / eye_distance(truth)).mean()
