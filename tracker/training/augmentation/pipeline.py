"""A model's augmentation: how often each change is made, and in what order."""

import math
from dataclasses import dataclass

from tracker.training.augmentation import camera, lighting
from tracker.training.augmentation.backend import Array, Backend
from tracker.training.augmentation.occluders import occlude


@dataclass(frozen=True)
class Augmentation:
    """The share of the pictures that gets each change."""

    light_lips: float = 0.0
    """Made in `net.lips`, and so for nets only."""
    dark_skin: float = 0.2
    bright_eyes: float = 0.0
    """Of those with dark skin."""
    occluded: float = 0.4
    shading: float = 0.6
    shadow: float = 0.15
    spotlight: float = 0.0
    dark_room: float = 0.1
    defocus: float = 0.35
    motion_blur: float = 0.12
    sharpening: float = 0.4
    compression: float = 0.2


def augmented(
    backend: Backend, pictures: Array, points: Array, textures: Array, shares: Augmentation
) -> tuple[Array, Array]:
    """Pictures (n, s, s; 0 to 1) covered, lit and filmed, and which points (n, 68) still show.

    The first ones are covered, with their `textures`, so give them in random order.
    """
    xp, some = backend.xp, math.ceil(shares.occluded * len(pictures))
    pictures = lighting.darken_skin(backend, pictures, points, shares.dark_skin, shares.bright_eyes)
    shown = xp.ones_like(points[..., 0])
    if some:
        covered, uncovered = occlude(
            backend.for_batch(pictures[:some]), pictures[:some], points[:some], textures[:some]
        )
        pictures = xp.concatenate([covered, pictures[some:]])
        shown = xp.concatenate([shown[:some] * uncovered, shown[some:]])
    if shares.spotlight:
        pictures = lighting.spotlight(backend, pictures, shares.spotlight)
    pictures = lighting.relight(backend, pictures, shares.shading, shares.shadow, shares.dark_room)
    pictures = camera.blur(backend, pictures, shares.defocus, shares.motion_blur, shares.sharpening)
    if shares.compression:
        pictures = camera.compress(backend, pictures, shares.compression)
    return (255 * pictures).round().clip(0, 255) / 255, shown
