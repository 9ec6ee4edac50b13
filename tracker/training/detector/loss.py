"""What each cell of the detector should answer, and the loss on it."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tracker.detection.layout import COS, DX, DY, LOG_SIZE, LOGIT, OUTPUTS, SIN, SIZES, STRIDES
from tracker.kernel import kernel
from tracker.training.detector.alignment import Photo
from tracker.training.detector.network import GAIN, OFFSET, DetectorNet
from tracker.training.detector.scenes import SIDE
from tracker.training.neural.device import DEVICE, mixed_precision

# A cell near a face, but not its own, is neither face nor background.
UNCOUNTED = -1.0


def _cells(stride: int, sizes: tuple[int, int]) -> np.ndarray:
    places = (np.mgrid[: SIDE // stride, : SIDE // stride][::-1].reshape(2, -1).T + 0.5) * stride
    return np.column_stack([places - 0.5, np.tile((stride, *sizes), (len(places), 1))])


CELLS = np.concatenate([_cells(*level) for level in zip(STRIDES, SIZES, strict=True)])
"""(cells, 5): x, y, stride, and the smallest and the largest face."""


@kernel
def assign_targets(cells: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Centre sampling: (cells, 6), each cell's outputs for the nearest of `faces` (n, 5)."""
    targets = np.zeros((len(cells), OUTPUTS), np.float32)
    for i in range(len(cells)):
        x, y, stride, smallest, largest = cells[i]
        nearest = math.inf
        for face_x, face_y, size, roll, ignored in faces:
            distance = math.sqrt((face_x - x) ** 2 + (face_y - y) ** 2)
            own = smallest < size < largest and distance < max(0.72 * stride, 0.22 * size)
            if own and not ignored and distance < nearest:
                nearest, target = distance, targets[i]
                target[LOGIT], target[LOG_SIZE] = 1, math.log(size / stride)
                target[DX], target[DY] = (face_x - x) / stride, (face_y - y) / stride
                target[COS], target[SIN] = math.cos(roll), math.sin(roll)
            elif (
                nearest == math.inf
                and 0.5 * smallest < size < 1.6 * largest
                and distance < max(stride, 0.42 * size)
            ):
                targets[i, LOGIT] = UNCOUNTED
    return targets


def detection_loss(net: DetectorNet, scenes: Sequence[Photo]) -> Tensor:
    """A focal loss on every cell, and the errors of the faces' cells, for each of those."""
    pictures = torch.tensor(np.stack([scene.grey for scene in scenes]), device=DEVICE)[:, None]
    wanted = np.stack([assign_targets(CELLS, scene.faces) for scene in scenes])
    targets = torch.tensor(wanted, device=DEVICE)
    inputs = _exposed(pictures / 255) * (255 * GAIN) + OFFSET
    with mixed_precision():
        levels = net(inputs.contiguous(memory_format=torch.channels_last))
    outputs = torch.cat([level.flatten(2) for level in levels], 2).mT.float()

    logits, labels = outputs[..., LOGIT], targets[..., LOGIT]
    is_face = (labels > 0).float()
    entropy = functional.binary_cross_entropy_with_logits(logits, is_face, reduction="none")
    focal = entropy * (is_face - logits.sigmoid()).abs() ** 1.5 * (labels != UNCOUNTED)
    miss = (outputs - targets)[labels > 0].abs()
    # Squared, so that a doubt between opposite rolls shows as a short vector.
    turning = miss[:, [COS, SIN]].square().sum()
    placing = 0.6 * miss[:, [DX, DY]].sum() + 1.5 * miss[:, LOG_SIZE].sum() + 0.8 * turning
    return (focal.sum() + 0.5 * placing) / is_face.sum().clamp(min=1)


def _exposed(pictures: Tensor) -> Tensor:
    """With another camera's gamma, gain, haze and noise."""

    def draw() -> Tensor:
        return torch.rand(len(pictures), 1, 1, 1, device=pictures.device)

    gamma = (0.35 * torch.randn_like(draw())).exp()
    seen = ((pictures + 1e-4).log() * gamma).exp() * (1.15 - draw() ** 3) + 0.25 * draw() ** 4
    return (seen + torch.randn_like(pictures[:1]) * (0.04 * draw() ** 3)).clamp(0, 1)
