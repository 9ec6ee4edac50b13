"""Lips as light as the skin or lighter, as dark-skinned people often have and photo sets seldom."""

import torch
from torch import Tensor

from tracker.training.data.views import CANVAS
from tracker.training.net.draws import Draws, sample

# From the top: the outer and inner edges of the upper lip, the inner and outer of the lower.
EDGES = (
    (48, 49, 50, 51, 52, 53, 54),
    (60, 61, 61, 62, 63, 63, 64),
    (60, 67, 67, 66, 65, 65, 64),
    (48, 59, 58, 57, 56, 55, 54),
)
# Half way between each of these pairs of points there is skin.
SKIN = ((48, 4), (54, 12), (57, 8), (48, 2), (54, 14))


def lighten_lips(pictures: Tensor, points: Tensor, share: float) -> Tensor:
    """A `share` of the canvases (n, 176, 176; 0 to 1) get lighter lips, teeth and tongues."""
    draws, steps = Draws(pictures), torch.arange(CANVAS, device=pictures.device)
    x, y = _taken(points, EDGES).unbind(-1)
    # Each edge's height in every column, a little off so that the paint does not give labels away.
    nearness = (-(steps[:, None] - x[:, :, None]).square() / 30).softmax(-1)
    heights = (nearness * y[:, :, None]).sum(-1) + draws.normal(0.5, len(EDGES), 1)
    below = ((steps[:, None] - heights[:, :, None]) / draws.uniform(0.5, 1.2, 1, 1, 1)).sigmoid()
    left, right = x.flatten(1).aminmax(dim=1, keepdim=True)
    between = (torch.minimum(steps - left, right - steps) / 5).clamp(0, 1)[:, None, None]
    upper, inside, lower = ((below[:, :-1] - below[:, 1:]).clamp(min=0) * between).unbind(1)
    cheeks = sample(pictures, _taken(points, SKIN).mean(2)[:, None])
    skin = cheeks.sort(2).values[..., len(SKIN) // 2, None]

    def gain(lip: Tensor, low: float, high: float) -> Tensor:
        """What brings a lip to between `low` and `high` times the skin's brightness."""
        tone = (lip * pictures).sum((1, 2), keepdim=True) / (lip.sum((1, 2), keepdim=True) + 1e-3)
        return ((skin + 0.02) * draws.uniform(low, high, 1, 1) / (tone + 0.02)).clamp(0.8, 2.5) - 1

    # A lower lip is often lightest at its inner edge, where it can pass for teeth.
    thickness = (heights[:, 3] - heights[:, 2]).clamp(min=2)[:, None]
    inward = ((heights[:, 3, None] - steps[:, None]) / thickness).clamp(0, 1)
    shaded = lower * (1 + (1.5 * inward - 1) * draws.uniform(0, 1, 1, 1))
    lit = pictures * (1 + upper * gain(upper, 0.7, 1.1) + shaded * gain(lower, 0.95, 1.6))
    tongue = lit + (skin - lit).clamp(min=0) * draws.uniform(0, 0.8, 1, 1) * draws.chance(0.4, 1, 1)
    whiteness = (2.5 * (tongue / skin.clamp(min=0.05) - 0.6)).clamp(0, 1)
    lit = torch.lerp(lit, tongue * (1 + draws.uniform(0, 0.6, 1, 1) * whiteness), inside)
    lit = lit / lit.amax((1, 2), keepdim=True).clamp(min=1)
    return torch.lerp(pictures, lit, draws.chance(share, 1, 1))


def _taken(points: Tensor, rows: tuple[tuple[int, ...], ...]) -> Tensor:
    """`points[:, rows]` with no index to copy to the GPU, which a recorded step cannot do."""
    return torch.stack([torch.stack([points[:, i] for i in row], 1) for row in rows], 1)
