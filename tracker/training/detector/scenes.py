"""The detector's training pictures: photos at any scale and roll, with faces pasted and covered."""

import math
from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np

from tracker.detection.detector import Finder
from tracker.detection.layout import BORDER, SIZES
from tracker.training.detector.alignment import FACE_SIZE, IGNORED, ROLL, Photo, X, Y
from tracker.training.detector.mining import Mistake, mistakes
from tracker.training.run import Run

SIDE = 256
SMALLEST, LARGEST = SIZES[0][0] + 1, SIZES[-1][1] - 20
# A lone face that takes this share of its picture's shorter side makes it a portrait.
PORTRAIT = 0.35
EMPTY_SHARE, CLOSE_UP_SHARE, GRID_SHARE = 0.1, 0.07, 0.03
MISTAKE_SHARE = 0.25
HARD_WEIGHT = 3.0
_NOBODY = np.zeros((0, 5), np.float32)


class _Lottery:
    """Draws a photo and one of its faces, by the faces' weights. Hard faces count for more."""

    def __init__(self, photos: Sequence[Photo], weights: Sequence[np.ndarray]) -> None:
        self._entries = [(photo, face) for photo in photos for face in photo.faces]
        hard = np.concatenate([photo.hard for photo in photos])
        self._edges = np.cumsum(np.concatenate(weights) * np.where(hard, HARD_WEIGHT, 1.0))

    def draw(self, rng: np.random.Generator) -> tuple[Photo, np.ndarray]:
        return self._entries[int(np.searchsorted(self._edges, rng.random() * self._edges[-1]))]


class Scenes:
    """Draws uint8 pictures (256, 256) with their faces (n, 5)."""

    def __init__(self, sets: Sequence[Sequence[Photo]], empty: Sequence[np.ndarray] = ()) -> None:
        self._empty = empty
        self._mistakes: list[Mistake] = []
        everything = [photo for photos in sets for photo in photos]
        photos = [photo for photo in everything if not _is_portrait(photo)] or everything
        self._photos = photos
        # Crowds hold most of the faces, and count for more than other photos, but not in full.
        weights = [photo.faces[:, FACE_SIZE].clip(max=40) ** 2 for photo in photos]
        self._faces = _Lottery(photos, [w / math.sqrt(w.sum()) for w in weights])
        # A small set is there for a reason, such as masks, so it too counts for more than its size.
        groups = [[photo for photo in each if _is_portrait(photo)] for each in sets]
        portraits = [photo for group in groups for photo in group]
        weights = [np.full(1, len(group) ** -0.5) for group in groups for _ in group]
        self._portraits = _Lottery(portraits, weights) if portraits else None

    def dwell_on_mistakes(self, finder: Finder, run: Run) -> None:
        """From now on, draw more often the places where `finder` sees a face and there is none."""
        photos = [*self._photos, *(Photo(grey, _NOBODY) for grey in self._empty)]
        self._mistakes = list(mistakes(finder, photos, run))

    def draw(self, rng: np.random.Generator) -> Photo:
        kind = rng.random()
        if EMPTY_SHARE < kind < EMPTY_SHARE + MISTAKE_SHARE and self._mistakes:
            picture, faces, _ = self._mistake(rng)
        elif kind < EMPTY_SHARE and self._empty:
            picture, faces, _ = self._background(rng)
        elif kind > 1 - CLOSE_UP_SHARE and self._portraits:
            picture, faces, _ = self._close_up(rng)
        elif kind > 1 - CLOSE_UP_SHARE - GRID_SHARE and self._portraits:
            picture, faces, _ = self._grid(rng)
        else:
            picture, faces, _ = self._scene(rng)
        for _ in range(rng.integers(1, 4) if self._portraits and rng.random() < 0.2 else 0):
            faces = self._pasted(picture, faces, rng)
        _cover_some(picture, faces, rng)
        picture = _defocused(picture, rng)
        if rng.random() < 0.5:
            picture, faces = cv2.flip(picture, 1), faces * np.array([-1, 1, 1, -1, 1], np.float32)
            faces[:, X] += SIDE - 1
        return Photo(picture, faces)

    def _background(self, rng: np.random.Generator) -> Photo:
        grey = self._empty[int(rng.integers(len(self._empty)))]
        middle = rng.uniform(0.2, 0.8, 2) * grey.shape[::-1]
        scale = math.exp(rng.uniform(-0.9, 0.7 if rng.random() < 0.8 else 3))
        return _warped(Photo(grey, _NOBODY), middle, scale, _roll(rng), _anywhere(rng), rng)

    def _scene(self, rng: np.random.Generator) -> Photo:
        photo, chosen = self._faces.draw(rng)
        size = SMALLEST * (LARGEST / SMALLEST) ** rng.random() ** 1.4
        scale = min(max(size / chosen[FACE_SIZE], 0.3), rng.uniform(0.8, 2.0))
        # Mostly within the photo: nothing is learnt from a blank border.
        span = np.array(photo.grey.shape[::-1])
        margin = np.minimum(0.42 * SIDE / scale, span / 2)
        middle = np.clip(chosen[:2] + (_anywhere(rng) - SIDE / 2) / scale, margin, span - margin)
        return _warped(photo, middle, scale, _roll(rng), np.full(2, SIDE / 2), rng)

    def _mistake(self, rng: np.random.Generator) -> Photo:
        photo, x, y, size = self._mistakes[rng.integers(len(self._mistakes))]
        scale = min(0.75, 90 / size) * math.exp(rng.uniform(-0.4, 0.2))
        return _warped(photo, np.array([x, y]), scale, rng.normal(0, 0.1), _anywhere(rng), rng)

    def _close_up(self, rng: np.random.Generator) -> Photo:
        """A large face, which the edges of the picture often cut."""
        photo, size = self._portrait(rng), rng.uniform(60, LARGEST)
        face, at = photo.faces[0], SIDE / 2 + rng.uniform(-0.2, 0.2, 2) * SIDE
        picture, faces, _ = _warped(photo, face[:2], size / face[FACE_SIZE], _roll(rng), at, rng)
        if rng.random() < 0.6:
            spans = size * rng.permutation([rng.uniform(0.45, 1.1), rng.uniform(0.7, 1.8)])
            middle = at + rng.uniform(-0.3, 0.3, 2) * spans
            left, top = np.maximum(middle - spans / 2, 0).astype(int)
            right, bottom = (middle + spans / 2).astype(int)
            picture[:top] = picture[bottom:] = picture[:, :left] = picture[:, right:] = BORDER
        return Photo(picture, faces)

    def _grid(self, rng: np.random.Generator) -> Photo:
        """Portraits in frames, packed or apart, as in a call, on a wall or on a contact sheet."""
        plain = rng.random() < 0.7 or not self._empty
        wall = np.full((SIDE, SIDE), rng.integers(256), np.uint8)
        picture, faces = wall if plain else self._background(rng).grey, []
        size = SMALLEST * 5 ** rng.random() ** 2
        frame, roll = int(size * rng.uniform(1.15, 1.9)), 0.0 if rng.random() < 0.7 else _roll(rng)
        cell = int(frame * (1 if rng.random() < 0.15 else rng.uniform(1.1, 3.5)))
        first = rng.integers(min(cell, SIDE // 2))
        for top, left in product(range(first, SIDE, cell), repeat=2):
            part = picture[top : top + frame, left : left + frame]
            part[:], face = self._cut_out(size, np.full(2, frame / 2), roll, part.shape, rng)
            faces.append(face + np.array([left, top, 0, 0, 0]))
        return Photo(picture, _in_view(np.array(faces, np.float32)))

    def _pasted(
        self, picture: np.ndarray, faces: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Blend a portrait into `picture` unless it would cover someone; give all the faces."""
        size, at = 15 * math.exp(rng.uniform(0, 1.9)), rng.uniform(0, SIDE, 2)
        if (np.hypot(*(at - faces[:, :2]).T) < 0.75 * (size + faces[:, FACE_SIZE])).any():
            return faces
        reach = int(0.75 * size)
        left, top = np.maximum(at.astype(int) - reach, 0)
        part, within = (
            picture[top : int(at[1]) + reach, left : int(at[0]) + reach],
            at - (left, top),
        )
        portrait, face = self._cut_out(size, within, _roll(rng), part.shape, rng)
        y, x = np.ogrid[: part.shape[0], : part.shape[1]]
        share = np.clip((reach - np.hypot(x - within[0], y - within[1])) / (0.2 * size), 0, 1)
        part[:] = part + share * (portrait.astype(np.float32) - part)
        return np.vstack([faces, face + np.array([left, top, 0, 0, 0])], dtype=np.float32)

    def _cut_out(
        self,
        size: float,
        at: np.ndarray,
        roll: float,
        shape: tuple[int, ...],
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        grey, (face,), _ = self._portrait(rng)
        matrix = _matrix(face[:2], size / face[FACE_SIZE], roll, at)
        picture = _warp(grey, matrix, shape[::-1], cv2.BORDER_REPLICATE)
        return picture, np.array([*at, size, face[ROLL] + roll, face[IGNORED]])

    def _portrait(self, rng: np.random.Generator) -> Photo:
        assert self._portraits
        return self._portraits.draw(rng)[0]


def _is_portrait(photo: Photo) -> bool:
    return len(photo.faces) == 1 and photo.faces[0, FACE_SIZE] > PORTRAIT * min(photo.grey.shape)


def _roll(rng: np.random.Generator) -> float:
    return rng.normal(0, 0.12) if rng.random() < 0.62 else rng.uniform(-math.pi, math.pi)


def _anywhere(rng: np.random.Generator) -> np.ndarray:
    return SIDE / 2 + rng.uniform(-0.42, 0.42, 2) * SIDE


def _matrix(middle: np.ndarray, scale: float, roll: float, at: np.ndarray) -> np.ndarray:
    matrix = cv2.getRotationMatrix2D((0, 0), -math.degrees(roll), float(scale))
    matrix[:, 2] = at - matrix[:, :2] @ middle
    return matrix


def _warped(
    photo: Photo,
    middle: np.ndarray,
    scale: float,
    roll: float,
    at: np.ndarray,
    rng: np.random.Generator,
) -> Photo:
    """The photo scaled and turned about `middle`, which comes to lie `at` a place."""
    matrix = _matrix(middle, scale, roll, at)
    border = cv2.BORDER_REPLICATE if rng.random() < 0.3 else cv2.BORDER_CONSTANT
    grey = BORDER if rng.random() < 0.6 else int(255 * rng.random() ** 2)
    faces = photo.faces * np.array([1, 1, scale, 1, 1], np.float32) + np.array(
        [0, 0, 0, roll, 0], np.float32
    )
    faces[:, :2] = faces[:, :2] @ matrix[:, :2].T + matrix[:, 2]
    return Photo(_warp(photo.grey, matrix, (SIDE, SIDE), border, grey), _in_view(faces))


def _warp(
    picture: np.ndarray, matrix: np.ndarray, size: Sequence[int], border: int, grey: int = 0
) -> np.ndarray:
    matrix = matrix.copy()
    while math.hypot(*matrix[0, :2]) < 0.45 and min(picture.shape) > 1:
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        matrix[:, 2] += matrix[:, :2] @ (0.5, 0.5)
        matrix[:, :2] *= 2
    return cv2.warpAffine(picture, matrix, size, borderMode=border, borderValue=(grey,))


def _in_view(faces: np.ndarray) -> np.ndarray:
    """The faces that show. One whose middle is outside the picture is ignored."""
    outside = np.abs(faces[:, :2] - SIDE / 2).max(axis=1, initial=0) - SIDE / 2
    faces[outside > 0, IGNORED] = 1
    return faces[outside < faces[:, FACE_SIZE] / 2]


def _cover_some(picture: np.ndarray, faces: np.ndarray, rng: np.random.Generator) -> None:
    """Draw a mask or a hand over a few of the faces."""
    for face in faces[(faces[:, FACE_SIZE] > 16) & (rng.random(len(faces)) < 0.06)]:
        size, roll = float(face[FACE_SIZE]), float(face[ROLL])
        mouth = 0.22 * np.array([-math.sin(roll), math.cos(roll)])
        at = face[[X, Y]] + size * (mouth if rng.random() < 0.5 else rng.normal(0, 0.25, 2))
        axes = (size * rng.uniform(0.4, 0.9), size * rng.uniform(0.35, 0.6))
        outline = (tuple(at.tolist()), axes, math.degrees(roll))
        cv2.ellipse(picture, outline, (int(rng.integers(256)),), cv2.FILLED, cv2.LINE_AA)


def _defocused(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    kind = rng.random()
    if kind < 0.15:
        return cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 1.3))
    return cv2.blur(picture, (int(rng.choice((3, 5))), 1)) if kind < 0.2 else picture
