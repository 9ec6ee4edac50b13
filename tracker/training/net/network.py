"""The descriptor net, and the linear regressors and SVMs that are trained with it."""

import copy
import math
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from tracker.landmarks.lear.lattice import OUTPUTS, Lattice
from tracker.landmarks.lear.modes import PART_OF_POINT, PARTS, variants_of
from tracker.markup import POINTS
from tracker.training.net.sizes import Size
from tracker.training.neural.device import mixed_precision
from tracker.training.neural.layers import Residual, conv, tiled_stem

RADII = (22.0, 15.0)
"""The sampling region's radius at each stage, in crop units."""
LIKELIHOOD_SCALE = 0.7
"""A vote that is judged to be this many crop units further off counts 1/e as much."""
# Corrections learn more slowly than the shared weights, or small modes would overfit.
CORRECTION_RATE = 0.3


class Descriptors(nn.Module):
    """Crops (n, 1, s, s) to local descriptors (n, 12, 12, local) and whole ones (n, whole)."""

    def __init__(self, size: Size) -> None:
        """The first convolution takes the lattice's `crop_size` to twice its `cells`."""
        super().__init__()
        tile, (first, fine, middle, coarse) = size.lattice.tile, size.widths
        stem = (conv(1, first, 2 * tile, tile, tile // 2), conv(first, first))
        blocks = (Residual(fine) for _ in range(size.blocks))
        self.to_12 = nn.Sequential(*stem, conv(first, fine, stride=2), *blocks)
        self.to_6 = nn.Sequential(conv(fine, middle, stride=2), Residual(middle))
        self.to_3 = nn.Sequential(conv(middle, coarse, stride=2), Residual(coarse))
        self.from_3 = conv(coarse, middle, 1, pad=0)
        self.from_6 = nn.Sequential(conv(middle, middle), conv(middle, fine, 1, pad=0))
        self.local = nn.Sequential(conv(fine, fine), conv(fine, size.local, 1, pad=0))
        self.whole = conv(coarse, size.whole, pad=0)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def on_tiles(self) -> "Descriptors":
        """A copy that gives the same for tiled crops."""
        tiled = copy.deepcopy(self)
        stem = cast(nn.Sequential, tiled.to_12[0])
        stem[0] = tiled_stem(cast(nn.Conv2d, stem[0]))
        return tiled.eval()

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.to_12(crops)
        middle = self.to_6(fine)
        coarse = self.to_3(middle)
        middle = middle + functional.interpolate(self.from_3(coarse), scale_factor=2.0)
        fine = fine + functional.interpolate(self.from_6(middle), scale_factor=2.0)
        return self.local(fine).permute(0, 2, 3, 1), self.whole(coarse).flatten(1)


class Voter(nn.Module):
    """Descriptors with LEAR's regressors on top: shared ones, plus a correction for each mode."""

    part: Tensor
    locations: Tensor
    rates: Tensor
    """(4, 1): each output's stored weights are scaled by this, and so learn this much faster."""

    def __init__(
        self, descriptors: nn.Module, lattice: Lattice, local: int, whole: int, poses: int
    ) -> None:
        super().__init__()
        self.descriptors, self.lattice = descriptors, lattice
        self.shared = nn.Parameter(torch.zeros(POINTS, OUTPUTS, local + 1))
        self.shared.data[:, 2, -1] = math.log(lattice.cell)
        self.corrections = nn.Parameter(torch.zeros(POINTS, 2 * poses, OUTPUTS * (local + 1)))
        self.svms = nn.Linear(whole, poses * (1 + PARTS))
        self.is_face = nn.Linear(whole, 1)
        # Labels lean to one side, and so their mirror images to the other. Training adds this to
        # those, or the net would learn the middle.
        self.lean = nn.Parameter(torch.zeros(POINTS, 2))
        self.register_buffer("rates", torch.ones(OUTPUTS, 1))
        self.register_buffer("part", torch.tensor(PART_OF_POINT))
        steps = torch.arange(lattice.cells) * lattice.cell + (lattice.cell - 1) / 2
        self.register_buffer("locations", torch.cartesian_prod(steps, steps).flip(1).T.contiguous())

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The outputs (n, 68, 4, cells²), SVM margins (n, poses, 4), and face logits (n,)."""
        with mixed_precision():
            local, whole = self.descriptors(crops.contiguous(memory_format=torch.channels_last))
        margins = self.svms(whole.float()).unflatten(1, (-1, 1 + PARTS))
        # Noise makes neighbouring modes agree where they meet, so points do not jump there.
        modes = best_modes(margins + 0.5 * self.training * torch.randn_like(margins))
        variants = variants_of(modes, self.part)
        chosen = functional.one_hot(variants, self.corrections.shape[1]).float()
        corrections = torch.einsum("npv,pvw->npw", chosen, self.corrections)
        weights = (self.shared.flatten(1) + CORRECTION_RATE * corrections).reshape(
            len(crops), POINTS * OUTPUTS, -1
        )
        cells = local.flatten(1, 2).float().transpose(1, 2)
        outputs = weights[..., :-1] @ cells + weights[..., -1:]
        outputs = self.rates * outputs.unflatten(1, (POINTS, OUTPUTS))
        return outputs, margins, self.is_face(whole.float())[:, 0]

    def regressors(self) -> Tensor:
        """(68, variants, 4, local + 1): what `forward` applies."""
        corrections = self.corrections.unflatten(2, (OUTPUTS, -1))
        return self.rates * (self.shared[:, None] + CORRECTION_RATE * corrections)

    def votes(self, outputs: Tensor) -> Tensor:
        """(n, 68, 2, cells²): where each cell puts each point."""
        return self.locations + self.lattice.cell * outputs[:, :, :2]

    def window(self, centres: Tensor, radius: float) -> Tensor:
        """(n, 68, cells²): how far inside the sampling regions around `centres` each cell lies."""
        squared = (self.locations - centres[..., None]).square().sum(2)
        return (1 - squared / radius**2).clamp(min=0).square()

    def weights(self, outputs: Tensor, centres: Tensor, radius: float) -> Tensor:
        """(n, 68, cells²): each vote's share of the evidence, as the engine will count it."""
        window = self.window(centres, radius)
        logits = (window + 1e-12).log() - outputs[:, :, 2].clamp(max=3.5).exp() / LIKELIHOOD_SCALE
        return (logits - 1e3 * (window == 0)).softmax(-1)

    def search(self, crops: Tensor, seeds: Tensor) -> Tensor:
        """(n, 68, 4): each point's x, y, expected error and visibility."""
        outputs = self(crops)[0]
        rated = [self.votes(outputs), outputs[:, :, 2:3].exp(), outputs[:, :, 3:].sigmoid()]
        found = seeds.expand(len(crops), -1, -1)
        for radius in (RADII[0], *RADII, RADII[-1]):
            weights = self.weights(outputs, found[..., :2], radius)
            found = (torch.cat(rated, 2) * weights[:, :, None]).sum(-1)
        return found


def best_modes(margins: Tensor) -> Tensor:
    """The modes (n, 4) that SVM margins (n, poses, 4) choose."""
    pose = margins[:, :, 0].argmax(1, keepdim=True)
    parts = margins.gather(1, pose[..., None].expand(-1, 1, 1 + PARTS))[:, 0, 1:] > 0
    return torch.cat([pose, parts.long()], 1)
