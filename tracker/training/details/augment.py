"""Stored patches as cameras and landmark models would deliver them, a batch at a time."""

import functools

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tracker.geometry import inverse, transform
from tracker.landmarks import crop
from tracker.training.net.augment import normalised
from tracker.training.net.draws import Draws, grid

BLURS = 24


def cut_patch(
    pixels: np.ndarray, placement: np.ndarray, size: int, patch: int, zoom: float
) -> np.ndarray:
    """A uint8 patch around the crop of `size` at `placement`, with `zoom` pixels to each of its."""
    grey = np.empty((patch, patch), np.float32)
    crop.cut(pixels, patch_placement(placement, size, patch, zoom), grey)
    return grey.round().astype(np.uint8)


def patch_placement(placement: np.ndarray, size: int, patch: int, zoom: float) -> np.ndarray:
    shift = (size - 1) / 2 - (patch - 1) / 2 / zoom
    to_crop = np.array([[1 / zoom, 0, shift], [0, 1 / zoom, shift], [0, 0, 1]])
    return (placement @ to_crop).astype(np.float32)


def centred(places: np.ndarray, placement: np.ndarray, size: int) -> np.ndarray:
    """A picture's `places` (n, 2), in a crop's pixels from its middle."""
    return transform(inverse(placement), np.array(places, np.float32, order="C")) - (size - 1) / 2


def misplaced(
    patches: Tensor, places: Tensor, size: int, zoom: float, shift: float, warp: float
) -> tuple[Tensor, Tensor]:
    """Crops of the patches, about `shift` pixels and `warp` off, and where `places` lie in them.

    Patches are (n, s, s), or (n, channels, s, s).
    """
    draws, count, side = Draws(patches), len(patches), patches.shape[-1]
    slack = 0.5 + draws.chance(0.4, 1, 1) * draws.uniform(0, 1.3, 1, 1)
    grow, turn = draws.normal(warp, 2).unbind(1)
    similar = torch.stack([grow, turn, -turn, grow], 1).view(-1, 2, 2)
    matrix = torch.eye(2, device=draws.device) + slack * (similar + draws.normal(warp / 2, 2, 2))
    offset = slack * draws.normal(shift, 1, 2)
    pixels = (grid(size, draws.device).view(1, -1, 2) - (size - 1) / 2).expand(count, -1, -1)
    scale = 2 * zoom / (side - 1)
    read = torch.baddbmm(offset * scale, pixels, matrix * scale).view(-1, size, size, 2)
    planes = patches.reshape(count, -1, side, side)
    crops = functional.grid_sample(planes, read, "bilinear", "border", align_corners=True)
    return crops.reshape(*patches.shape[:-2], size, size), (places - offset) @ _inverse(matrix)


def _inverse(matrices: Tensor) -> Tensor:
    """Of (n, 2, 2). `Tensor.inverse` waits for the GPU, which a recorded step cannot do."""
    a, b, c, d = matrices.flatten(1).unbind(1)
    return (torch.stack([d, -b, -c, a], 1) / (a * d - b * c)[:, None]).view(-1, 2, 2)


def filmed(crops: Tensor, most_blur: float) -> Tensor:
    """Crops (n, s, s; 0 to 1) lit anew, blurred as a small face is, noisy, and normalised."""
    draws, size = Draws(crops), crops.shape[-1]
    shading = draws.field(4, size) * draws.uniform(0, 0.4, 1, 1) * draws.chance(0.6, 1, 1)
    gamma, exposure = draws.normal(0.3, 1, 1).exp(), draws.normal(0.2, 1, 1)
    lit = ((crops + 2e-3).log() * gamma + shading + exposure).exp().clamp(max=1)
    lit *= 1 - draws.chance(0.12, 1, 1) * draws.uniform(0.5, 0.88, 1, 1)
    noise = lit.std((1, 2), keepdim=True) * draws.uniform(0, 1, 1, 1) ** 3 * 0.3 + 1e-3
    level = (draws.uniform(0, 1) ** 1.5 * draws.chance(0.4) * (BLURS - 1)).long()
    blur = _blurs(size, most_blur)[level]
    # A small face's noise is enlarged with it.
    noisy = lit + torch.randn_like(lit) * noise * (1 + level[:, None, None] / 8)
    return normalised(blur @ noisy @ blur.mT)


@functools.cache
def _blurs(size: int, most: float) -> Tensor:
    """(BLURS, size, size): Gaussian filters along one axis, from none to `most` pixels."""
    apart = torch.arange(size)[:, None] - torch.arange(size)
    deviations = torch.linspace(0.3, most, BLURS)[:, None, None]
    weights = torch.exp(-((apart / deviations).square() / 2).clamp(max=30))
    return weights / weights.sum(-1, keepdim=True)


def covered(crops: Tensor, textures: Tensor, cover: Tensor) -> Tensor:
    """Crops under `cover` (n, s, s; 0 to 1), painted like skin, like a dark lens, or anyhow."""
    draws = Draws(crops)
    skin = crops.mean((1, 2), keepdim=True)
    tone = torch.where(
        draws.chance(0.7, 1, 1) > 0, skin * draws.uniform(0, 1.5, 1, 1), draws.uniform(0, 1, 1, 1)
    )
    pattern = (textures - textures.mean((1, 2), keepdim=True)) * draws.uniform(0, 2.5, 1, 1)
    return torch.lerp(crops, ((tone + 0.03) * (1 + pattern)).clamp(0, 1), cover)


def ellipses(size: int, middles: Tensor, radii: Tensor) -> Tensor:
    """Covers (n, size, size), for `middles` from the crop's middle and `radii`, both (n, 2)."""
    steps = torch.arange(size) - (size - 1) / 2
    x, y = (((steps - middles[..., None]) / radii[..., None]) ** 2).unbind(1)
    return ((1 - x[:, None] - y[:, :, None]) * 6).clamp(0, 1)


def some_textures(textures: Tensor, count: int, size: int) -> Tensor:
    top, left = torch.randint(textures.shape[-1] - size, (2,)).tolist()
    chosen = torch.randint(len(textures), (count,))
    return textures[chosen, top : top + size, left : left + size] / 255
