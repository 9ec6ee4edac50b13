import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from tracker.errors import ModelError
from tracker.face import Box, bounds
from tracker.geometry import similarity
from tracker.landmarks.ferns.cascade import Cascade, run_stages
from tracker.landmarks.ferns.model import FernModel
from tracker.landmarks.ferns.stages import DEPTH, NOISE
from tracker.markup import LEFT_EYE, RIGHT_EYE
from tracker.model_file import ModelFile
from tracker.picture import ArrayPicture
from tracker.training.evaluation import metrics

BOX = Box(172, 165, 352, 335)


def error(points, truth):
    return metrics.point_errors(points, truth).mean()


def warped(image, points, degrees=0.0, shift=(0, 0)):
    matrix = cv2.getRotationMatrix2D((262, 250), -degrees, 1)
    matrix[:, 2] += shift
    moved = (points @ matrix[:, :2].T + matrix[:, 2]).astype(np.float32)
    return ArrayPicture(cv2.warpAffine(image, matrix, image.shape[1::-1])), moved


@pytest.fixture
def fit(ferns, portrait):
    return ferns.start(ArrayPicture(portrait), BOX)


def test_the_portrait_is_fitted(fit):
    pupils = [fit.points[list(eye)].mean(axis=0) for eye in (RIGHT_EYE, LEFT_EYE)]
    assert np.abs(np.array(pupils) - [(222, 192), (305, 188)]).max() < 7
    assert fit.points.dtype == fit.confidence.dtype == np.float32
    assert fit.score > 0.9 and fit.confidence.mean() > 0.7
    assert fit.mode is None and np.isnan(fit.visibility).all()


def test_a_stage_agrees_with_a_plain_reference(fern_file):
    cascade, stage = Cascade.read(fern_file), 4
    crop = np.random.default_rng(0).uniform(0, 255, (96, 96)).astype(np.float32)
    start = fern_file.arrays["starts"][1]
    anchors, places, pairs, thresholds, answers, units = (a[stage] for a in cascade.stages)
    turn = similarity(cascade.mean, start)[:, :2]
    a, b = start[anchors.T]
    at = a + places[:, :1] * (b - a) + places[:, 1:] @ turn.T
    pool = map_coordinates(crop, at.T[::-1], order=1, mode="nearest")
    pool /= pool.std() + NOISE
    bits = pool[pairs[..., 0]] - pool[pairs[..., 1]] > thresholds
    total = answers[np.arange(len(bits)), bits @ 2 ** np.arange(DEPTH)[::-1]].sum(axis=0)
    expected = start + (total * units @ cascade.motions).reshape(68, 2) @ turn.T
    assert np.abs(expected - start).max() > 0.5
    assert np.allclose(run_stages(cascade, crop, start, stage, stage + 1), expected, atol=1e-3)


@pytest.mark.parametrize(("degrees", "told"), [(80, 80), (-150, -150), (30, 0), (-30, 0)])
def test_a_rolled_face_is_fitted(ferns, portrait, fit, degrees, told):
    picture, truth = warped(portrait, fit.points, degrees)
    assert error(ferns.start(picture, bounds(truth), math.radians(told)).points, truth) < 0.05


def test_contrast_hardly_matters(ferns, portrait, fit):
    dim = ArrayPicture(portrait // 6 + 20)
    assert error(ferns.start(dim, BOX).points, fit.points) < 0.025


def test_a_face_over_the_edge_is_fitted_and_its_lost_points_doubted(ferns, portrait, fit):
    cut = ferns.start(ArrayPicture(portrait[:295]), BOX)
    assert metrics.point_errors(cut.points, fit.points)[17:48].mean() < 0.04
    assert cut.confidence[7:10].mean() < fit.confidence[7:10].mean() - 0.1


def test_a_moving_face_is_followed_without_drift(ferns, portrait, fit):
    followed = fit
    for frame in range(120):
        swing = math.sin(frame / 8)
        picture, truth = warped(portrait, fit.points, 40 * swing, (70 * swing, frame))
        followed = ferns.follow(picture, followed, followed.points)
        assert error(followed.points, truth) < 0.06
        assert followed.score > 0.7


def test_the_score_falls_when_the_face_goes(ferns, portrait, fit):
    noise = np.random.default_rng(0).integers(256, size=portrait.shape, dtype=np.uint8)
    for image in (noise, np.zeros_like(portrait), portrait[::-1], portrait[280:]):
        lost = ferns.follow(ArrayPicture(image), fit, fit.points)
        assert lost.score < 0.3 and lost.confidence.mean() < 0.4


@given(seed=st.floats(width=32), spread=st.floats(width=32), size=st.integers(1, 40))
def test_any_seed_gives_probabilities_or_is_refused(ferns, fern_file, seed, spread, size):
    with np.errstate(all="ignore"):
        points = fern_file.arrays["mean"] * np.float32(spread) + np.float32(seed)
    try:
        fit = ferns.follow(ArrayPicture(np.eye(size, dtype=np.uint8)), None, points)
    except ModelError:
        assert not 1e-3 < abs(spread) < 1e6 or not abs(seed) < 1e3
        return
    assert 0 <= fit.score < 0.3
    assert ((fit.confidence >= 0) & (fit.confidence <= 1)).all()


@pytest.mark.parametrize(
    ("names", "damage"),
    [
        ("anchors", lambda array: array + 1),
        ("pairs", lambda array: -array.astype(int)),
        ("answers", lambda array: array[:, :, :-1]),
        ("thresholds", lambda array: array[:, :-1]),
        ("motions", lambda array: array[:5]),
        ("starts", lambda array: array[:0]),
        ("anchors places pairs thresholds answers units", lambda array: array[:2]),
    ],
)
def test_a_model_that_would_be_read_out_of_bounds_is_refused(fern_file, names, damage):
    damaged = {name: damage(fern_file.arrays[name]) for name in names.split()}
    with pytest.raises(ModelError):
        FernModel(ModelFile("ferns", {}, fern_file.arrays | damaged))
