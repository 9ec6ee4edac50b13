"""Calls each kernel that a fitted face goes through, so that it is compiled or loaded.

`first_run` runs this as a program.
"""

import sys

import numpy as np

from tracker.details.reading import ROWS
from tracker.fitter import Fitter
from tracker.geometry import best_iou
from tracker.landmarks.model import Fit, Measures
from tracker.markup import POINTS
from tracker.picture import Picture, as_picture
from tracker.tracking.identity import signature_of
from tracker.tracking.track import Track


def blank_picture() -> Picture:
    return as_picture(np.zeros((480, 640, 3), np.uint8))


def rehearse_track(fitter: Fitter, fit: Fit, picture: Picture) -> None:
    track = Track(fitter.detailed(picture, fit), signature_of(picture, fit.points), picture, 0.0)
    track.advance(fit, track.box, 1.0, True)
    track.fades.observe(picture.pixels, track.box, 1.0)
    best_iou(track.box, np.zeros((1, 4), np.float32))


def rehearse_face(fitter: Fitter, fit: Fit, picture: Picture) -> None:
    fitter.face(0, fit, fit.measures, picture)


def main(part: str) -> None:
    """Rehearse the `track` or the `face` of a made-up fit, which needs no landmark kernel."""
    points = np.random.default_rng(0).uniform(100, 300, (POINTS, 2)).astype(np.float32)
    fit = Fit(points, np.ones(POINTS, np.float32), np.ones(POINTS, np.float32), 1.0)
    fit.measures = Measures(points, np.zeros((ROWS, 2), np.float32))
    rehearse = {"track": rehearse_track, "face": rehearse_face}[part]
    fitter = Fitter("default", "default", None, None, explain=False, details=True)
    rehearse(fitter, fit, blank_picture())


if __name__ == "__main__":
    main(sys.argv[1])
