"""Turns canvases into what cameras deliver, a batch at a time on the training device."""

import math

import torch
from torch import Tensor

from tracker.landmarks import crop
from tracker.training.augmentation.occluders import occlude
from tracker.training.data.views import CANVAS, MIDDLE, ZOOM
from tracker.training.net.draws import Draws, grid, sample
from tracker.training.net.lips import lighten_lips

OCCLUDED = 0.4


def scenes(
    pictures: Tensor, points: Tensor, visible: Tensor, textures: Tensor, lips: bool
) -> tuple[Tensor, Tensor, Tensor]:
    """Canvases (n, 176, 176; 0 to 1), in random order, reshaped, covered, lit and degraded."""
    pictures, points = _reshape(pictures, points)
    pictures = _darken_skin(lighten_lips(pictures, points) if lips else pictures, points)
    some = math.ceil(OCCLUDED * len(pictures))
    covered, shown = occlude(pictures[:some], points[:some], textures[:some])
    pictures = torch.cat([covered, pictures[some:]])
    visible = torch.cat([visible[:some] * shown, visible[some:]])
    return _compress(_blur(_light(pictures))), points, visible


def crops(pictures: Tensor, points: Tensor, visible: Tensor, size: int) -> tuple[Tensor, ...]:
    """Normalised crops (n, 1, size, size) of scenes, placed as carelessly as a tracker might.

    Also gives the points in crop pixels, their visibility, and the (n, 2, 2) turn and scale that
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

    noise = (
        torch.randn_like(pictures)
        * pictures.std((1, 2), keepdim=True)
        * draws.uniform(0, 1, 1, 1) ** 4
        * 0.3
    )
    seen = sample(pictures + noise, places.view(-1, size, size, 2))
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


def _darken_skin(pictures: Tensor, points: Tensor) -> Tensor:
    """Dark skin, or a face against the light: the head darkens, and its highlights less so."""
    draws = Draws(pictures)
    middle = points[:, :27].mean(1)[:, None, None] + draws.normal(4, 1, 1, 2)
    reach = points[:, :17, 0].std(1)[:, None, None] * 1.3 + draws.uniform(5, 25, 1, 1)
    x, y = (grid(CANVAS, draws.device) - middle).unbind(-1)
    head = (6 - 5 * torch.hypot(x / reach, y / 75)).clamp(0, 1) * draws.chance(0.2, 1, 1)
    dark = pictures ** draws.uniform(1, 2.6, 1, 1) * draws.uniform(0.25, 0.9, 1, 1)
    return torch.lerp(pictures, dark, head)


def _light(pictures: Tensor) -> Tensor:
    """Shading, hard shadows, gamma, and exposure from a dark room to a burnt-out face."""
    draws = Draws(pictures)
    shading = (draws.field(4, CANVAS) * draws.uniform(0, 0.7, 1, 1) * draws.chance(0.6, 1, 1)).exp()
    shadow = (draws.field(5, CANVAS) * draws.uniform(2, 15, 1, 1)).clamp(0, 1)
    shadow = 1 - shadow * draws.uniform(0.2, 0.75, 1, 1) * draws.chance(0.15, 1, 1)
    lit = (
        pictures ** draws.normal(0.3, 1, 1).exp() * shading * shadow * draws.normal(0.2, 1, 1).exp()
    ).clamp(0, 1)
    return lit * (1 - draws.chance(0.1, 1, 1) * draws.uniform(0.5, 0.92, 1, 1))


def _blur(pictures: Tensor) -> Tensor:
    """Soft focus or a small face, motion, and sharpening, as one filter."""
    draws = Draws(pictures)
    fy = torch.fft.fftfreq(CANVAS, device=draws.device)[:, None]
    fx = torch.fft.rfftfreq(CANVAS, device=draws.device)
    squared = 2 * math.pi**2 * (fx**2 + fy**2)
    focus = draws.uniform(0, 1, 1, 1) ** 1.5 * 3 * draws.chance(0.35, 1, 1)
    dx, dy = (
        draws.direction(1, 1) * draws.uniform(2, 16, 1, 1, 1) * draws.chance(0.12, 1, 1, 1)
    ).unbind(-1)
    sharpening = 1 + draws.uniform(0, 1.2, 1, 1) * draws.chance(0.4, 1, 1) * (
        1 - torch.exp(-squared)
    )
    response = torch.exp(-squared * focus**2) * torch.sinc(fx * dx + fy * dy) * sharpening
    return torch.fft.irfft2(torch.fft.rfft2(pictures) * response).clamp(0, 1)


def _compress(pictures: Tensor) -> Tensor:
    """Quantise the cosine transform of 8 x 8 blocks, as video codecs do, and round to 8 bits."""
    draws = Draws(pictures)
    k = torch.arange(8.0, device=draws.device)
    cosines = torch.nn.functional.normalize(torch.cos(k[:, None] * (k + 0.5) * math.pi / 8), dim=1)
    blocks = torch.kron(torch.eye(CANVAS // 8, device=draws.device), cosines)
    coarseness = (1 + (k[:, None] + k) / 4).repeat(CANVAS // 8, CANVAS // 8)
    step = coarseness * (
        draws.uniform(0, 0.6, 1, 1) * draws.chance(0.2, 1, 1) * pictures.std((1, 2), keepdim=True)
        + 1e-4
    )
    quantised = (blocks @ pictures @ blocks.T / step).round() * step
    return (blocks.T @ quantised @ blocks * 255).round().clamp(0, 255) / 255
