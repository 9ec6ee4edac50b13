"""The search for all 68 points of one crop, down the hierarchy (Jaiswal et al., section 4.3)."""

import math
from typing import NamedTuple

import numpy as np

from tracker.geometry import similarity
from tracker.kernel import inner, subkernel
from tracker.landmarks.lear.evidence import (
    ERROR,
    ESTIMATE,
    Appearance,
    Sampling,
    X,
    Y,
    aggregate_evidence,
)
from tracker.landmarks.lear.hierarchy import (
    LARGEST,
    MEMBERS,
    OWN,
    SIZES,
    STABLE,
    WITH_COMPOSITE,
    add_composites,
)
from tracker.landmarks.lear.modes import variant_of
from tracker.landmarks.lear.shape import (
    FIRST_PAIR,
    Shapes,
    conditional_residual,
    find_outliers,
    move_to_conditional_mean,
)
from tracker.markup import POINTS

# A seeded point starts at the finest stage whose radius is this many times its expected error.
REACH = 3.0


class SearchResult(NamedTuple):
    estimates: np.ndarray
    """(71, ESTIMATE): the points, then the composite ones."""
    residuals: np.ndarray
    """(68,): each point's distance from where its group puts it, in shares of its limit."""
    tested: int
    """How many votes were written."""


class _Search(NamedTuple):
    """What the steps of one search share."""

    appearance: Appearance
    sampling: Sampling
    shapes: Shapes
    modes: np.ndarray
    estimates: np.ndarray
    residuals: np.ndarray


@subkernel
def hierarchical_search(
    appearance: Appearance,
    sampling: Sampling,
    shapes: Shapes,
    modes: np.ndarray,
    regions: np.ndarray,
    seeded: bool,
    votes: np.ndarray,
) -> SearchResult:
    """Find each group's points by their evidence, then correct those that break its shape.

    `regions` (68, 3) holds each point's seed and expected error if `seeded`; otherwise regions
    come from the modes' priors. On return it holds each first region's centre and radius.
    """
    estimates = np.zeros((WITH_COMPOSITE, ESTIMATE), np.float32)
    residuals, room = np.zeros(POINTS, np.float32), np.empty(LARGEST, np.complex64)
    search = _Search(appearance, sampling, shapes, modes, estimates, residuals)
    if not seeded:
        _start_at_priors(shapes.priors, modes, regions)
    return SearchResult(estimates, residuals, _descend(search, regions, seeded, room, votes))


@inner
def _descend(
    search: _Search, regions: np.ndarray, seeded: bool, room: np.ndarray, votes: np.ndarray
) -> int:
    """Take the groups in turn; count the `votes` used. `room` (LARGEST,) is scratch."""
    modes, estimates, tested = search.modes, search.estimates, 0
    for group in range(len(OWN)):
        variant = variant_of(modes, MEMBERS[group, 0]) if group else 2 * modes[0]
        places = room[: SIZES[group]]
        tested += _locate_group(search, group, regions, votes[tested:])
        if _breaks_shape(search, group, variant, places):
            tested += _mrf_step(search, group, variant, places, votes[tested:])
        if group == 0:
            add_composites(estimates)
            if not seeded:
                _register_priors(estimates, regions)
    return tested


@inner
def _start_at_priors(priors: np.ndarray, modes: np.ndarray, regions: np.ndarray) -> None:
    for point in range(POINTS):
        prior = priors[variant_of(modes, point), point]
        regions[point, 0], regions[point, 1], regions[point, 2] = prior[0], prior[1], math.inf


@inner
def _locate_group(search: _Search, group: int, regions: np.ndarray, votes: np.ndarray) -> int:
    """Estimate a group's own points from their `regions`; count the `votes` used."""
    radii, tested = search.sampling.radii, 0
    for point in MEMBERS[group, : OWN[group]]:
        stage = len(radii) - 1
        while stage and not radii[stage] >= REACH * regions[point, 2]:
            stage -= 1
        regions[point, 2] = radii[stage]
        centre = complex(regions[point, 0], regions[point, 1])
        tested += _locate_point(search, point, centre, stage, votes[tested:])
    return tested


@inner
def _locate_point(
    search: _Search, point: int, centre: complex, stage: int, votes: np.ndarray
) -> int:
    estimate, variant = search.estimates[point], variant_of(search.modes, point)
    estimate[X], estimate[Y] = centre.real, centre.imag
    return aggregate_evidence(
        search.appearance, search.sampling, point, variant, stage, estimate, votes
    )


@inner
def _breaks_shape(search: _Search, group: int, variant: int, places: np.ndarray) -> bool:
    """The linear test that spares most groups the MRF. Fills `places` and the residuals."""
    members, estimates, broken = MEMBERS[group], search.estimates, False
    precision, limits = search.shapes.precisions[variant, group], search.shapes.limits[variant]
    for i in range(len(places)):
        places[i] = complex(estimates[members[i], X], estimates[members[i], Y])
    for i in range(OWN[group]):
        point = members[i]
        search.residuals[point] = abs(conditional_residual(precision, places, i)) / limits[point]
        broken |= search.residuals[point] > 1
    return broken


@subkernel
def _mrf_step(
    search: _Search, group: int, variant: int, places: np.ndarray, votes: np.ndarray
) -> int:
    """Seek the MRF's outliers again at their most probable places; count the `votes` used."""
    shapes, finest, tested = search.shapes, len(search.sampling.radii) - 1, 0
    outliers = find_outliers(shapes.ranges[variant, FIRST_PAIR[group] :], places)
    move_to_conditional_mean(shapes.precisions[variant, group], places, outliers)
    for i in range(OWN[group]):
        if not outliers[i]:
            continue
        point, place = MEMBERS[group, i], places[i]
        tested += _locate_point(search, point, place, finest, votes[tested:])
        estimate = search.estimates[point]
        strayed = abs(complex(estimate[X], estimate[Y]) - place)
        if strayed > shapes.limits[variant, point]:  # the evidence misleads: the shape decides
            estimate[X], estimate[Y] = place.real, place.imag
            estimate[ERROR] = max(estimate[ERROR], strayed / 2)
    return tested


@subkernel
def _register_priors(estimates: np.ndarray, regions: np.ndarray) -> None:
    """Carry the other points' priors along with the stable points."""
    priors, found = np.empty((len(STABLE), 2), np.float32), np.empty((len(STABLE), 2), np.float32)
    for i in range(len(STABLE)):
        for axis in range(2):
            priors[i, axis], found[i, axis] = regions[STABLE[i], axis], estimates[STABLE[i], axis]
    move = similarity(priors, found)
    for point in range(POINTS):
        if regions[point, 2] == math.inf:
            x, y = regions[point, 0], regions[point, 1]
            for axis in range(2):
                regions[point, axis] = move[axis, 0] * x + move[axis, 1] * y + move[axis, 2]
