"""People as video shows them: misaligned, covered, badly lit, small and noisy."""

import torch
from torch import Tensor
from torch.nn import functional

from tracker import markup
from tracker.tracking.signature_input import SIZE, TO_YCBCR, net_input
from tracker.training.augmentation import camera, lighting
from tracker.training.augmentation.occluders import occluder
from tracker.training.net.draws import Draws, grid
from tracker.training.neural.device import DEVICE
from tracker.training.signature.people import People, cut

# The crop's side, in pixels of the augmentation's canvas.
CANVAS_SPAN = 98
# The student's crop in the teacher's: it leaves out the forehead, which FairFace cuts off.
_STUDENT = torch.tensor([[0.84, 0, 0], [0, 0.84, 0.24]], device=DEVICE)
_TO_YCBCR = torch.tensor(TO_YCBCR, device=DEVICE)
COVERED, VEILED = 0.22, 0.04


def clean(people: People) -> Tensor:
    """The net's input."""
    return net_input(*_luma_and_chroma(cut(people, SIZE, _STUDENT[None]).pictures), torch)


def varied(people: People) -> Tensor:
    """The net's input, only misaligned and in slightly other colours."""
    draws = Draws(people.points)
    luma, chroma = _luma_and_chroma(cut(people, SIZE, _misalignments(draws)).pictures)
    chroma = chroma * draws.uniform(0.6, 1.3, 1, 1, 1) + draws.normal(0.02, 2, 1, 1)
    return net_input(luma ** draws.normal(0.2, 1, 1).exp(), chroma, torch)


def spoilt(people: People) -> Tensor:
    """The net's input. The first ones are covered, so give them in random order."""
    pictures, points = cut(people, SIZE, _misalignments(Draws(people.points)))
    luma, chroma = _luma_and_chroma(pictures)
    draws = Draws(luma, CANVAS_SPAN / SIZE)
    # Light changes the brightness and leaves the tint.
    tint = chroma / (luma[:, None] + 0.05)
    on_canvas = draws.to_canvas((points + 1) * (SIZE / 2) - 0.5)
    luma = lighting.darken_skin(draws, luma, on_canvas, 0.12, 0.0)

    some = slice(round(COVERED * len(luma)) + 1)
    few = draws.for_batch(luma[some])
    paint, cover = occluder(few, luma[some], on_canvas[some], luma.flip(0, 1)[some])
    cover = torch.maximum(cover, _veils(few, points[some]) * few.chance(VEILED / COVERED, 1, 1))
    luma[some] = torch.lerp(luma[some], paint, cover)
    colour = few.normal(0.15, 2, 1, 1) + tint[some].mean((2, 3), True) * few.chance(0.5, 1, 1, 1)
    tint[some] = torch.lerp(tint[some], colour, cover[:, None])

    luma = lighting.relight(draws, lighting.spotlight(draws, luma, 0.04), 0.6, 0.15, 0.15)
    luma = camera.add_noise(draws, luma, 0.22)  # before the blur, as in a face that is enlarged
    luma = camera.compress(draws, camera.blur(draws, luma, 0.42, 0.12, 0.2), 0.22)
    luma = (255 * camera.add_noise(draws, luma, 0.2)).round().clip(0, 255) / 255
    return net_input(luma, _recoloured(draws, tint) * (luma[:, None] + 0.05), torch)


def _luma_and_chroma(pictures: Tensor) -> tuple[Tensor, Tensor]:
    ycbcr = (_TO_YCBCR[..., None, None] * pictures[:, None]).sum(2)
    return ycbcr[:, 0], ycbcr[:, 1:]


def _misalignments(draws: Draws) -> Tensor:
    """(n, 2, 3): a landmark model's errors, and the change of width that a slight turn makes."""
    matrices = draws.normal(0.024, 2, 3) * draws.uniform(0.3, 1.7, 1, 1)
    return _STUDENT + matrices + draws.normal(0.025, 1, 1) * torch.eye(2, 3, device=DEVICE)


def _veils(draws: Draws, points: Tensor) -> Tensor:
    """(n, s, s): 1 everywhere but in a slit for the eyes, or only below it."""
    eyes = points[:, markup.RIGHT_EYE[0] : markup.LEFT_EYE[-1] + 1].mean(1)[:, None, None]
    x, y = ((grid(SIZE, draws.device) + 0.5) * (2 / SIZE) - 1 - eyes).unbind(-1)
    above = torch.maximum(
        -y - draws.uniform(0.12, 0.5, 1, 1), x.abs() - draws.uniform(0.7, 1.2, 1, 1)
    )
    outside = torch.maximum(y - draws.uniform(0.12, 0.36, 1, 1), above - draws.chance(0.4, 1, 1))
    return (outside * SIZE / 3).clip(0, 1)


def _recoloured(draws: Draws, tint: Tensor) -> Tensor:
    """With another white balance and saturation, coarser, and sometimes grey."""
    tint = tint * draws.uniform(0.5, 1.4, 1, 1, 1) + draws.normal(0.05, 2, 1, 1)
    coarse = functional.avg_pool2d(tint, 8)
    coarse = coarse + torch.randn_like(coarse) * draws.uniform(0, 0.2, 1, 1, 1) ** 2
    coarse = functional.interpolate(coarse, SIZE, mode="bilinear")
    return torch.lerp(tint, coarse, draws.uniform(0, 1, 1, 1, 1)) * draws.chance(0.9, 1, 1, 1)
