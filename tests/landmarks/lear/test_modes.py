"""The mouth's mode, where the lips of an earlier fit choose it."""

import numpy as np
import pytest

from tracker import Landmarker
from tracker.face import bounds
from tracker.landmarks.lear.modes import choose_mouth_by_shape
from tracker.landmarks.loading import load_model
from tracker.markup import LOWER_LIP
from tracker.picture import ArrayPicture


def lips(gap):
    points = np.zeros((68, 2), np.float32)
    points[LOWER_LIP, 1] = gap
    return points


@pytest.mark.parametrize(
    ("pose", "gap", "previous", "expected"),
    [
        (0, 5.9, -1, 0),
        (0, 6.1, -1, 1),
        (1, 2.9, -1, 0),
        (1, 3.1, -1, 1),
        (0, 7.0, 0, 0),
        (0, 7.5, 0, 1),
        (0, 5.0, 1, 1),
        (0, 4.5, 1, 0),
    ],
)
def test_the_nearer_prior_wins_but_a_tracked_mouth_leans_to_its_mode(pose, gap, previous, expected):
    priors, modes = np.stack([*map(lips, (2, 10, 1, 5))]), np.array([pose, 1, 0, 1 - expected])
    choose_mouth_by_shape(priors, lips(gap), previous, modes)
    assert modes.tolist() == [pose, 1, 0, expected]


@pytest.mark.parametrize("by_svm", [0, 1])
def test_the_svm_decides_before_there_is_a_fit(by_svm):
    modes = np.array([0, 0, 0, by_svm])
    choose_mouth_by_shape(np.stack([lips(2), lips(10)]), lips(0), -1, modes)
    assert modes[3] == by_svm


@pytest.mark.parametrize(("name", "expected"), [("lgbp", 0), ("default", 1)])
def test_only_lgbp_overrules_an_svm_that_calls_every_mouth_wide(portrait, name, expected):
    model, picture = load_model(name), ArrayPicture(portrait)
    model.engine.svms[:, 3, -1] = 1000
    fit = model.start(picture, bounds(Landmarker().detect(portrait)[0].points))
    assert fit.mode.mouth == model.follow(picture, fit, fit.points).mode.mouth == expected


def test_lgbp_changes_mode_with_the_lips_of_its_seed(portrait):
    model, picture = load_model("lgbp"), ArrayPicture(portrait)
    fit = model.start(picture, bounds(Landmarker().detect(portrait)[0].points))
    opened = model.follow(picture, fit, fit.points + lips(0.15 * np.ptp(fit.points[:, 1])))
    assert (opened.mode.mouth, model.follow(picture, opened, fit.points).mode.mouth) == (1, 0)
