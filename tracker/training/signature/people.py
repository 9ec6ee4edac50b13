"""New people, morphed from two of FairFace's. A net would learn 40,000 real ones by heart."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from tracker.markup import MIRROR
from tracker.training.net.draws import Draws, grid
from tracker.training.neural.device import DEVICE
from tracker.training.signature.faces import FIELD, STORED, Faces

# A warp is worked out on a grid of this side, from the points within about this reach.
KNOTS, REACH = 14, 0.16
# A face is morphed with one about this near in the order of yaw, as a share of all faces.
PARTNER_SPREAD = 0.04
_MIRROR = torch.tensor(MIRROR, device=DEVICE)


class People(NamedTuple):
    pictures: Tensor
    """BGR (n, 3, STORED, STORED), from 0 to 1."""
    points: Tensor
    """(n, 68, 2), from -1 to 1 across the teacher's crop, or across what `cut` gave."""


def as_they_are(faces: Faces, chosen: Tensor) -> People:
    return People(faces.pictures[chosen] / 255, faces.points[chosen])


def morphed(faces: Faces, chosen: Tensor, shares: Tensor) -> People:
    """The `chosen` faces, each with about its share (n,) of a stranger."""
    draws, count = Draws(faces.points[chosen]), len(faces.points)
    partners = (chosen + draws.normal(PARTNER_SPREAD * count)).abs()
    partners = (count - 1 - (count - 1 - partners).abs()).long()
    own, other = as_they_are(faces, chosen), as_they_are(faces, partners)
    shares = shares[:, None, None]
    points = torch.lerp(own.points, other.points, shares * draws.uniform(0, 2, 1, 1))
    # The share varies over the face: an even mix would smooth every feature.
    mix = (shares * (1 + draws.field(5, STORED) * draws.uniform(0, 2, 1, 1))).clip(0, 1)
    pictures = torch.lerp(_warped(own, points), _warped(other, points), mix[:, None])
    return People(pictures, points)


def half_mirrored(people: People) -> People:
    """With every second one mirrored, in place."""
    pictures, points = people
    pictures[::2], points[::2] = pictures[::2].flip(-1), points[::2][:, _MIRROR]
    points[::2, :, 0] *= -1
    return people


def _warped(people: People, points: Tensor) -> Tensor:
    """Their pictures, with their points moved to `points`."""
    zoom = (STORED - 1) / FIELD
    knots = (grid(KNOTS, points.device).view(-1, 2) * (2 / (KNOTS - 1)) - 1) * zoom
    squared = (knots[:, None] - points[:, None]).square().sum(-1)
    read = knots + (-squared / (2 * REACH**2)).softmax(-1) @ (people.points - points)
    coarse = (read / zoom).mT.unflatten(-1, (KNOTS, KNOTS))
    places = functional.interpolate(coarse, STORED, mode="bilinear", align_corners=True)
    return functional.grid_sample(
        people.pictures, places.permute(0, 2, 3, 1), "bicubic", "border", True
    ).clip(0, 1)


def cut(people: People, size: int, matrices: Tensor | None = None) -> People:
    """The teacher's crop at `size` pixels, or the part of it that `matrices` (n, 2, 3) map to."""
    pictures, points = people
    places = (grid(size, points.device).view(1, -1, 2) + 0.5) * (2 / size) - 1
    if matrices is not None:
        linear, shift = matrices[..., :2], matrices[:, None, :, 2]
        places = places @ linear.mT + shift
        (a, b), (c, d) = (row.unbind(1) for row in linear.unbind(1))
        back = torch.stack([d, -b, -c, a], 1).view(-1, 2, 2) / (a * d - b * c)[:, None, None]
        points = (points - shift) @ back.mT
    places = (places * (FIELD / STORED)).expand(len(points), -1, -1).unflatten(1, (size, size))
    return People(functional.grid_sample(pictures, places, "bilinear", "border", False), points)
