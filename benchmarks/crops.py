"""How steady crops are, what they cost, and their memory with hundreds of ids.

python -m benchmarks.crops [DATA] [--only jitter cost]
"""

import dataclasses
import tempfile
import time
import tracemalloc
from contextlib import closing
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import best_match, options, table
from tracker import Face, Tracker, open_video
from tracker.crops.alignment import crop_to_picture
from tracker.crops.parts import PARTS, Part
from tracker.crops.writers import CropVideos
from tracker.face import bounds
from tracker.geometry import side
from tracker.media.frame import ArrayFrame
from tracker.media.write.encoder import VideoWriter
from tracker.pipeline.files import tracked
from tracker.training.data.datasets import Sample, read_dataset

PHOTOS, FRAMES, NOISE = 12, 60, 4


def still_face(sample: Sample, pixels: int, clip: Path) -> list[Face]:
    """The face, tracked through an H.264 clip of its photo with new noise in each frame."""
    scale, random = pixels / side(bounds(sample.points)), np.random.default_rng(0)
    image = cv2.resize(sample.image(), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    with closing(VideoWriter(clip, 30)) as writer:
        for index in range(FRAMES):
            noisy = image + random.normal(0, NOISE, (*image.shape[:2], 1))
            writer.write(ArrayFrame(index, index / 30, noisy.clip(0, 255).astype(np.uint8)))
    box, found = bounds(sample.points * scale), []
    for _, faces in tracked(Tracker(), open_video(clip)):
        if (best := best_match(box, [face.points for face in faces])) is not None:
            found.append(faces[best])
    return found


def movement(faces: list[Face], part: Part) -> tuple[float, float]:
    """The RMS step between frames and distance from their mean place, of the quarters' middles."""
    matrices = np.array([crop_to_picture(face, part, part.size, 1.0) for face in faces])
    spots = np.array([[1, 1, 3, 3], [1, 3, 1, 3]]) * part.size / 4
    places = matrices[:, :, :2] @ spots + matrices[:, :, 2:]
    places /= np.linalg.norm(matrices[:, 0, :2], axis=1).mean()
    steps, offsets = np.diff(places, axis=0), places - places.mean(axis=0)
    return np.sqrt(2 * np.mean(steps**2)), np.sqrt(2 * np.mean(offsets**2))


def jitter(data: Path, folder: Path) -> None:
    samples = read_dataset([data / "300w" / "test" / "lfpw"])[:PHOTOS]
    rows = []
    for pixels in (60, 150):
        tracks = [still_face(sample, pixels, folder / "still.mp4") for sample in samples]
        for name, part in PARTS.items():
            steps, drifts = np.transpose([movement(faces, part) for faces in tracks])
            rows.append((name, pixels, steps.mean(), steps.max(), drifts.mean(), drifts.max()))
    table(("Crop", "Face, px", "Jitter", "Worst face", "Drift", "Worst face"), rows)


def cost(data: Path, folder: Path) -> None:
    video = open_video(data / "video" / "webcam.mp4")
    sample = [(frame, faces[0]) for frame, faces in islice(tracked(Tracker(), video), 100) if faces]

    def row(name: str, ids: int, crops: int = 1500) -> tuple:
        began = time.process_time()
        tracemalloc.start()
        writer = CropVideos(lambda id: folder / f"{id}.mp4", name, PARTS[name].size, 30)
        with closing(writer):
            for index in range(crops // ids):
                frame, face = sample[index % len(sample)]
                writer.write(frame, [dataclasses.replace(face, id=id) for id in range(ids)])
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return name, ids, 1000 * (time.process_time() - began) / crops, peak / 1e6

    table(
        ("Crop", "Ids at once", "CPU ms a crop", "Peak of arrays, MB"),
        (row(name, ids) for name in PARTS for ids in (1, 300)),
    )


def main() -> None:
    parts = {part.__name__: part for part in (jitter, cost)}
    arguments = options(__doc__, parts).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.only:
            parts[name](arguments.data, Path(folder))


if __name__ == "__main__":
    main()
