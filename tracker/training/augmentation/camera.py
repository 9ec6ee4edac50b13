"""What a lens, a sensor and a codec do to pictures (n, s, s), from 0 to 1."""

import math

from tracker.training.augmentation.backend import Array, Backend

BLOCK = 8


def blur(
    backend: Backend, pictures: Array, defocus: float, motion: float, sharpening: float
) -> Array:
    """Soft focus or a small face, motion, and sharpening, as one filter."""
    xp, size = backend.xp, backend.size
    cycles = (backend.arange(size) + size // 2) % size - size // 2
    fy = cycles[:, None] / (size * backend.pixel)
    fx = backend.arange(size // 2 + 1) / (size * backend.pixel)
    squared = 2 * math.pi**2 * (fx**2 + fy**2)
    focus = backend.uniform(0, 1, 1, 1) ** 1.5 * 3 * backend.chance(defocus, 1, 1)
    response = xp.exp(-squared * focus**2)
    if motion:
        path = backend.direction(1, 1) * backend.uniform(2, 16, 1, 1, 1)
        path = path * backend.chance(motion, 1, 1, 1)
        response = response * xp.sinc(fx * path[..., 0] + fy * path[..., 1])
    boost = backend.uniform(0, 1.2, 1, 1) * backend.chance(sharpening, 1, 1)
    response = response * (1 + boost * (1 - xp.exp(-squared)))
    return xp.fft.irfft2(xp.fft.rfft2(pictures) * response).clip(0, 1)


def compress(backend: Backend, pictures: Array, share: float) -> Array:
    """Quantise the cosine transform of 8 x 8 blocks, as video codecs do."""
    xp, steps = backend.xp, backend.arange(backend.size)
    k, block = steps % BLOCK, steps // BLOCK
    cosines = xp.cos(k[:, None] * (k + 0.5) * math.pi / BLOCK) * (block[:, None] == block)
    cosines = cosines / xp.sqrt((cosines**2).sum(1))[:, None]
    strength = backend.uniform(0, 0.6, 1, 1) * backend.chance(share, 1, 1)
    step = (1 + (k[:, None] + k) / 4) * (strength * _contrast(pictures) + 1e-4)
    return cosines.T @ ((cosines @ pictures @ cosines.T / step).round() * step) @ cosines


def add_noise(backend: Backend, pictures: Array, most: float) -> Array:
    """Mostly faint noise, up to `most` of a picture's contrast."""
    noise = backend.normal(1, backend.size, backend.size)
    return pictures + noise * (_contrast(pictures) * backend.uniform(0, 1, 1, 1) ** 4 * most)


def _contrast(pictures: Array) -> Array:
    return pictures.std((1, 2))[:, None, None]
