"""The lips and the blendshapes of speech: on a portrait warped to order, and on real faces."""

import cv2
import numpy as np
import pytest

from tests.details.acting import fitted, pulled
from tracker import Landmarker, open_video, track_file
from tracker.details.refinement import PARTS
from tracker.details.shapes import MOUTH
from tracker.markup import eye_distance, lip_opening
from tracker.shipped import LANDMARK_MODELS
from tracker.training.data.datasets import read_dataset
from tracker.training.evaluation.metrics import reliability
from tracker.training.evaluation.scoring import Evaluation
from tracker.training.run import Run
from tracker.training.synthetic.expressions import _open_mouth, _pucker
from tracker.training.synthetic.turning import Head

LIPS = PARTS["lips"]


def lips_apart(first, second):
    """In pixels."""
    return np.linalg.norm(first.points[LIPS] - second.points[LIPS], axis=1).mean()


def test_a_mouth_at_rest_reads_low(landmarker, neutral):
    expression = fitted(landmarker, *neutral[:2]).expression
    assert max(expression[shape] for shape in MOUTH) < 0.15


@pytest.mark.parametrize("seed", range(3))
def test_a_pucker_is_told_from_an_open_mouth(landmarker, neutral, seed):
    views = (change(neutral, np.random.default_rng(seed)) for change in (_pucker, _open_mouth))
    puckered, opened = (fitted(landmarker, *view[:2]) for view in views)
    assert puckered.expression["mouthPucker"] > opened.expression["mouthPucker"] + 0.2
    assert opened.expression["jawOpen"] > puckered.expression["jawOpen"] + 0.05


def test_left_is_the_subjects_own(landmarker, neutral):
    left, right = (
        fitted(landmarker, pulled(neutral[0], neutral.points[[66]], (by, 0), 24), neutral.points)
        for by in (9, -9)
    )
    assert left.expression["mouthLeft"] > 2 * right.expression["mouthLeft"]
    assert right.expression["mouthRight"] > 2 * left.expression["mouthRight"]


def test_a_covered_mouth_is_at_rest_and_keeps_the_models_lips(landmarker, astronaut):
    plain = landmarker.detect(astronaut)[0]
    covered, middle = astronaut.copy(), plain.points[LIPS].mean(axis=0).round().astype(int)
    cv2.ellipse(covered, middle, (34, 22), 10, 0, 360, (200, 170, 120), -1)
    face, bare = (
        fitted(each, covered, plain.points) for each in (landmarker, Landmarker(details=False))
    )
    assert max(face.expression[shape] for shape in MOUTH) < 0.05
    assert lips_apart(face, bare) < 0.01 * eye_distance(plain.points)
    assert face.confidence[LIPS].mean() < plain.confidence[LIPS].mean() - 0.1


def test_a_profile_keeps_the_models_lips(landmarker, smiling):
    turned = Head(smiling.points).turned(smiling, 75, 0, np.full_like(smiling.picture, 90))
    face, bare = (fitted(each, *turned[:2]) for each in (landmarker, Landmarker(details=False)))
    assert lips_apart(face, bare) < 0.01 * eye_distance(smiling.points)


def test_a_videos_own_planes_give_the_lips_of_its_picture(landmarker, short_clip):
    frame = next(iter(open_video(short_clip)))
    assert frame.chroma is not None
    planar, packed = (landmarker.detect(each)[0] for each in (frame, frame.image))
    assert lips_apart(planar, packed) < 0.005 * eye_distance(packed.points)


@pytest.mark.parametrize("model", LANDMARK_MODELS)
def test_every_model_gains_on_300w_and_stays_calibrated(data, model):
    faces = read_dataset([data / "300w" / "test" / "lfpw"])
    bare, whole = (Evaluation.of(Landmarker(model, details=d), faces, Run()) for d in (False, True))
    assert whole.errors[:, LIPS].mean() < 0.95 * bare.errors[:, LIPS].mean()
    stated = np.array([face.confidence for face in whole.faces])
    assert reliability(stated[:, LIPS], whole.right[:, LIPS]).error < 0.02


def test_quiet_speech_moves_the_jaw_and_a_pucker_stays_shut(data):
    tracks = track_file(data / "video" / "speech.mpg")
    assert np.ptp(tracks.expression["jawOpen"]) > 0.25
    assert tracks.expression["mouthPucker"][28] > 0.5 and lip_opening(tracks.points[28]) < 0.04
