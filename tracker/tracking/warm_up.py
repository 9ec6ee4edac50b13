"""Calls each kernel that a fitted face goes through, so that it is compiled or loaded.

`first_run` runs this as a program.
"""

import sys

import numpy as np

from tracker.change import ChangeMeter
from tracker.details.reading import ROWS
from tracker.detection.face_odds import Found
from tracker.fitter import Fitter
from tracker.geometry import best_iou
from tracker.landmarks import crop
from tracker.landmarks.lear.lattice import Lattice
from tracker.landmarks.lear.learned import space_to_depth
from tracker.landmarks.model import Fit, Measures
from tracker.markup import POINTS
from tracker.picture import ArrayPicture, Chroma, Picture
from tracker.tracking.appearance import FaceChanges
from tracker.tracking.signature import signature_of
from tracker.tracking.track import Track


class _Decoded(ArrayPicture):
    """Like a video's frame, whose planes of colour take more kernels than an array does."""

    @property
    def chroma(self) -> Chroma:
        return Chroma(self.pixels, self.pixels, np.zeros((3, 4), np.float32))


def blank_picture() -> Picture:
    return _Decoded(np.zeros((480, 640), np.uint8))


def crops(fitter: Fitter, fit: Fit, picture: Picture) -> None:
    fitter.detailed(picture, fit)
    signature_of(picture, fit.points)


def track(fit: Fit, picture: Picture) -> None:
    followed = Track(Found(fit, 1.0, 1.0), 0.0)
    followed.advance(fit, 1.0, True)
    FaceChanges(picture, fit.points, 0.0).is_check_due(picture, fit.points, 0.0, 1.0)
    best_iou(followed.box, np.zeros((1, 4), np.float32))


def face(fitter: Fitter, fit: Fit, picture: Picture) -> None:
    fitter.face(0, fit, fit.measures, picture, ChangeMeter().measure(0, picture, fit.points))


def _around_the_engine(points: np.ndarray) -> None:
    """The model's small kernels, which can be ready before the first process needs them."""
    lattice = Lattice()
    grey = np.zeros((lattice.crop_size, lattice.crop_size), np.float32)
    crop.normalise(grey)
    space_to_depth(grey, lattice.tile, lattice.empty_tiles())
    placement = crop.place_on_points(points, 1.0)
    crop.misalignment(placement, placement)


def main(part: str) -> None:
    """Warm up the `track` or the `face` of a made-up fit, which needs no engine."""
    points = np.random.default_rng(0).uniform(100, 300, (POINTS, 2)).astype(np.float32)
    fit = Fit(points, np.ones(POINTS, np.float32), np.ones(POINTS, np.float32), 1.0)
    fit.measures = Measures(points, np.zeros((ROWS, 2), np.float32))
    fitter = Fitter("default", "default", None, None, explain=False, details=True)
    picture = blank_picture()
    if part == "face":
        _around_the_engine(points)
        face(fitter, fit, picture)
    else:
        track(fit, picture)
        crops(fitter, fit, picture)  # by now the first process has compiled `cut`


if __name__ == "__main__":
    main(sys.argv[1])
