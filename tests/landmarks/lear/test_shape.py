import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.landmarks.lear.belief import UNLESS_VALID, belief_propagation
from tracker.landmarks.lear.hierarchy import COMPOSITE, GROUPS, LARGEST, add_composites
from tracker.landmarks.lear.shape import FIRST_PAIR, find_outliers, move_to_conditional_mean
from tracker.landmarks.loading import load_model

FRONTAL = 4  # pose mode 2, with lips and lids shut


@given(seed=st.integers(0, 2**32), nodes=st.integers(2, 8))
def test_belief_propagation_is_exact_on_a_tree(seed, nodes):
    rng = np.random.default_rng(seed)
    edges = np.array([(node, rng.integers(node)) for node in range(1, nodes)])
    agreement, own = rng.uniform(0.01, 1, nodes - 1), rng.normal(0, 2, nodes)
    states = np.array(list(itertools.product((0, 1), repeat=nodes)))
    both_valid = states[:, edges].all(axis=2)
    weights = np.exp(states @ own) * np.where(both_valid, agreement, UNLESS_VALID).prod(axis=1)

    beliefs = own.copy()
    belief_propagation(beliefs, edges, agreement, nodes)
    assert 1 / (1 + np.exp(-beliefs)) == pytest.approx(weights @ states / weights.sum())


def test_the_hierarchy_finds_every_point_once_after_its_parents():
    found = []
    for own, parents in GROUPS:
        assert set(parents) <= {*found, *(COMPOSITE if found else ())}
        assert len(own) + len(parents) <= LARGEST
        found += own
    assert sorted(found) == list(range(68))


@pytest.fixture(scope="module")
def shapes():
    return load_model("default").engine.shapes


def mean_group(shapes, number):
    points = np.vstack([shapes.priors[FRONTAL], np.zeros((3, 2), np.float32)])
    add_composites(points)
    own, parents = GROUPS[number]
    return (points[:, 0] + 1j * points[:, 1])[[*own, *parents]]


@pytest.mark.parametrize("number", range(len(GROUPS)))
def test_a_mean_face_has_no_offender_at_any_rotation_and_scale(shapes, number):
    group = mean_group(shapes, number) * (1.1 * np.exp(2j)) + 30
    assert not find_outliers(shapes.ranges[FRONTAL, FIRST_PAIR[number] :], group).any()


@pytest.mark.parametrize(("number", "member"), [(0, 3), (1, 2), (3, 0), (5, 1), (7, 2), (10, 4)])
def test_a_displaced_point_is_found_and_put_back(shapes, number, member):
    right = mean_group(shapes, number)
    group = right.copy()
    group[member] += 14 + 14j
    blamed = find_outliers(shapes.ranges[FRONTAL, FIRST_PAIR[number] :], group)
    assert np.flatnonzero(blamed).tolist() == [member]
    move_to_conditional_mean(shapes.precisions[FRONTAL, number], group, blamed)
    assert np.abs(group - right).max() < 1
