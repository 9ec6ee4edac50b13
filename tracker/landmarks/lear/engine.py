"""Everything between a crop's descriptors and its face, as one kernel."""

import math
from typing import NamedTuple

import numpy as np

from tracker.errors import ModelError
from tracker.geometry import inverse, transform
from tracker.kernel import generic_kernel
from tracker.landmarks.confidence import probability, read_calibration
from tracker.landmarks.crop import place_on_points
from tracker.landmarks.lear.evidence import DOUBT, Appearance, Sampling
from tracker.landmarks.lear.hierarchy import GROUPS, LARGEST
from tracker.landmarks.lear.modes import PARTS, choose_modes, margin_of
from tracker.landmarks.lear.rating import (
    FACE_FEATURES,
    POINT_FEATURES,
    confidence_of,
    features_of,
    visibility_of,
)
from tracker.landmarks.lear.search import search
from tracker.landmarks.lear.shape import FIRST_PAIR, Shapes
from tracker.markup import POINTS
from tracker.model_file import ModelFile


class Engine(NamedTuple):
    """The part of a LEAR model that does not depend on the descriptor."""

    sampling: Sampling
    shapes: Shapes
    svms: np.ndarray
    is_face: np.ndarray
    """A linear classifier, like the SVMs, of the whole face's descriptor."""
    confidence: np.ndarray
    score: np.ndarray


def read_engine(file: ModelFile) -> Engine:
    svms = file.array("svms", np.float32, None, 1 + PARTS, None)
    radii = file.array("radii", np.float64, None)
    spacings = file.array("spacings", np.float64, len(radii))
    scale, bandwidth, acceptance, memory, retries = file.array(
        "aggregation", np.float64, 5
    ).tolist()
    usable = (spacings >= 1) & (spacings < radii) & (radii <= 16 * spacings)
    if not (usable.all() and len(radii) <= 8 and 0 <= retries <= 8 and min(scale, bandwidth) > 0):
        raise ModelError("its sampling regions are out of range")
    variants, square = 2 * len(svms), (len(GROUPS), LARGEST, LARGEST)
    shapes = Shapes(
        file.array("priors", np.float32, variants, POINTS, 2),
        file.array("ranges", np.float32, variants, FIRST_PAIR[-1], 4),
        file.array("precisions", np.float32, variants, *square, 2)
        .view(np.complex64)[..., 0]
        .copy(),
        file.array("limits", np.float32, variants, POINTS),
    )
    return Engine(
        Sampling(radii, spacings, scale, bandwidth, acceptance, memory, int(retries)),
        shapes,
        svms,
        file.array("is_face", np.float32, svms.shape[2]),
        read_calibration(file, "confidence", POINTS, POINT_FEATURES),
        read_calibration(file, "score", 1, FACE_FEATURES)[0],
    )


@generic_kernel
def run_engine(
    engine: Engine,
    appearance: Appearance,
    whole: np.ndarray,
    placement: np.ndarray,
    frame: tuple[int, int, float],
    modes: np.ndarray,
    seed: np.ndarray,
    previous: np.ndarray,
    doubts: np.ndarray,
    votes: np.ndarray,
) -> tuple:
    """Fit one crop of a picture whose width, height and pixel aspect are `frame`.

    `modes` are updated in place. Unless they are -1, each sampling region lies at its `seed`, and
    is wider the greater the point's `doubts` and its motion since `previous`.
    """
    seeded = modes[0] >= 0
    choose_modes(engine.svms, whole, modes)
    to_crop, regions = inverse(placement), np.empty((POINTS, 3), np.float32)
    centres, before = transform(to_crop, seed), transform(to_crop, previous)
    for i in range(POINTS):
        motion = math.sqrt(
            (centres[i, 0] - before[i, 0]) ** 2 + (centres[i, 1] - before[i, 1]) ** 2
        )
        regions[i, 0], regions[i, 1] = centres[i, 0], centres[i, 1]
        regions[i, 2] = doubts[i] + motion / 3
    estimates, strains, tested = search(
        appearance, engine.sampling, engine.shapes, modes, regions, seeded, votes
    )
    found_doubts = np.empty(POINTS, np.float32)
    for i in range(POINTS):
        centres[i, 0], centres[i, 1] = estimates[i, 0], estimates[i, 1]
        found_doubts[i] = estimates[i, DOUBT]
    points = transform(placement, centres)
    point_features, face_features = features_of(
        estimates, strains, margin_of(engine.is_face, whole)
    )
    return (
        points,
        confidence_of(point_features, engine.confidence),
        visibility_of(estimates, points, frame[0], frame[1]),
        probability(engine.score, face_features),
        tested,
        (found_doubts, place_on_points(points, frame[2]), regions, point_features, face_features),
    )
