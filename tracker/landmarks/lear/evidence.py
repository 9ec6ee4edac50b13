"""Local evidence aggregation for one point (Jaiswal et al., sections 4.1 and 4.3)."""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np
from numba.extending import overload

from tracker.kernel import IN_PLACE, inner, inner_in_order, single
from tracker.landmarks.crop import SIZE

# The columns of a vote. The engine fills the first three and the last; regressors fill the rest.
POINT, AT_X, AT_Y, FOR_X, FOR_Y, RATED, SEEN, WEIGHT = range(8)
VOTE = 8
# The columns of an estimate. ERROR is the expected one: what would explain the peak's height.
X, Y, ERROR, SPREAD, VISIBLE = range(5)
ESTIMATE = 5

FURTHEST = 30.0
# A region that moved less than this share of its radius would see the same evidence again.
SETTLED = 0.15


class Appearance(Protocol):
    """The seam between the engine and a descriptor: a named tuple of arrays that numba can read."""

    def regress(self, point: int, variant: int, stage: int, votes: np.ndarray) -> None:
        """For each row's test location: where is the point, how far off is that, is it in view?"""


class Sampling(NamedTuple):
    """How a model gathers evidence, in crop units. Stages run from coarse to fine."""

    radii: np.ndarray
    spacings: np.ndarray
    """Test locations lie on a lattice, since random draws would show as jitter."""
    likelihood_scale: float
    """Equation 1's variance."""
    bandwidth: float
    """The deviation of the Gaussian that each vote adds."""
    acceptance: float
    """Equation 5's threshold on the peak's height."""
    memory: float
    """What is left of the earlier votes' weight each time the region moves."""
    retries: int
    """How often an unaccepted point's last region may follow the evidence."""

    def most_votes(self) -> int:
        """An upper bound on the votes of one `aggregate_evidence`."""
        per_region = (2 * self.radii / self.spacings + 2).astype(int) ** 2
        return int(per_region.sum() + self.retries * per_region[-1])


def regress(
    appearance: Appearance, point: int, variant: int, stage: int, votes: np.ndarray
) -> None:
    appearance.regress(point, variant, stage, votes)


@overload(regress, jit_options=IN_PLACE, strict=False)
def _compile_regress(appearance: Any, point: Any, variant: Any, stage: Any, votes: Any) -> Any:
    return appearance.instance_class.regress


@inner
def aggregate_evidence(
    appearance: Appearance,
    sampling: Sampling,
    point: int,
    variant: int,
    stage: int,
    estimate: np.ndarray,
    votes: np.ndarray,
) -> int:
    """Move `estimate` from its region's centre to the evidence's peak; count the `votes` used.

    `estimate` is (ESTIMATE,), and `votes` (n, VOTE) has room for `Sampling.most_votes`.
    """
    last, count, coverage = len(sampling.radii) - 1, 0, 0.0
    for turn in range(stage, last + 1 + sampling.retries):
        stage = min(turn, last)
        x, y, radius = estimate[X], estimate[Y], sampling.radii[stage]
        coverage *= sampling.memory
        for i in range(count):
            votes[i, WEIGHT] *= sampling.memory
        added = _test_locations(x, y, radius, sampling.spacings[stage], votes[count:])
        fresh = votes[count : count + added]
        regress(appearance, point, variant, stage, fresh)
        for i in range(added):
            coverage += fresh[i, WEIGHT]
            rated = fresh[i, RATED] if fresh[i, RATED] < FURTHEST else FURTHEST
            fresh[i, WEIGHT] *= math.exp(single(-rated / sampling.likelihood_scale))
            fresh[i, POINT] = point
        count += added
        height = _mean_shift(votes[:count], sampling.bandwidth, estimate) / (coverage + 1e-9)
        estimate[ERROR] = min(-sampling.likelihood_scale * math.log(height + 1e-37), FURTHEST)
        settled = (estimate[X] - x) ** 2 + (estimate[Y] - y) ** 2 < (SETTLED * radius) ** 2
        if stage == last and (height > sampling.acceptance or settled):
            break
    return count


@inner
def _test_locations(x: float, y: float, radius: float, spacing: float, votes: np.ndarray) -> int:
    """Write the lattice's places within a region, weighted to fade out towards its rim.

    With a hard rim, the estimate would jump whenever a test location crossed it.
    """
    x = min(x, SIZE - 1.0) if x > 0 else 0.0
    y = min(y, SIZE - 1.0) if y > 0 else 0.0
    first, places, count = (spacing - 1) / 2, int(SIZE / spacing), 0
    left = max(math.ceil((x - radius - first) / spacing), 0)
    right = min(int((x + radius - first) / spacing) + 1, places)
    top = max(math.ceil((y - radius - first) / spacing), 0)
    bottom = min(int((y + radius - first) / spacing) + 1, places)
    for row in range(top, bottom):
        for column in range(left, right):
            at_x, at_y = first + column * spacing, first + row * spacing
            inside = 1 - ((at_x - x) ** 2 + (at_y - y) ** 2) / radius**2
            if inside > 0.05:
                votes[count, AT_X], votes[count, AT_Y] = at_x, at_y
                votes[count, WEIGHT] = inside * inside
                count += 1
    return count


@inner_in_order
def _mean_shift(votes: np.ndarray, bandwidth: float, estimate: np.ndarray) -> float:
    """Move `estimate` from the votes' mean to their peak (equation 4); give the peak's height."""
    x, y, falloff, total = estimate[X], estimate[Y], single(0), single(0)
    for climb in range(6):
        total = dx = dy = squares = seen = single(0)
        for i in range(len(votes)):
            u, v, weight = votes[i, FOR_X] - x, votes[i, FOR_Y] - y, votes[i, WEIGHT]
            if climb:
                weight *= math.exp(falloff * (u * u + v * v))
            total, dx, dy = total + weight, dx + weight * u, dy + weight * v
            squares, seen = squares + weight * (u * u + v * v), seen + weight * votes[i, SEEN]
        if not total > 1e-30:
            return 0.0
        x, y, falloff = x + dx / total, y + dy / total, single(-0.5 / bandwidth**2)
        estimate[X], estimate[Y], estimate[VISIBLE] = x, y, seen / total
        estimate[SPREAD] = math.sqrt(squares / total)
        if climb and (dx / total) ** 2 + (dy / total) ** 2 < 0.01:
            break
    return total
