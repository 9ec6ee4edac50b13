"""The nets' augmentation, a batch at a time on the training device: warps, then the shared kind."""

import torch
from torch import Tensor

from tracker.landmarks import crop
from tracker.training.augmentation.camera import add_noise
from tracker.training.augmentation.pipeline import Augmentation, augmented
from tracker.training.data.views import CANVAS, MIDDLE, ZOOM
from tracker.training.net.draws import Draws, grid, sample
from tracker.training.net.lips import lighten_lips

NOISE = 0.3


def scenes(
    pictures: Tensor, points: Tensor, visible: Tensor, textures: Tensor, shares: Augmentation
) -> tuple[Tensor, Tensor, Tensor]:
    """Canvases (n, 176, 176; 0 to 1), in random order, reshaped, covered, lit and degraded."""
    pictures, points = _reshape(pictures, points)
    if shares.light_lips:
        pictures = lighten_lips(pictures, points, shares.light_lips)
    pictures, shown = augmented(Draws(pictures), pictures, points, textures, shares)
    return pictures, points, visible * shown


def crops(pictures: Tensor, points: Tensor, visible: Tensor, size: int) -> tuple[Tensor, ...]:
    """Normalised crops (n, 1, size, size) of scenes, placed as carelessly as a tracker might.

    Also gives the points in crop units, their visibility, and the (n, 2, 2) turn and scale that
    takes crop offsets back to the canvas.
    """
    draws = Draws(pictures)
    slack = 0.5 + 0.6 * draws.chance(0.45) + 1.3 * draws.chance(0.14)
    angle = draws.normal(0.14) * slack + draws.normal(0.5) * draws.chance(0.03)
    scale = ZOOM * (draws.normal(0.08) * slack).exp()
    cos, sin = scale * angle.cos(), scale * angle.sin()
    turn = torch.stack([cos, sin, -sin, cos], 1).view(-1, 2, 2)
    middle = MIDDLE + draws.normal(4.5, 1, 2) * slack[:, None, None]
    offsets = (grid(size, draws.device).view(-1, 2) - (size - 1) / 2) * (crop.SIZE / size)
    places = _times(offsets, turn) + middle

    # The picture's edge may cut the face; past it, the edge repeats.
    outward = (
        torch.nn.functional.one_hot(draws.uniform(0, 1.99, 1).long(), 2)
        * draws.normal(1, 1, 1).sign()
    )
    edge = draws.uniform(5, 70, 1, 1) + 1e3 * draws.chance(0.9, 1, 1)
    places = places - outward * (((places - MIDDLE) * outward).sum(-1, keepdim=True) - edge).clamp(
        min=0
    )
    inside = ((points - MIDDLE) * outward).sum(-1) < edge[:, 0]

    seen = sample(add_noise(draws, pictures, NOISE), places.view(-1, size, size, 2))
    in_crop = _times(points - middle, turn.mT) / scale[:, None, None] ** 2 + (crop.SIZE - 1) / 2
    return normalised(seen), in_crop, visible * inside, turn


def normalised(pictures: Tensor) -> Tensor:
    """`crop.normalise` for a batch (n, s, s) from 0 to 1; adds the channel axis."""
    margin = pictures.shape[-1] // 4
    deviation, mean = torch.std_mean(
        pictures[:, margin:-margin, margin:-margin], (1, 2), keepdim=True
    )
    return ((pictures - mean) / (deviation + 1 / 255)).clamp(-crop.CLIP, crop.CLIP)[:, None]


def _times(points: Tensor, matrices: Tensor) -> Tensor:
    """`points @ matrices` at full precision, which matrix units do not give."""
    return points[..., :1] * matrices[:, None, 0] + points[..., 1:] * matrices[:, None, 1]


def _reshape(pictures: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
    """Other proportions and other lenses: a smooth warp."""
    draws = Draws(pictures)
    knots = draws.normal(1.0, 2, 7, 7) * draws.uniform(0, 2, 1, 1, 1)
    ramp = grid(7, draws.device).view(-1, 2) * ((CANVAS - 1) / 6) - MIDDLE
    stretch = _times(ramp, draws.normal(0.03, 2, 2))
    lens = ramp * (ramp * draws.normal(5e-4, 1, 2)).sum(-1, keepdim=True)
    knots = knots + (stretch + lens).mT.view(-1, 2, 7, 7)
    shift = torch.nn.functional.interpolate(knots, CANVAS, mode="bilinear", align_corners=True)
    moved = points
    for _ in range(4):
        moved = points - torch.stack(
            [sample(axis, moved[:, None])[:, 0] for axis in shift.unbind(1)], -1
        )
    return sample(
        pictures, grid(CANVAS, draws.device) + shift.permute(0, 2, 3, 1), "bicubic"
    ).clamp(0, 1), moved
