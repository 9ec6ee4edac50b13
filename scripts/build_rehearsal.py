"""Builds models/rehearsal.npz: made-up faces, on which fine-tuning keeps a net as it was.

unshare -n python -m scripts.build_rehearsal $LARGE/fairface $DATA/peers/face_landmarker.task

Each is the average of several people who look alike, and so is nobody. Nothing non-commercial
goes in.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from tracker.media.read.photo import read_photo
from tracker.model_file import ModelFile, shipped_file
from tracker.training.data.fairface import labelled_portraits, listed
from tracker.training.data.views import View, view_of
from tracker.training.run import Run
from tracker.training.synthetic.blending import warped_to

PHOTOS, FACES, PEOPLE = 3000, 128, 10
MIDDLE = np.s_[48:128, 48:128]


def traits(views: list[View]) -> np.ndarray:
    """(n, k): each face's shape, brightness and pattern of light and dark, weighed alike."""
    small = np.array([cv2.resize(v.picture, (16, 16), None, 0, 0, cv2.INTER_AREA) for v in views])
    light = np.log(small.reshape(len(views), -1) + 10.0)
    brightness = np.log([[view.picture[MIDDLE].mean() + 10] for view in views])
    shapes = np.array([view.points.ravel() for view in views])
    parts = (shapes, brightness, light - brightness)
    return np.hstack([part / np.sqrt(part.var(axis=0).sum()) for part in parts])


def averaged(views: list[View]) -> View:
    points = np.mean([view.points for view in views], axis=0)
    pictures = np.array(warped_to(points, views))
    mean = pictures.mean(axis=0)
    # Averaging softens what differs between people.
    sharpened = mean + 0.8 * (mean - cv2.GaussianBlur(mean, (0, 0), 2))
    return View(sharpened.clip(0, 255).round().astype(np.uint8), points, views[0].visible)


def main(fairface: Path, task: Path) -> None:
    portraits = labelled_portraits(list(listed(fairface, "train"))[:PHOTOS], task, Run())
    views = [
        view_of(read_photo(file), points[:, :2])
        for file, points in zip(portraits.files, portraits.points, strict=True)
    ]
    places, made = traits(views), []
    for place in places[np.random.default_rng(0).permutation(len(views))[:FACES]]:
        nearest = np.argsort(np.linalg.norm(places - place, axis=1))[:PEOPLE]
        made.append(averaged([views[index] for index in nearest]))
    sheet = np.vstack([view.picture for view in made])
    arrays = {
        "jpeg": cv2.imencode(".jpg", sheet, [cv2.IMWRITE_JPEG_QUALITY, 80])[1],
        "points": np.array([view.points for view in made], np.float16),
    }
    ModelFile("rehearsal", {}, arrays).write(shipped_file("rehearsal.npz"))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
