"""Hands, masks, sunglasses and other things in front of a face. Each is a few capsules."""

from tracker import markup
from tracker.training.augmentation.backend import Array, Backend, lerp
from tracker.training.data.views import MIDDLE

CAPSULES = 5


def occlude(
    backend: Backend, pictures: Array, points: Array, textures: Array
) -> tuple[Array, Array]:
    """Pictures (n, s, s) with an occluder each, and which points (n, 68) still show."""
    paint, cover = occluder(backend, pictures, points, textures)
    rows = backend.indices(backend.arange(backend.count))
    at = backend.indices(backend.to_pixels(points).round()).clip(0, backend.size - 1)
    return lerp(pictures, paint, cover), cover[rows[:, None], at[..., 1], at[..., 0]] < 0.5


def occluder(
    backend: Backend, pictures: Array, points: Array, textures: Array
) -> tuple[Array, Array]:
    """An occluder for each picture (n, s, s): its paint, and its opacity."""
    xp, size = backend.xp, backend.size
    rows = backend.indices(backend.arange(backend.count))
    kinds = (_thing, _thing, _thing, _hand, _hand, _bars, _mask, _sunglasses)
    made = {kind: kind(backend, points) for kind in dict.fromkeys(kinds)}
    lot = backend.indices(backend.uniform(0, len(kinds))).clip(max=len(kinds) - 1)
    capsules = xp.stack([made[kind] for kind in kinds], 1)[rows, lot]
    hand, glasses = ((lot == 3) | (lot == 4))[:, None, None], (lot == 7)[:, None, None]
    square = (backend.chance(0.5) > 0) & (lot < 3)

    depth = _depth(backend, capsules, square)
    ragged = backend.field(14, size) * backend.uniform(0, 2.5, 1, 1) * backend.chance(0.5, 1, 1)
    depth = depth + ragged * ~glasses
    paint = _paint(backend, pictures, textures, depth, hand, glasses)
    cover = (depth / backend.uniform(0.7, 2.5, 1, 1) + 0.5).clip(0, 1)
    cover = xp.where(glasses, cover * backend.uniform(0.75, 1.2, 1, 1).clip(max=1), cover)
    return paint, cover


def _depth(backend: Backend, capsules: Array, square: Array) -> Array:
    """(n, s, s): how far inside the capsules (n, k, 5: both ends, radius) each pixel lies."""
    xp = backend.xp
    ax, ay, bx, by, radius = (capsules[:, :, i, None, None] for i in range(5))
    length = xp.hypot(bx - ax, by - ay) + 1e-3
    places = backend.to_canvas(2 * backend.arange(backend.size // 2) + 0.5)
    x, y = places - (ax + bx) / 2, places[:, None] - (ay + by) / 2
    cos, sin = (bx - ax + 1e-3) / length, (by - ay) / length
    along, across = (abs(x * cos + y * sin) - length / 2).clip(min=0), abs(y * cos - x * sin)
    distance = xp.where(
        square[:, None, None, None], xp.maximum(along, across), xp.sqrt(along**2 + across**2)
    )
    return backend.resized(xp.amax(radius - distance, 1), backend.size, align_corners=False)


def _paint(
    backend: Backend, pictures: Array, textures: Array, depth: Array, hand: Array, glasses: Array
) -> Array:
    """(n, s, s): a textured thing, a hand in the face's own tone, or dark glass."""
    xp, size = backend.xp, backend.size
    pattern = textures - textures.mean((1, 2))[:, None, None]
    pattern = pattern * backend.uniform(0, 1.3, 1, 1) * backend.chance(0.8, 1, 1)
    grain = backend.normal(1, size, size)
    grain = grain * backend.uniform(0, 0.3, 1, 1) * backend.chance(0.1, 1, 1)
    skin = backend.middle_mean(pictures) * backend.uniform(0.8, 1.25, 1, 1)
    rounded = 1 - backend.uniform(0.1, 0.6, 1, 1) * xp.exp(-depth.clip(min=0) / 2.5)
    paint = backend.uniform(0, 1, 1, 1) + pattern + grain
    paint = xp.where(hand, skin * rounded + 0.15 * pattern, paint)
    return xp.where(glasses, backend.uniform(0, 0.2, 1, 1) + 0.4 * pattern, paint).clip(0, 1)


def _capsules(backend: Backend, starts: Array, ends: Array, radii: Array) -> Array:
    """Up to five capsules, the last one repeated to fill. One radius may serve them all."""
    xp = backend.xp
    radii = xp.broadcast_to(radii, starts.shape[:2])
    capsules = xp.concatenate([starts, ends, radii[..., None]], -1)
    return xp.concatenate([capsules] + [capsules[:, -1:]] * (CAPSULES - capsules.shape[1]), 1)


def _thing(backend: Backend, points: Array) -> Array:
    """One or two blobs or slabs."""
    starts = MIDDLE + backend.uniform(-55, 55, 1, 2) + backend.normal(8, 2, 2)
    reach = backend.direction(2) * backend.uniform(0, 45, 2, 1)
    radii = backend.uniform(7, 30, 2)
    absent = (backend.chance(0.4, 1) == 0) & (backend.arange(2) > 0)
    return _capsules(backend, starts, starts + reach, backend.xp.where(absent, -3, radii))


def _hand(backend: Backend, points: Array) -> Array:
    xp = backend.xp
    tips = MIDDLE + backend.uniform(-42, 42, 1, 2)
    back = backend.unit(backend.direction(1) + (tips - MIDDLE) / 50)
    fingers = xp.stack([-back[..., 1], back[..., 0]], -1) * (backend.arange(4)[:, None] - 1.5)
    width, knuckles = backend.uniform(5, 7, 1, 1), tips + back * backend.uniform(25, 50, 1, 1)
    ends = tips + fingers * width * backend.uniform(1.8, 3.5, 1, 1) + back * backend.normal(7, 4, 1)
    return _capsules(
        backend,
        xp.concatenate([knuckles + fingers * width * 1.8, knuckles + 18 * back], 1),
        xp.concatenate([ends, knuckles + 120 * back], 1),
        xp.concatenate([width[:, 0]] * 4 + [4 * width[:, 0]], 1),
    )


def _bars(backend: Backend, points: Array) -> Array:
    """Strands of hair, a microphone, a railing."""
    middles = MIDDLE + backend.uniform(-40, 40, 1, 2)
    middles = middles + backend.normal(14, 3, 2) * backend.chance(0.6, 1, 1)
    reach = (backend.direction(1) + backend.normal(0.15, 3, 2)) * backend.uniform(25, 110, 1, 1)
    return _capsules(backend, middles - reach, middles + reach, backend.uniform(1, 3.2, 1) ** 2)


def _mask(backend: Backend, points: Array) -> Array:
    """Bands from the nose and the chin to each cheek, and one down the middle."""
    nose = lerp(points[:, markup.NOSE_TIP], points[:, markup.MOUTH_TOP], backend.uniform(0, 1, 1))
    mouth = points[:, markup.OUTER_LIPS[0] :].mean(1)
    chin = lerp(points[:, markup.CHIN], mouth, 0.35)
    right, left = (lerp(points[:, cheek], mouth, 0.3) for cheek in (markup.JAW[3], markup.JAW[-4]))
    starts = backend.xp.stack([nose, nose, chin, chin, nose], 1)
    ends = backend.xp.stack([right, left, right, left, chin], 1)
    return _capsules(backend, starts, ends, backend.uniform(15, 19, 1))


def _sunglasses(backend: Backend, points: Array) -> Array:
    """Two lenses, the bridge and the arms."""
    parts = (
        markup.RIGHT_EYE_CORNERS,
        markup.LEFT_EYE_CORNERS,
        (markup.RIGHT_EYE_INNER, markup.LEFT_EYE_INNER),
        (markup.RIGHT_EYE_OUTER, markup.RIGHT_EAR),
        (markup.LEFT_EYE_OUTER, markup.LEFT_EAR),
    )
    starts, ends = (backend.xp.stack([points[:, part[end]] for part in parts], 1) for end in (0, 1))
    lens, frame = backend.uniform(8, 14, 1), backend.uniform(1, 2.5, 1)
    shift = backend.normal(1.5, 1, 2)
    starts, ends = lerp(starts, ends, 0.15) + shift, lerp(ends, starts, 0.15) + shift
    return _capsules(backend, starts, ends, backend.xp.concatenate([lens] * 2 + [frame] * 3, 1))
