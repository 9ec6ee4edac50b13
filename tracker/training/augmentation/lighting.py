"""Skin tone and light. Pictures are (n, s, s), from 0 to 1; points are on the canvas."""

from tracker.markup import INNER_LIPS, JAW, LEFT_EYE, NOSE_ROOT, RIGHT_EYE
from tracker.training.augmentation.backend import Array, Backend, lerp


def darken_skin(
    backend: Backend, pictures: Array, points: Array, share: float, bright_eyes: float
) -> Array:
    """Dark skin, or a face against the light: the head darkens, and its highlights less so."""
    middle = points[:, :NOSE_ROOT].mean(1) + backend.normal(4, 2)
    spread = backend.xp.std(points[:, : len(JAW), 0], 1, correction=1)
    reach = 1.3 * spread[:, None, None] + backend.uniform(5, 25, 1, 1)
    head = (6 - 5 * _radii(backend, middle, reach, 75)).clip(0, 1) * backend.chance(share, 1, 1)
    dark = pictures ** backend.uniform(1, 2.6, 1, 1) * backend.uniform(0.25, 0.9, 1, 1)
    if bright_eyes:  # eyes and teeth may be the brightest part of a dark face
        relative = pictures / (backend.middle_mean(pictures) + 0.01)
        white = relative ** backend.uniform(1, 2, 1, 1) * backend.uniform(0.3, 1, 1, 1)
        lighter = (white.clip(0, 1) - dark).clip(min=0) * backend.chance(bright_eyes, 1, 1)
        dark = dark + lighter * _eyes_and_mouth(backend, points)
    return lerp(pictures, dark, head)


def spotlight(backend: Backend, pictures: Array, share: float) -> Array:
    """Black shadows and burnt-out skin."""
    relative = pictures / backend.middle_mean(pictures).clip(min=0.1)
    harsh = (0.9 * relative ** backend.uniform(1.5, 3, 1, 1)).clip(0, 1)
    return lerp(pictures, harsh, backend.chance(share, 1, 1))


def relight(
    backend: Backend, pictures: Array, shading: float, shadow: float, dark_room: float
) -> Array:
    """Shading, hard shadows, gamma, and exposure from a dark room to a burnt-out face."""
    exp, size = backend.xp.exp, backend.size
    soft = backend.field(4, size) * (backend.uniform(0, 0.7, 1, 1) * backend.chance(shading, 1, 1))
    hard = (backend.field(5, size) * backend.uniform(2, 15, 1, 1)).clip(0, 1)
    hard = 1 - hard * (backend.uniform(0.2, 0.75, 1, 1) * backend.chance(shadow, 1, 1))
    gamma, exposure = exp(backend.normal(0.3, 1, 1)), exp(backend.normal(0.2, 1, 1))
    lit = (pictures**gamma * exp(soft) * hard * exposure).clip(0, 1)
    return lit * (1 - backend.chance(dark_room, 1, 1) * backend.uniform(0.5, 0.92, 1, 1))


def _eyes_and_mouth(backend: Backend, points: Array) -> Array:
    """(n, s, s): 1 inside an ellipse fitted to each opening, and 0 outside."""
    mask: Array = 0
    for part in (RIGHT_EYE, LEFT_EYE, INNER_LIPS):
        contour = points[:, part[0] : part[-1] + 1]
        axes = 1.3 * backend.xp.std(contour, 1, correction=0)[:, None, None] + 0.1
        radii = _radii(backend, contour.mean(1), axes[..., 0], axes[..., 1])
        mask = mask + (3 - 2.5 * radii).clip(0, 1)
    return mask.clip(0, 1)


def _radii(backend: Backend, middle: Array, half_width: Array, half_height: Array) -> Array:
    """(n, s, s): each pixel's distance from `middle` (n, 2); 1 on an upright ellipse."""
    places = backend.to_canvas(backend.arange(backend.size))
    x = (places - middle[:, :1])[:, None] / half_width
    y = (places - middle[:, 1:])[:, :, None] / half_height
    return backend.xp.sqrt(x * x + y * y)
