"""The search for all 68 points of one crop, down the hierarchy (Jaiswal et al., section 4.3)."""

import math

import numpy as np

from tracker.geometry import similarity
from tracker.kernel import subkernel
from tracker.landmarks.lear.evidence import DOUBT, ESTIMATE, Appearance, Sampling, X, Y, locate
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
from tracker.landmarks.lear.shape import FIRST_PAIR, Shapes, misplacement, most_probable, offenders
from tracker.markup import POINTS

# A seeded point starts at the finest stage whose radius is this many times its doubt.
REACH = 3.0


@subkernel
def search(
    appearance: Appearance,
    sampling: Sampling,
    shapes: Shapes,
    modes: np.ndarray,
    regions: np.ndarray,
    seeded: bool,
    votes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, int]:
    """The estimates (71, 5), each point's strain on its group (68,), and the number of `votes`.

    `regions` (68, 3) holds each point's seed and its doubt if `seeded`; otherwise regions come
    from the modes' priors. On return it holds each first region's centre and radius.
    """
    estimates = np.zeros((WITH_COMPOSITE, ESTIMATE), np.float32)
    strains, places = np.zeros(POINTS, np.float32), np.empty(LARGEST, np.complex64)
    count = 0
    if not seeded:
        for point in range(POINTS):
            prior = shapes.priors[variant_of(modes, point), point]
            regions[point, 0], regions[point, 1], regions[point, 2] = prior[0], prior[1], math.inf
    for number in range(len(OWN)):
        members, group = MEMBERS[number, : SIZES[number]], places[: SIZES[number]]
        variant = variant_of(modes, members[0]) if number else 2 * modes[0]
        for point in members[: OWN[number]]:
            stage = len(sampling.radii) - 1
            while stage and not sampling.radii[stage] >= REACH * regions[point, 2]:
                stage -= 1
            regions[point, 2], estimate = sampling.radii[stage], estimates[point]
            estimate[X], estimate[Y] = regions[point, 0], regions[point, 1]
            own = variant_of(modes, point)
            count += locate(appearance, sampling, point, own, stage, estimate, votes[count:])

        precision, limits, suspect = (
            shapes.precisions[variant, number],
            shapes.limits[variant],
            False,
        )
        for i in range(len(members)):
            group[i] = complex(estimates[members[i], X], estimates[members[i], Y])
        for i in range(OWN[number]):
            strains[members[i]] = abs(misplacement(precision, group, i)) / limits[members[i]]
            suspect |= strains[members[i]] > 1
        if suspect:
            blamed = offenders(shapes.ranges[variant, FIRST_PAIR[number] :], group)
            most_probable(precision, group, blamed)
            for i in range(OWN[number]):
                if blamed[i]:
                    point, place, finest = members[i], group[i], len(sampling.radii) - 1
                    estimate, own = estimates[point], variant_of(modes, point)
                    estimate[X], estimate[Y] = place.real, place.imag
                    count += locate(
                        appearance, sampling, point, own, finest, estimate, votes[count:]
                    )
                    strayed = abs(complex(estimate[X], estimate[Y]) - place)
                    if strayed > limits[point]:  # the evidence is misleading: the shape decides
                        estimate[X], estimate[Y] = place.real, place.imag
                        estimate[DOUBT] = max(estimate[DOUBT], strayed / 2)
        if number == 0:
            add_composites(estimates)
            if not seeded:
                _register(estimates, regions)
    return estimates, strains, count


@subkernel
def _register(estimates: np.ndarray, regions: np.ndarray) -> None:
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
