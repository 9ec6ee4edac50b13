"""What goes wrong with real recordings, done on purpose to a clip's pictures."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2  # before av
import numpy as np

import av  # isort: skip

Images = Iterable[np.ndarray]


def encoded(images: Images, path: Path, rate: int = 30, crf: int = 23) -> Path:
    """As H.264 with a key frame each 2 s, so that even a repeated picture changes a little."""
    with av.open(path, "w") as output:
        options = {"crf": str(crf), "preset": "veryfast", "g": str(2 * rate), "threads": "1"}
        stream = output.add_stream("libx264", rate, options)
        for number, image in enumerate(images):
            if not number:
                stream.height, stream.width = image.shape[:2]
            output.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        output.mux(stream.encode(None))
    return path


def noisy(images: Images, deviation: float = 3) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(0)
    for image in images:
        noise = deviation * rng.standard_normal((*image.shape[:2], 1), np.float32)
        yield (image + noise).round().clip(0, 255).astype(np.uint8)


def frozen(images: Sequence[np.ndarray], at: int, frames: int) -> list[np.ndarray]:
    """A pause."""
    return [*images[:at], *[images[at]] * frames, *images[at:]]


def choppy(images: Sequence[np.ndarray], period: int, lost: int) -> list[np.ndarray]:
    """In every `period` frames, the first stands in for the next `lost`."""
    return [images[n - n % period if n % period <= lost else n] for n in range(len(images))]


def resampled(images: Sequence[np.ndarray], share: float) -> list[np.ndarray]:
    """Only this share of the pictures, each repeated until the next."""
    return [images[int(int(n * share) / share)] for n in range(len(images))]


def bobbing(
    images: Images, x: float = 0, y: float = 0, roll: float = 0, period: float = 14
) -> Iterator[np.ndarray]:
    """From a camera that swings by `x` and `y` pixels and `roll` degrees, each `period` frames."""
    for number, image in enumerate(images):
        swing, size = np.sin(2 * np.pi * number / period), image.shape[1::-1]
        move = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), roll * swing, 1)
        move[:, 2] += x * swing, y * swing
        yield cv2.warpAffine(image, move, size, borderMode=cv2.BORDER_REFLECT)


def printed(image: np.ndarray, frames: int) -> Iterator[np.ndarray]:
    """On a shirt, whose wearer sways and turns by up to 25 degrees, and whose cloth ripples."""
    height, width = image.shape[:2]
    y, x = np.indices((height, width), np.float32)
    for time in np.arange(frames) / 30:
        squeeze = np.cos(np.radians(25) * np.sin(0.9 * time))
        across = (x - width / 2) / squeeze + width * (0.5 + 0.05 * np.sin(1.3 * time))
        across += 0.004 * width * np.sin(12 * y / height + 3 * time)
        down = y + height * (0.02 * np.sin(11 * time) + 0.004 * np.sin(9 * x / width + 2 * time))
        places = np.dstack([across, down]).astype(np.float32)
        yield cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def glaring(
    images: Images, shapes: Iterable[np.ndarray], opacity: float, eyes: Sequence[int] = (0, 1)
) -> Iterator[np.ndarray]:
    """With a window's reflection over the `eyes` of each picture's face, whose points are given."""
    for image, points in zip(images, shapes, strict=True):
        across, cover = points[45] - points[36], np.zeros(image.shape[:2], np.float32)
        size, roll = float(np.hypot(*across)), float(np.degrees(np.arctan2(*across[::-1])))
        for eye in eyes:
            middle = points[[36 + 6 * eye, 39 + 6 * eye]].mean(axis=0).tolist()
            cv2.ellipse(cover, (middle, (0.4 * size, 0.26 * size), roll), opacity, -1)
        cover = cv2.GaussianBlur(cover, (0, 0), 0.02 * size)[..., None]
        yield (image * (1 - cover) + 245 * cover).astype(np.uint8)
