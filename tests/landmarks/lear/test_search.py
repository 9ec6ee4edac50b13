"""The engine, run as plain Python, on an appearance model whose votes are scripted."""

from typing import NamedTuple

import numpy as np
import pytest

from tracker.landmarks.lear import evidence
from tracker.landmarks.lear.evidence import ERROR, ESTIMATE, VOTE, aggregate_evidence
from tracker.landmarks.lear.modes import choose_modes
from tracker.landmarks.lear.search import hierarchical_search
from tracker.landmarks.loading import load_model


class Scripted(NamedTuple):
    """Votes go `share` of the way to `targets`; every fourth goes astray, if `astray` is set."""

    targets: np.ndarray
    share: float = 1.0
    rated: float = 1.0
    astray: float = 0.0

    def regress(self, point, variant, stage, votes):
        places = votes[:, [evidence.AT_X, evidence.AT_Y]]
        found = places + self.share * (self.targets[point] - places)
        found[::4] += self.astray
        votes[:, [evidence.FOR_X, evidence.FOR_Y]] = found
        votes[:, evidence.RATED], votes[:, evidence.SEEN] = self.rated, 0


@pytest.fixture(scope="module")
def engine():
    return load_model("default").engine


def located(engine, appearance, stage=0):
    estimate, votes = np.zeros(ESTIMATE), np.zeros((engine.sampling.most_votes(), VOTE))
    estimate[:2] = 40
    return estimate, aggregate_evidence(appearance, engine.sampling, 0, 0, stage, estimate, votes)


def test_the_estimate_is_the_peak_of_the_votes_and_not_their_mean(engine):
    estimate, _ = located(engine, Scripted(np.array([[50.0, 45.0]]), astray=25))
    assert estimate[:2] == pytest.approx((50, 45), abs=0.1)


def test_the_region_follows_the_evidence_until_the_point_is_accepted(engine):
    target = np.array([[60.0, 40.0]])
    sure, few = located(engine, Scripted(target, share=0.7), stage=1)
    unsure, many = located(engine, Scripted(target, share=0.7, rated=6), stage=1)
    assert many > 2 * few
    assert abs(unsure[0] - 60) < abs(sure[0] - 60) / 3
    assert unsure[ERROR] > 6 > sure[ERROR]


def test_the_search_overrules_evidence_that_breaks_the_shape(engine):
    truth = engine.shapes.priors[4] * 0.95 + 3
    misleading = truth.copy()
    misleading[19] += (0, 22)
    votes = np.zeros((2 * 68 * engine.sampling.most_votes(), VOTE))
    modes, regions = np.array([2, 0, 0, 0]), np.zeros((68, 3), np.float32)
    estimates, residuals, _ = hierarchical_search(
        Scripted(misleading), engine.sampling, engine.shapes, modes, regions, False, votes
    )
    assert np.abs(estimates[:68, :2] - truth).max() < 1
    assert residuals.argmax() == estimates[:68, ERROR].argmax() == 19


@pytest.mark.parametrize(("lead", "before", "after"), [(0.2, -1, 1), (0.2, 0, 0), (2, 0, 1)])
def test_a_tracked_face_keeps_its_modes_until_the_evidence_is_clear(lead, before, after):
    svms = np.zeros((2, 4, 2))
    svms[1, 0, 0] = svms[:, 1:, 0] = 1
    modes = np.full(4, before)
    choose_modes(svms, np.array([lead]), modes)
    assert modes.tolist() == [after] * 4
