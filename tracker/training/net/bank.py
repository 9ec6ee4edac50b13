"""All training canvases, held on the training device and drawn in fixed shares by kind."""

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tracker.markup import MIRROR
from tracker.training.augmentation.pipeline import Augmentation
from tracker.training.data.views import View, in_crop, mirrored_points, stacked
from tracker.training.lear.modes import assign_modes
from tracker.training.net import augment
from tracker.training.neural.device import DEVICE

KIND_SHARES = {"photo": 0.44, "blend": 0.22, "expression": 0.08, "nod": 0.09, "profile": 0.17}
NO_FACE = 0.06

compiled = functools.partial(torch.compile, disable=DEVICE.type != "cuda")
_scenes, _crops = compiled(augment.scenes), compiled(augment.crops)


class Batch(NamedTuple):
    """Crops in pairs: the second half shows the first half's scenes from other placements."""

    crops: Tensor
    points: Tensor
    visible: Tensor
    to_canvas: Tensor
    modes: Tensor
    is_face: Tensor


class Bank:
    def __init__(
        self, sets: Sequence[tuple[float, Mapping[str, Sequence[View]]]], scenery: np.ndarray
    ) -> None:
        """`sets` holds each data set's weight and its views by kind."""
        stacks = [
            (weight * KIND_SHARES[kind], stacked(views))
            for weight, kinds in sets
            for kind, views in kinds.items()
        ]
        odds = np.concatenate([np.full(len(v.points), w / len(v.points)) for w, v in stacks])
        points = np.concatenate([views.points for _, views in stacks])
        visible = np.concatenate([views.visible for _, views in stacks])
        self._pictures = torch.cat(
            [torch.tensor(views.picture, device=DEVICE) for _, views in stacks]
        )
        self._scenery = torch.tensor(scenery, device=DEVICE)
        # Entries past the pictures' end stand for their mirror images.
        self.odds = np.tile(odds / odds.sum() / 2, 2)
        both = np.concatenate([points, mirrored_points(points)])
        self.shapes = in_crop(both)
        self._edges = torch.tensor(self.odds.cumsum()[:-1], dtype=torch.float32, device=DEVICE)
        self._points = torch.tensor(both, device=DEVICE)
        self._visible = torch.tensor(np.concatenate([visible, visible[:, MIRROR]]), device=DEVICE)
        self._modes = torch.zeros(len(both), 4, dtype=torch.long, device=DEVICE)

    def label_modes(self, centres: Mapping[str, np.ndarray]) -> None:
        self._modes = torch.tensor(assign_modes(self.shapes, centres), device=DEVICE)

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Random entries, as often as training meets them."""
        return rng.choice(len(self.odds), count, p=self.odds)

    def canvases(self, entries: Tensor) -> Tensor:
        pictures = self._pictures[entries % len(self._pictures)]
        return torch.where(
            (entries >= len(self._pictures))[:, None, None], pictures.flip(2), pictures
        )

    def scenes(self, count: int, shares: Augmentation) -> tuple[Tensor, ...]:
        """Random scenes: pictures, points, visibility, modes, and whether each holds a face."""
        chosen = torch.searchsorted(self._edges, torch.rand(count, device=DEVICE))
        textures, empty = self._scenery[
            torch.randint(len(self._scenery), (2, count), device=DEVICE)
        ]
        is_face = torch.rand(count, device=DEVICE) > NO_FACE
        pictures = torch.where(is_face[:, None, None], self.canvases(chosen), empty)
        seen = _scenes(
            pictures / 255, self._points[chosen], self._visible[chosen], textures / 255, shares
        )
        return *seen, self._modes[chosen], is_face.float()

    def batch(self, pairs: int, size: int, shares: Augmentation) -> Batch:
        pictures, points, visible, modes, is_face = (
            torch.cat([x, x]) for x in self.scenes(pairs, shares)
        )
        crops, points, visible, to_canvas = _crops(pictures, points, visible, size)
        return Batch(crops, points, visible, to_canvas, modes, is_face)
