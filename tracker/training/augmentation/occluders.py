"""Hands, masks, sunglasses and other things in front of a face. Each is a few capsules."""

import torch
from torch import Tensor
from torch.nn import functional

from tracker.training.data.views import CANVAS, MIDDLE
from tracker.training.net.draws import Draws, grid

CAPSULES = 5


def occlude(pictures: Tensor, points: Tensor, textures: Tensor) -> tuple[Tensor, Tensor]:
    """Pictures (n, 176, 176) with an occluder each, and which points (n, 68) still show."""
    draws = Draws(pictures)
    kinds = (_thing, _thing, _thing, _hand, _hand, _bars, _mask, _sunglasses)
    made = {kind: kind(points, draws) for kind in dict.fromkeys(kinds)}
    lot = draws.uniform(0, len(kinds)).long().clamp(max=len(kinds) - 1)
    capsules = torch.stack([made[kind] for kind in kinds], 1)[
        torch.arange(len(lot), device=lot.device), lot
    ]
    hand, glasses = ((lot == 3) | (lot == 4))[:, None, None], (lot == 7)[:, None, None]
    square = draws.chance(0.5, 1, 1) * (lot < 3)[:, None, None]

    places = (grid(CANVAS // 2, pictures.device) * 2 + 0.5).view(1, -1, 2)
    coarse = _depth(capsules, square, places).view(-1, 1, CANVAS // 2, CANVAS // 2)
    depth = functional.interpolate(coarse, CANVAS, mode="bilinear")[:, 0]
    depth = (
        depth
        + draws.field(14, CANVAS) * draws.uniform(0, 2.5, 1, 1) * draws.chance(0.5, 1, 1) * ~glasses
    )

    pattern = textures - textures.mean((1, 2), keepdim=True)
    pattern = pattern * draws.uniform(0, 1.3, 1, 1) * draws.chance(0.8, 1, 1)
    grain = torch.randn_like(pattern) * draws.uniform(0, 0.3, 1, 1) * draws.chance(0.1, 1, 1)
    skin = pictures[:, 70:110, 65:110].mean((1, 2), keepdim=True) * draws.uniform(0.8, 1.25, 1, 1)
    rounded = 1 - draws.uniform(0.1, 0.6, 1, 1) * torch.exp(-depth.clamp(min=0) / 2.5)
    paint = draws.uniform(0, 1, 1, 1) + pattern + grain
    paint = torch.where(hand, skin * rounded + 0.15 * pattern, paint)
    paint = torch.where(glasses, draws.uniform(0, 0.2, 1, 1) + 0.4 * pattern, paint)
    cover = (depth / draws.uniform(0.7, 2.5, 1, 1) + 0.5).clamp(0, 1)
    cover = torch.where(glasses, cover * draws.uniform(0.75, 1.2, 1, 1).clamp(max=1), cover)
    at = points.round().long().clamp(0, CANVAS - 1)
    shown = cover.flatten(1).gather(1, at[..., 1] * CANVAS + at[..., 0]) < 0.5
    return torch.lerp(pictures, paint.clamp(0, 1), cover), shown


def _depth(capsules: Tensor, square: Tensor, places: Tensor) -> Tensor:
    """How far inside the capsules (n, k, 5: both ends, radius) each place lies."""
    ax, ay, bx, by, radius = capsules[..., None].unbind(2)
    length = torch.hypot(bx - ax, by - ay) + 1e-3
    x, y = places[:, None, :, 0] - (ax + bx) / 2, places[:, None, :, 1] - (ay + by) / 2
    cos, sin = (bx - ax + 1e-3) / length, (by - ay) / length
    along, across = ((x * cos + y * sin).abs() - length / 2).clamp(min=0), (y * cos - x * sin).abs()
    distance = torch.where(square > 0, torch.maximum(along, across), torch.hypot(along, across))
    return (radius - distance).amax(1)


def _capsules(starts: Tensor, ends: Tensor, radii: Tensor) -> Tensor:
    """Up to five capsules, the last one repeated to fill."""
    capsules = torch.cat([starts, ends, radii[..., None]], -1)
    return torch.cat([capsules, capsules[:, -1:].expand(-1, CAPSULES - capsules.shape[1], -1)], 1)


def _thing(points: Tensor, draws: Draws) -> Tensor:
    starts = MIDDLE + draws.uniform(-55, 55, 1, 2) + draws.normal(8, 2, 2)
    reach = draws.direction(2) * draws.uniform(0, 45, 2, 1)
    radii = draws.uniform(7, 30, 2) * torch.cat(
        [starts.new_ones(draws.count, 1), draws.chance(0.4, 1)], 1
    )
    return _capsules(starts, starts + reach, radii - 3 * (radii == 0))


def _hand(points: Tensor, draws: Draws) -> Tensor:
    tips = MIDDLE + draws.uniform(-42, 42, 1, 2)
    back = functional.normalize(draws.direction(1) + (tips - MIDDLE) / 50, dim=-1)
    across = torch.stack([-back[..., 1], back[..., 0]], -1)
    fingers = torch.linspace(-1.5, 1.5, 4, device=draws.device)[:, None]
    width, knuckles = draws.uniform(5, 7, 1, 1), tips + back * draws.uniform(25, 50, 1, 1)
    roots = knuckles + across * fingers * width * 1.8
    ends = (
        tips
        + across * fingers * width * draws.uniform(1.8, 3.5, 1, 1)
        + back * draws.normal(7, 4, 1)
    )
    starts, ends = (
        torch.cat([roots, knuckles + 18 * back], 1),
        torch.cat([ends, knuckles + 120 * back], 1),
    )
    return _capsules(starts, ends, torch.cat([width[:, 0].expand(-1, 4), 4 * width[:, 0]], 1))


def _bars(points: Tensor, draws: Draws) -> Tensor:
    """Strands of hair, a microphone, a railing."""
    middles = (
        MIDDLE + draws.uniform(-40, 40, 1, 2) + draws.normal(14, 3, 2) * draws.chance(0.6, 1, 1)
    )
    reach = (draws.direction(1) + draws.normal(0.15, 3, 2)) * draws.uniform(25, 110, 1, 1)
    return _capsules(
        middles - reach, middles + reach, draws.uniform(1, 3.2, 1).square().expand(-1, 3)
    )


def _mask(points: Tensor, draws: Draws) -> Tensor:
    """Bands from the nose and the chin to each cheek, and one down the middle."""
    nose = torch.lerp(points[:, 30], points[:, 51], draws.uniform(0, 1, 1))
    mouth = points[:, 48:].mean(1)
    chin = torch.lerp(points[:, 8], mouth, 0.35)
    right, left = (torch.lerp(points[:, cheek], mouth, 0.3) for cheek in (3, 13))
    starts, ends = (
        torch.stack([nose, nose, chin, chin, nose], 1),
        torch.stack([right, left, right, left, chin], 1),
    )
    return _capsules(starts, ends, draws.uniform(15, 19, 1).expand(-1, CAPSULES))


def _sunglasses(points: Tensor, draws: Draws) -> Tensor:
    """Two lenses, the bridge and the arms."""
    starts = torch.stack([points[:, i] for i in (36, 42, 39, 36, 45)], 1)
    ends = torch.stack([points[:, i] for i in (39, 45, 42, 0, 16)], 1)
    lens, frame = draws.uniform(8, 14, 1), draws.uniform(1, 2.5, 1)
    shift = draws.normal(1.5, 1, 2)
    starts, ends = torch.lerp(starts, ends, 0.15) + shift, torch.lerp(ends, starts, 0.15) + shift
    return _capsules(starts, ends, torch.cat([lens, lens, frame, frame, frame], 1))
