"""All training canvases, held on the training device and drawn in fixed shares by kind."""

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tracker.markup import LEFT_EYE, MIRROR, RIGHT_EYE
from tracker.training.augmentation.pipeline import Augmentation
from tracker.training.data.views import View, in_crop, mirrored_points, stacked
from tracker.training.lear.modes import assign_modes
from tracker.training.net import augment
from tracker.training.neural.device import DEVICE

KIND_SHARES = {"photo": 0.45, "blend": 0.18, "expression": 0.12, "nod": 0.08, "profile": 0.17}
# Of all scenes. A face that is upside down counts as none, so that the fitter tries it turned.
NO_FACE, INVERTED = 0.06, 0.015
# Faces with both eyes covered are rare, and are drawn this many times as often.
COVERED_EYES = 4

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
    is_mirrored: Tensor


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
        odds = np.concatenate([weight * _odds(views) for weight, views in stacks])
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
        """Random scenes: pictures, points, visibility, modes, `is_face` and `is_mirrored`."""
        chosen = torch.searchsorted(self._edges, torch.rand(count, device=DEVICE))
        textures, empty = self._scenery[
            torch.randint(len(self._scenery), (2, count), device=DEVICE)
        ]
        lot, faces = torch.rand(count, 1, 1, device=DEVICE), self.canvases(chosen)
        pictures = torch.where(
            lot > NO_FACE, faces, torch.where(lot < INVERTED, faces.flip(1), empty)
        )
        seen = _scenes(
            pictures / 255, self._points[chosen], self._visible[chosen], textures / 255, shares
        )
        is_face, is_mirrored = lot.flatten() > NO_FACE, chosen >= len(self._pictures)
        return *seen, self._modes[chosen], is_face.float(), is_mirrored.float()

    def batch(self, pairs: int, size: int, shares: Augmentation) -> Batch:
        pictures, points, visible, *labels = (torch.cat([x, x]) for x in self.scenes(pairs, shares))
        return Batch(*_crops(pictures, points, visible, size), *labels)


def _odds(views: View) -> np.ndarray:
    odds = np.where(views.visible[:, [*RIGHT_EYE, *LEFT_EYE]].max(axis=1) < 0.5, COVERED_EYES, 1)
    return odds / odds.sum()
