"""Is there a face? One logistic regression on a detector's box and the model's fit to it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tracker import markup
from tracker.face import Box, bounds
from tracker.geometry import best_iou, iou, side
from tracker.landmarks.crop import roll_of
from tracker.landmarks.model import Fit, Model
from tracker.picture import ArrayPicture, Picture, Stretched

# A detector's file may hold its own weights for `features`, and then the bias. For any other
# detector, these are about the shipped one's, with less trust in the box.
PLAIN_CALIBRATION = np.array([0.5, 0.7, 2, -3, 0.6], np.float32)
FIT_SCORE = 1  # its place among the features
# No score is trusted beyond these log odds: a user's detector may give every box 1.
MAX_ODDS = 5.0
# Two fits are on one face at this IoU, or if their eyes are this near, in face sizes.
SAME_FACE_IOU, SAME_EYES = 0.4, 0.2
_EYES = slice(markup.RIGHT_EYE[0], markup.LEFT_EYE[-1] + 1)


class Found(NamedTuple):
    fit: Fit
    box_score: float
    odds: float
    """The log odds that it is a face, the right way up."""


def logit(probability: float) -> float:
    odds = math.log(max(probability, 1e-9) / max(1 - probability, 1e-9))
    return min(max(odds, -MAX_ODDS), MAX_ODDS)


def features(box_score: float, fit: Fit, pixel_aspect: float, up: float = 0.0) -> list[float]:
    """`up` is the roll that faces are expected to have, in radians."""
    inversion = (1 - math.cos(roll_of(fit.points, pixel_aspect) - up)) / 2
    return [logit(box_score), logit(fit.score), float(fit.confidence.mean()), inversion]


def rated(
    fit: Fit, box_score: float, pixel_aspect: float, calibration: np.ndarray, up: float = 0.0
) -> Found:
    odds = calibration @ [*features(box_score, fit, pixel_aspect, up), 1]
    return Found(fit, box_score, float(odds))


def with_second_opinion(
    found: Found, picture: Picture, model: Model, calibration: np.ndarray
) -> Found:
    """`found`, with the mean of its own score and that of a fit to its mirror image.

    A face is still one in a mirror, while a chance pattern often fits only one way round.
    """
    fit, box = found.fit, bounds(found.fit.points)
    left, top = (max(int(edge - side(box)), 0) for edge in box[:2])
    right, bottom = (max(int(edge + side(box)), 0) + 1 for edge in box[2:])
    if not (patch := picture.pixels[top:bottom, left:right][:, ::-1]).size:
        return found
    last, aspect = left + patch.shape[1] - 1, picture.pixel_aspect * fit.stretch
    mirrored = Box(last - box.right, box.top - top, last - box.left, box.bottom - top)
    again = model.start(
        Stretched(ArrayPicture(patch), aspect), mirrored, -roll_of(fit.points, aspect)
    )
    change = (logit(again.score) - logit(fit.score)) / 2
    return found._replace(odds=found.odds + float(calibration[FIT_SCORE]) * change)


def are_one_face(first: Fit, second: Fit) -> bool:
    """An upside-down fit can take the forehead for a mouth, and overlap the true one little."""
    boxes = bounds(first.points), bounds(second.points)
    if (overlap := iou(*boxes)) == 0 or overlap > SAME_FACE_IOU:
        return overlap > 0
    eyes = [fit.points[_EYES].mean(axis=0) for fit in (first, second)]
    return math.dist(*eyes) < SAME_EYES * min(map(side, boxes))


def without_duplicates(faces: Sequence[Found]) -> list[Found]:
    """The likeliest fit of each face, the likeliest face first."""
    kept: list[Found] = []
    boxes = np.empty((len(faces), 4), np.float32)
    for face in sorted(faces, key=lambda each: -each.odds):
        box = bounds(face.fit.points)
        is_alone = not best_iou(box, boxes[: len(kept)])
        if is_alone or not any(are_one_face(face.fit, other.fit) for other in kept):
            boxes[len(kept)] = box
            kept.append(face)
    return kept
