"""Each eye's patch, and what the eye net should say of it. NaN marks what is not known."""

from collections.abc import Sequence

import cv2
import numpy as np

from tracker.details.crops import EYE_SIZE, SIDES, place_on_eye, ramp
from tracker.details.eye_layout import IRIS, LOWER_LID, OUTLINE, PLACES, SOCKET, UPPER_LID
from tracker.media.read.photo import read_photo
from tracker.picture import as_pixels
from tracker.training.data.sunglasses import SHADOW, SUNGLASSES, eye_light
from tracker.training.details.augment import centred, cut_patch
from tracker.training.details.corpus import Example
from tracker.training.run import Arrays, Run

PATCH, ZOOM = 64, 1.25
# The two models agree on an eye if its points are this close, in the crop's pixels.
AGREEMENT = 3.0


def labelled_eyes(examples: Sequence[Example], run: Run) -> Arrays:
    rows = []
    for example in run.progress(examples, "Cutting eyes"):
        pixels = as_pixels(cv2.cvtColor(read_photo(example.entry.picture), cv2.COLOR_BGR2GRAY))
        placements = [place_on_eye(example.points, side, 1.0) for side in (0, 1)]
        patches = [cut_patch(pixels, placed, EYE_SIZE, PATCH, ZOOM) for placed in placements]
        light = eye_light(pixels, example.points)
        for side, placement in enumerate(placements):
            places, shut, hidden = _labels(example, side, placement, light)
            if not np.isnan(hidden):
                sharp = float(np.linalg.norm(placement[:, 0])) > 0.7
                weight = _weight(example, shut, sharp)
                rows.append((patches[side], places, shut, hidden, weight, example.entry.held_out))
    names = ("patches", "places", "shut", "hidden", "weights", "held_out")
    return dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))


def _labels(
    example: Example, side: int, placement: np.ndarray, light: float
) -> tuple[np.ndarray, float, float]:
    """The places, how shut the eye is, and whether it is hidden."""
    entry, eye = example.entry, SIDES[side, 36:42]
    places = np.full((PLACES, 2), np.nan, np.float32)
    shown, masked = example.visibility[eye].mean(), entry.labels.get("shows") == "masks"
    if shown < 0.3 or (light < SUNGLASSES and not masked):
        return places, np.nan, 1.0
    ours, taught, outline, iris = (
        centred(found, placement, EYE_SIZE)
        for found in (
            example.points[eye],
            example.taught_points[eye, :2],
            example.outlines[side],
            example.irises[[side]],
        )
    )
    agreed = np.linalg.norm(ours - taught, axis=1).mean() < AGREEMENT
    if shown < 0.7 or (light < SHADOW and not masked) or not agreed:
        return places, np.nan, np.nan

    places[IRIS], places[SOCKET] = iris[0], outline[[0, 3]].mean(axis=0)
    places[OUTLINE:] = (ours + taught) / 2
    if entry.points is not None:
        places[OUTLINE:] = centred(entry.points[eye], placement, EYE_SIZE)
    if entry.source == "irises":
        pupil = [[float(entry.labels[f"{axis}_{side}"]) for axis in "xy"]]
        places[IRIS] = centred(np.array(pupil), placement, EYE_SIZE)[0]

    # Either sign alone would take a narrow eye for a blink.
    gap = (outline[[5, 4], 1] - outline[[1, 2], 1]).mean()
    blink = example.shapes["eyeBlinkLeft" if side else "eyeBlinkRight"]
    shut = min(ramp(gap, 5.0, 1.5), ramp(blink, 0.25, 0.6))
    shut = 1.0 if entry.labels.get("shows") == "shut_eyes" else shut
    # Both models leave shut lids apart.
    closing = (places[LOWER_LID, :] - places[UPPER_LID, :]) / 2 * ramp(shut, 0.5, 1.0)
    places[UPPER_LID, :] += closing
    places[LOWER_LID, :] -= closing
    if shut > 0.7:
        places[IRIS] = np.nan
    return places, shut, 0.0


def _weight(example: Example, shut: float, sharp: bool) -> float:
    """How often to draw an eye: people's labels, sharp pictures and blinks count for more."""
    by_source = {"300w": 2.0, "irises": 3.0, "wild": 0.6}.get(example.entry.source, 1.0)
    return by_source * (1.0 if sharp else 0.6) * (3.0 if shut > 0.25 else 1.0)
