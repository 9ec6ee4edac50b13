"""Everything between a crop's descriptors and its face, as one kernel."""

import math
from typing import NamedTuple

import numpy as np

from tracker.errors import ModelError
from tracker.geometry import inverse, transform
from tracker.kernel import generic_kernel, subkernel
from tracker.landmarks.confidence import probability, read_calibration
from tracker.landmarks.crop import place_on_points
from tracker.landmarks.lear.evidence import ERROR, Appearance, Sampling, X, Y
from tracker.landmarks.lear.hierarchy import GROUPS, LARGEST
from tracker.landmarks.lear.modes import (
    MOUTH,
    PARTS,
    choose_modes,
    choose_mouth_by_shape,
    svm_margin,
)
from tracker.landmarks.lear.rating import (
    FACE_FEATURES,
    POINT_FEATURES,
    Features,
    confidence_of,
    features_of,
    visibility_of,
)
from tracker.landmarks.lear.search import hierarchical_search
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
    mouth_by_shape: bool
    """Whether a seed's lips, rather than the SVM, choose the mouth's mode."""


class Crop(NamedTuple):
    """Where a crop lies, and in what picture."""

    placement: np.ndarray
    width: int
    height: int
    pixel_aspect: float


class Seed(NamedTuple):
    """What a search starts from. Points are in the picture's pixels."""

    modes: np.ndarray
    """(4,): the last fit's; all -1 for a new face, whose search starts from the priors."""
    points: np.ndarray
    """(68, 2): where the points are expected; all zero for a new face's first crop."""
    last_points: np.ndarray
    """(68, 2): where the last fit found them."""
    errors: np.ndarray
    """(68,): the last fit's expected errors."""


class CropFit(NamedTuple):
    """The face in one crop. It is a `Fit`'s memory, and what calibration learns from."""

    points: np.ndarray
    """(68, 2), in the picture's pixels."""
    confidence: np.ndarray
    visibility: np.ndarray
    score: float
    modes: np.ndarray
    """(4,)."""
    tested: int
    """How many votes were written."""
    errors: np.ndarray
    """(68,): each point's expected error, in crop units."""
    placement: np.ndarray
    """The crop's."""
    wanted: np.ndarray
    """The placement that the fitted points call for."""
    regions: np.ndarray
    """(68, 3): each first sampling region's centre and radius, in crop units."""
    features: Features


def read_engine(file: ModelFile, mouth_by_shape: bool) -> Engine:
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
        mouth_by_shape,
    )


@generic_kernel
def run_engine(
    engine: Engine,
    appearance: Appearance,
    whole: np.ndarray,
    crop: Crop,
    seed: Seed,
    votes: np.ndarray,
) -> CropFit:
    """LEAR on one crop: choose the modes, search for the points, and rate them.

    `appearance` and `whole` are the crop's descriptors. `votes` (n, VOTE) is written over.
    """
    modes, regions = seed.modes.copy(), _seeded_regions(seed, inverse(crop.placement))
    choose_modes(engine.svms, whole, modes)
    if engine.mouth_by_shape:
        choose_mouth_by_shape(engine.shapes.priors, regions, seed.modes[MOUTH], modes)
    estimates, residuals, tested = hierarchical_search(
        appearance, engine.sampling, engine.shapes, modes, regions, seed.modes[0] >= 0, votes
    )
    in_crop, errors = np.empty((POINTS, 2), np.float32), np.empty(POINTS, np.float32)
    for i in range(POINTS):
        in_crop[i, 0], in_crop[i, 1] = estimates[i, X], estimates[i, Y]
        errors[i] = estimates[i, ERROR]
    points = transform(crop.placement, in_crop)
    features = features_of(estimates, residuals, svm_margin(engine.is_face, whole))
    return CropFit(
        points=points,
        confidence=confidence_of(features.points, engine.confidence),
        visibility=visibility_of(estimates, points, crop.width, crop.height),
        score=probability(engine.score, features.face),
        modes=modes,
        tested=tested,
        errors=errors,
        placement=crop.placement,
        wanted=place_on_points(points, crop.pixel_aspect),
        regions=regions,
        features=features,
    )


@subkernel
def _seeded_regions(seed: Seed, to_crop: np.ndarray) -> np.ndarray:
    """(68, 3): each point's seed in the crop, and its expected error, which motion widens."""
    centres, before = transform(to_crop, seed.points), transform(to_crop, seed.last_points)
    regions = np.empty((POINTS, 3), np.float32)
    for i in range(POINTS):
        motion = math.sqrt(
            (centres[i, 0] - before[i, 0]) ** 2 + (centres[i, 1] - before[i, 1]) ** 2
        )
        regions[i, 0], regions[i, 1] = centres[i, 0], centres[i, 1]
        regions[i, 2] = seed.errors[i] + motion / 3
    return regions
