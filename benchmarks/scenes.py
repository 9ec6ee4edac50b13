"""Videos with a known truth, made from photos."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice

import cv2
import numpy as np

from tracker.face import bounds
from tracker.geometry import side
from tracker.training.data.datasets import Sample

FPS = 30


def card(face: Sample, size: float) -> np.ndarray:
    """A square picture of a head whose face is `size` pixels."""
    box = bounds(face.points)
    middle, reach = ((box.left + box.right) / 2, (box.top + box.bottom) / 2), round(1.5 * side(box))
    head = cv2.getRectSubPix(face.image(), (reach, reach), middle)
    return cv2.resize(head, (round(1.5 * size),) * 2, interpolation=cv2.INTER_AREA)


def pasted(cards: Sequence[tuple[np.ndarray, float, float]], width: int, height: int) -> np.ndarray:
    """Cards, each centred on its x and y, over a plain gradient. Later ones lie on top."""
    image = np.empty((height, width, 3), np.uint8)
    image[:] = np.linspace(60, 180, width)[:, None]
    for picture, x, y in cards:
        move = np.array([[1, 0, x - len(picture) / 2], [0, 1, y - len(picture) / 2]])
        cv2.warpAffine(picture, move, (width, height), image, borderMode=cv2.BORDER_TRANSPARENT)
    return image


def grid(faces: Sequence[Sample], frames: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Up to twelve faces swaying in a grid of up to four columns, and each one's place."""
    cards, order = [card(face, 120) for face in faces], np.arange(len(faces))
    homes = np.column_stack([order % 4, order // 4]) * (220, 210) + 110
    width, height = homes.max(axis=0) + 110
    for index in range(frames):
        angle = index / 10 + order
        places = homes + np.column_stack([15 * np.sin(angle), 10 * np.cos(angle)])
        yield (
            pasted([(c, *place) for c, place in zip(cards, places, strict=True)], width, height),
            places,
        )


def audience(faces: Sequence[Sample], width: int, height: int, frames: int) -> Iterator[np.ndarray]:
    """Up to 200 faces in rows of 20 seats, before a camera that sways."""
    seat, image = min(width // 21, height // 11), pasted([], width, height)
    for number, face in enumerate(faces):
        top, left = (seat * place + seat // 2 for place in divmod(number, 20))
        image[top : top + seat, left : left + seat] = card(face, seat / 1.5)
    for angle in np.arange(frames) / 10:
        move = np.array([[1, 0, seat / 8 * np.sin(angle)], [0, 1, seat / 12 * np.cos(angle)]])
        yield cv2.warpAffine(image, move, (width, height), borderMode=cv2.BORDER_REPLICATE)


def slideshow(
    faces: Sequence[Sample | None], hold: int, fade: int, drift: float = 0.0
) -> Iterator[tuple[np.ndarray, int | None]]:
    """Portraits in one place, each shown for `hold` frames and then faded into the next.

    They pan and zoom by `drift` of a face's size. None is an empty wall. Gives each picture with
    its place in `faces`, or with None in a fade.
    """

    def slide(number: int) -> Callable[[int], np.ndarray]:
        face = faces[number]
        if face is None:
            return lambda index: pasted([], 320, 240)
        image, middle, size = face.image(), face.points.mean(axis=0), side(bounds(face.points))

        def shown(index: int) -> np.ndarray:
            zoom = 100 / size * (1 + drift * np.sin(index / 40 + number))
            move = cv2.getRotationMatrix2D(middle.tolist(), 0, zoom)
            move[:, 2] += (160 + 100 * drift * np.sin(index / 25 + 2 * number), 120) - middle
            return cv2.warpAffine(image, move, (320, 240), borderMode=cv2.BORDER_REPLICATE)

        return shown

    clock = count()
    for number in range(len(faces)):
        current = slide(number)
        if number:
            last = slide(number - 1)
            for share, index in zip(np.linspace(0, 1, fade + 2)[1:-1], clock, strict=False):
                yield cv2.addWeighted(last(index), 1 - share, current(index), share, 0), None
        yield from ((current(index), number) for index in islice(clock, hold))


def still_then_moving(
    face: Sample, frames: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A photo in 640 x 480 under sensor noise: `frames` still, then as many on a known path.

    Gives each picture with the matrix that takes it back to the photo.
    """
    image, middle = face.image(), face.points.mean(axis=0)
    for index in range(2 * frames):
        time = max(index - frames, 0) / FPS
        zoom = 170 / side(bounds(face.points)) * (1 + 0.1 * np.sin(1.7 * time))
        move = cv2.getRotationMatrix2D(middle.tolist(), 10 * np.sin(2.3 * time), zoom)
        move[:, 2] += (320 + 90 * np.sin(3 * time), 240 + 50 * np.sin(2 * time)) - middle
        seen = cv2.warpAffine(image, move, (640, 480), borderMode=cv2.BORDER_REPLICATE)
        noisy = seen + 6 * rng.standard_normal(seen.shape, np.float32)
        yield noisy.round().clip(0, 255).astype(np.uint8), cv2.invertAffineTransform(move)


def behind_a_star(
    face: Sample, rng: np.random.Generator, on: Sequence[int] = range(68)
) -> tuple[np.ndarray, np.ndarray]:
    """A photo behind a striped star, which no model trained on, and the points under the star."""
    image, size = face.image(), side(bounds(face.points))
    angles = np.linspace(0, 2 * np.pi, 10, endpoint=False) + rng.uniform(0, 7)
    radii = np.tile([1, 0.55], 5) * size * rng.uniform(0.25, 0.4)
    star = face.points[on[rng.integers(len(on))]] + radii[:, None] * np.column_stack(
        [np.cos(angles), np.sin(angles)]
    )
    mask = cv2.fillPoly(np.zeros(image.shape[:2], np.uint8), [star.round().astype(np.int32)], 1) > 0
    stripes = (np.indices(mask.shape).T @ rng.normal(0, 12 / size, 2)).T.astype(int) % 2
    image[mask] = rng.integers(256, size=(2, 3))[stripes[mask]]
    x, y = face.points.round().astype(int).clip(0, np.array(mask.shape[::-1]) - 1).T
    return image, mask[y, x]
