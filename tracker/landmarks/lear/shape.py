"""The shape model of a group of points (Jaiswal et al., section 4.2).

A group's points are complex numbers here, which makes every test blind to rotation and scale.
"""

import math
from typing import NamedTuple

import numpy as np

from tracker.kernel import inner, inner_in_order, single, subkernel
from tracker.landmarks.lear.belief import belief_propagation
from tracker.landmarks.lear.hierarchy import SIZES

# Each group has one pair of relations for every point and every two others.
FIRST_PAIR = np.concatenate([[0], np.cumsum(SIZES * (SIZES - 1) * (SIZES - 2) // 2)])
# How fast agreement falls outside the trained range, in radians or log length ratio.
FALLOFF = 0.1
LEAST_AGREEMENT = 0.01
ROUNDS = 4


class Shapes(NamedTuple):
    """Every variant's shape models, in crop units."""

    priors: np.ndarray
    """(variants, 68, 2): each point's mean place."""
    ranges: np.ndarray
    """(variants, pairs, 4): the middle and half width of the angle, then of the log ratio."""
    precisions: np.ndarray
    """(variants, groups, 13, 13) complex: a Gaussian, for the cheap test and for new places."""
    limits: np.ndarray
    """(variants, 68): how far a point may lie from where the rest of its group puts it."""


@inner
def relate(centre: complex, first: complex, second: complex) -> tuple[float, float]:
    """The angle and the log length ratio between two relations that share the point `centre`."""
    a, b = first - centre, second - centre
    angle = math.atan2(a.real * b.imag - a.imag * b.real, a.real * b.real + a.imag * b.imag)
    # Shut lips and lids have no length; a pixel's worth keeps their ratios finite.
    return angle, math.log((b.real**2 + b.imag**2 + 1) / (a.real**2 + a.imag**2 + 1)) / 2


@inner_in_order
def conditional_residual(precision: np.ndarray, group: np.ndarray, member: int) -> complex:
    """A member's offset from its mean given the rest of `group` (n,), under a Gaussian."""
    x = y = single(0)
    for other in range(len(group)):
        # Numba's own complex product tests for infinities, and is slow to compile.
        a, b = precision[member, other], group[other]
        x, y = x + a.real * b.real - a.imag * b.imag, y + a.real * b.imag + a.imag * b.real
    own = precision[member, member].real
    return complex(x / own, y / own)


@subkernel
def find_outliers(ranges: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The MRF (equations 2 and 3): 1 for each member (n,) with most of its relations invalid.

    A node is a relation between two members; an edge joins two relations that share one.
    """
    size = len(group)
    pairs = size * (size - 1) * (size - 2) // 2
    edges, agreement, pair = np.empty((pairs, 2), np.int64), np.empty(pairs), 0
    for centre in range(size):
        for a in range(size):
            for b in range(a):
                if centre == a or centre == b:  # noqa: SIM109 - a tuple compiles slowly
                    continue
                angle, ratio = relate(group[centre], group[a], group[b])
                turn = abs(angle - ranges[pair, 0])
                turn = max(min(turn, 2 * math.pi - turn) - ranges[pair, 1], 0.0)
                stretch = max(abs(ratio - ranges[pair, 2]) - ranges[pair, 3], 0.0)
                fit = math.exp(-(turn**2 + stretch**2) / (2 * FALLOFF**2))
                agreement[pair] = max(fit, LEAST_AGREEMENT)
                edges[pair, 0], edges[pair, 1] = _node(centre, a), _node(centre, b)
                pair += 1
    beliefs = np.zeros(size * (size - 1) // 2)
    belief_propagation(beliefs, edges, agreement, ROUNDS)
    outliers = np.empty(size, np.int64)
    for a in range(size):
        invalid = 0
        for b in range(size):
            invalid += a != b and beliefs[_node(a, b)] < 0
        outliers[a] = 2 * invalid >= size - 1
    return outliers


@inner
def _node(a: int, b: int) -> int:
    return max(a, b) * (max(a, b) - 1) // 2 + min(a, b)


@inner
def move_to_conditional_mean(precision: np.ndarray, group: np.ndarray, free: np.ndarray) -> None:
    """Move the `free` members (n,) to their most probable places, by Gauss-Seidel."""
    for _ in range(30):
        for member in range(len(group)):
            if free[member]:
                group[member] -= conditional_residual(precision, group, member)
