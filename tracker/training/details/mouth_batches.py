"""Stored mouths as video shows them: misplaced, covered, badly lit, small, noisy or grey."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tracker import markup
from tracker.details.crops import MOUTH_SIZE
from tracker.details.mouth_layout import FIRST_LIP, LUMA, TINT_FLOOR, TINT_GAIN
from tracker.details.shapes import MOUTH
from tracker.landmarks.crop import CLIP
from tracker.training.augmentation import camera, lighting
from tracker.training.augmentation.occluders import occluder
from tracker.training.data.views import MIDDLE
from tracker.training.details.augment import misplaced
from tracker.training.details.mouth_labels import ZOOM, decoded
from tracker.training.net.augment import normalised
from tracker.training.net.draws import Draws
from tracker.training.neural.device import DEVICE
from tracker.training.run import Arrays

# The share of each batch that people labelled, if there are any such faces.
ANNOTATED = 0.27
COVERED, GREY = 0.16, 0.15
# MediaPipe has lost a face if its nose and eyes lie this many pixels from the landmark model's.
# On a turned face it loses the lips too, so there they must agree as well.
MAX_DISAGREEMENT = 3.0
# The nose's tip is this many pixels to one side of the ears' middle at a yaw of about 30 degrees.
TURNED = 28.0

_MIRROR = torch.tensor(markup.MIRROR, device=DEVICE)
_SWAPPED = {"mouthLeft": "mouthRight", "mouthRight": "mouthLeft"}
_OTHER_SIDE = torch.tensor([MOUTH.index(_SWAPPED.get(name, name)) for name in MOUTH], device=DEVICE)


class Batch(NamedTuple):
    crops: Tensor
    """(n, 3, size, size): the net's input."""
    lips: Tensor
    """(n, 20, 2), from the crop's middle."""
    blendshapes: Tensor
    """(n, 5). NaN is not known."""
    covered: Tensor
    """(n, 20), from 0 to 1."""
    styles: Tensor
    """(n, 2): 1 for labels that are MediaPipe's among people's, and for a mirror image."""


class Mouths(NamedTuple):
    """On the training device."""

    patches: Tensor
    points: Tensor
    blendshapes: Tensor
    covered: Tensor
    is_taught: Tensor
    cumulative_odds: Tensor

    @classmethod
    def of(cls, taught: Sequence[Arrays], annotated: Sequence[Arrays]) -> Self:
        """From the patches of faces that MediaPipe labelled, and of those that people did."""
        chunks = [*taught, *annotated]
        points, blendshapes, disagreement, visibility = (
            np.concatenate([chunk[name] for chunk in chunks], dtype=np.float32)
            for name in ("points", "blendshapes", "disagreement", "visibility")
        )
        is_taught = np.isfinite(blendshapes[:, 0])
        covered = np.interp(np.nan_to_num(visibility, nan=1), (0.3, 0.8), (1, 0))
        odds = _odds(points, blendshapes, disagreement, covered) * is_taught
        if annotated:
            odds = (1 - ANNOTATED) * odds / odds.sum() + ANNOTATED * ~is_taught / (~is_taught).sum()
        columns = (
            points,
            blendshapes,
            covered,
            is_taught & bool(annotated),
            odds.cumsum() / odds.sum(),
        )
        return cls(
            torch.cat([torch.tensor(decoded(chunk)) for chunk in chunks]).to(DEVICE),
            *(torch.tensor(column, dtype=torch.float32, device=DEVICE) for column in columns),
        )

    def clean(self, chosen: Tensor) -> Batch:
        """As the landmark model placed them."""
        crops, points = misplaced(
            self.patches[chosen] / 255, self.points[chosen], MOUTH_SIZE, ZOOM, shift=0, warp=0
        )
        styles = functional.pad(self.is_taught[chosen, None], (0, 1))
        lips, covered = points[:, FIRST_LIP:], self.covered[chosen, None]
        crops = _net_input(*_luma_and_tint(crops))
        return Batch(crops, lips, self.blendshapes[chosen], covered.expand(lips.shape[:2]), styles)

    def batch(self, count: int) -> Batch:
        lots = torch.rand(count, device=DEVICE)
        chosen = torch.searchsorted(self.cumulative_odds, lots).clamp(max=len(self.points) - 1)
        crops, points = misplaced(
            self.patches[chosen] / 255, self.points[chosen], MOUTH_SIZE, ZOOM, shift=2.2, warp=0.042
        )
        is_mirrored = Draws(crops).chance(0.5)
        flip = is_mirrored[:, None, None] > 0
        crops = torch.where(flip[:, None], crops.flip(-1), crops)
        mirrored = torch.stack([-points[:, _MIRROR, 0], points[:, _MIRROR, 1]], -1)
        points, blendshapes = torch.where(flip, mirrored, points), self.blendshapes[chosen]
        blendshapes = torch.where(flip[:, 0], blendshapes[:, _OTHER_SIDE], blendshapes)

        luma, tint = _luma_and_tint(crops)
        luma = lighting.darken_skin(Draws(luma), luma, points + MIDDLE, 0.12, 0.5)
        covered = torch.maximum(_cover(luma, tint, points), self.covered[chosen, None])
        styles = torch.stack([self.is_taught[chosen], is_mirrored], 1)
        crops = _net_input(_filmed(luma), _recoloured(tint))
        return Batch(crops, points[:, FIRST_LIP:], blendshapes, covered, styles)


def _odds(
    points: np.ndarray, blendshapes: np.ndarray, disagreement: np.ndarray, covered: np.ndarray
) -> np.ndarray:
    """How often to draw each face: rare mouths, and those that the landmark model gets wrong."""
    lips, rest = disagreement.T
    ears = points[:, [markup.RIGHT_EAR, markup.LEFT_EAR], 0].mean(axis=1)
    is_turned = np.abs(points[:, markup.NOSE_TIP, 0] - ears) > TURNED
    is_sound = (rest < MAX_DISAGREEMENT) & (lips < np.where(is_turned, 1, 2) * MAX_DISAGREEMENT)
    strengths = np.nan_to_num(blendshapes)
    rarity = (strengths / (strengths.mean(axis=0) + 0.01)).max(axis=1).clip(max=12)
    odds = 1 + 0.3 * rarity + 1.5 * (lips - rest).clip(0, 2)
    return odds * np.maximum(is_sound, covered == 1)


def _luma_and_tint(crops: Tensor) -> tuple[Tensor, Tensor]:
    blue, green, red = crops.unbind(1)
    luma = LUMA[0] * blue + LUMA[1] * green + LUMA[2] * red
    return luma, torch.stack([blue - green, red - green], 1) / (luma[:, None] + TINT_FLOOR)


def _net_input(luma: Tensor, tint: Tensor) -> Tensor:
    """What `details.mouth` shows the net."""
    tint = TINT_GAIN * (tint - tint.mean((2, 3), keepdim=True))
    return torch.cat([normalised(luma), tint.clamp(-CLIP, CLIP)], 1)


def _cover(luma: Tensor, tint: Tensor, points: Tensor) -> Tensor:
    """Paint things over the first few mouths, in place. Gives how covered each lip point is."""
    some = round(COVERED * len(luma)) + 1
    draws = Draws(luma[:some])
    # Another mouth on its side serves as a texture.
    paint, cover = occluder(draws, luma[:some], points[:some] + MIDDLE, luma[-some:].mT)
    # Hands have the face's own colour, and most other things do not.
    own = tint[:some].mean((2, 3), keepdim=True) * draws.chance(0.6, 1, 1, 1)
    colour = own + draws.normal(0.25, 2, 1, 1) * draws.uniform(0, 1, 1, 1, 1) ** 2
    luma[:some] = torch.lerp(luma[:some], paint, cover)
    tint[:some] = torch.lerp(tint[:some], colour, cover[:, None])
    places = points[:some, None, FIRST_LIP:] / (MOUTH_SIZE / 2)
    covered = functional.grid_sample(cover[:, None], places, "bilinear", "border", False)
    return functional.pad(covered[:, 0, 0], (0, 0, 0, len(luma) - some))


def _filmed(luma: Tensor) -> Tensor:
    draws = Draws(luma)
    luma = lighting.relight(draws, luma, shading=0.35, shadow=0.08, dark_room=0.1)
    luma = camera.add_noise(draws, luma, 0.2)  # before the blur, as in a face that is enlarged
    luma = camera.blur(draws, luma, defocus=0.3, motion=0.05, sharpening=0.3)
    return camera.add_noise(draws, camera.compress(draws, luma, 0.15), 0.15)


def _recoloured(tint: Tensor) -> Tensor:
    """With another saturation, as coarse and as noisy as video's colour, and sometimes grey."""
    draws = Draws(tint)
    coarse = functional.avg_pool2d(tint, 4)
    coarse = coarse + torch.randn_like(coarse) * draws.uniform(0, 0.25, 1, 1, 1) ** 2
    coarse = functional.interpolate(coarse, MOUTH_SIZE, mode="bilinear")
    saturation = draws.uniform(0.4, 1.4, 1, 1, 1) * draws.chance(1 - GREY, 1, 1, 1)
    return saturation * torch.lerp(tint, coarse, draws.uniform(-0.5, 1, 1, 1, 1).clamp(min=0))
