import copy
import dataclasses
import pickle

import cv2
import numpy as np
import pytest

from tracker import Detection, InputError, Landmarker, ModelError, Tracker
from tracker.markup import eye_distance
from tracker.model_file import FORMAT, ModelFile, locate, read_model_file
from tracker.shipped import LANDMARK_MODELS
from tracker.training.evaluation.metrics import point_errors

BOX = (172, 165, 352, 335)


@pytest.fixture(scope="module")
def landmarker():
    return Landmarker()


@pytest.mark.parametrize("model", LANDMARK_MODELS)
def test_every_model_finds_the_portraits_eyes_and_mouth(portrait, model):
    (face,) = Landmarker(model).detect(portrait)
    parts = [
        face.points[part].mean(axis=0) for part in (slice(36, 42), slice(42, 48), slice(48, 68))
    ]
    assert np.abs(np.subtract(parts, [(222, 192), (305, 188), (266, 277)])).max() < 8
    assert (
        face.points.dtype == np.float32 and face.score > 0.8 and face.confidence[17:].mean() > 0.7
    )
    assert (face.mode is None) == (model == "ferns")
    assert np.isnan(face.visibility).all() == (model != "default")


@pytest.mark.parametrize("model", LANDMARK_MODELS)
def test_the_score_rejects_what_is_no_face(portrait, model):
    assert Landmarker(model).fit(portrait, (20, 400, 200, 580)).score < 0.3


def test_every_form_of_array_gives_the_same_face(landmarker, portrait):
    read_only = portrait.copy()
    read_only.setflags(write=False)
    grey = cv2.cvtColor(portrait, cv2.COLOR_BGR2GRAY)
    expected = landmarker.detect(portrait)[0].points
    for image in (
        grey,
        grey[..., None],
        cv2.cvtColor(portrait, cv2.COLOR_BGR2BGRA),
        np.asfortranarray(portrait),
        read_only,
    ):
        assert point_errors(landmarker.detect(image)[0].points, expected).mean() < 0.01


@pytest.mark.parametrize("degrees", [45, 90, 180, -120])
def test_a_boxed_face_is_fitted_at_any_roll(landmarker, portrait, degrees):
    turn = cv2.getRotationMatrix2D((262, 250), degrees, 1)
    expected = landmarker.fit(portrait, BOX).points @ turn[:, :2].T + turn[:, 2]
    face = landmarker.fit(
        cv2.warpAffine(portrait, turn, (512, 600)), (*expected.min(axis=0), *expected.max(axis=0))
    )
    assert point_errors(face.points, expected).mean() < 0.02


def test_faces_count_from_the_largest_down_to_40_pixels_in_1080p(landmarker, portrait):
    image = np.full((1080, 1920, 3), 90, np.uint8)
    for zoom, x, y in ((0.22, 1500, 700), (1.5, 30, 50), (0.5, 1000, 200)):
        small = cv2.resize(portrait, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        image[y : y + len(small), x : x + small.shape[1]] = small
    faces = landmarker.detect(image)
    assert [face.id for face in faces] == [0, 1, 2]
    assert [eye_distance(face.points) for face in faces] == pytest.approx(
        np.array([1.5, 0.5, 0.22]) * 116, rel=0.1
    )


def test_covered_and_missing_points_are_marked(landmarker, portrait):
    covered = landmarker.fit(cv2.circle(portrait.copy(), (265, 290), 55, (40, 160, 200), -1), BOX)
    assert covered.visibility[48:].max() < 0.5 < covered.visibility[36:48].min()
    assert (
        covered.confidence[48:].mean() < landmarker.fit(portrait, BOX).confidence[48:].mean() - 0.1
    )
    cut = landmarker.fit(portrait[:, :320], BOX)
    assert cut.visibility[14] == 0 and cut.visibility[36] > 0.9


def test_a_face_cannot_be_changed_and_nor_can_its_copies(landmarker, portrait):
    face = landmarker.fit(portrait, BOX)
    for each in (face, copy.deepcopy(face), pickle.loads(pickle.dumps(face))):
        with pytest.raises(dataclasses.FrozenInstanceError):
            each.id = 3
        arrays = (
            each.points,
            each.confidence,
            each.visibility,
            each.pose.rotation,
            each.pose.translation,
        )
        assert not any(array.flags.writeable for array in arrays)


@pytest.mark.parametrize("model", ["default", "lgbp"])
def test_the_evidence_shows_votes_gathering_on_their_points(portrait, model):
    face = Landmarker(model, explain=True).fit(portrait, BOX)
    regions, point, locations, votes, _ = face.evidence
    assert regions.shape == (68, 3) and set(point) == set(range(68))
    before, after = (
        np.linalg.norm(places - face.points[point], axis=1).mean() for places in (locations, votes)
    )
    assert after < 0.6 * before


def test_users_can_bring_a_detector(portrait):
    class Fixed:
        def detect(self, image):
            return [Detection(BOX)]

    blue = np.ascontiguousarray(portrait[..., 0])
    assert (
        len(Landmarker(detector=Fixed()).detect(blue))
        == len(Tracker(detector=Fixed()).update(blue, 0))
        == 1
    )


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (None, "list of Detection"),
        ([BOX], "list of Detection"),
        ([Detection((300, 200, 90, 90))], "left < right"),
        ([Detection(BOX, 1, np.inf)], "inf"),
    ],
)
def test_a_detectors_wrong_answer_is_named(portrait, answer, words):
    class Wrong:
        def detect(self, image):
            return answer

    with pytest.raises(InputError, match=words):
        Landmarker(detector=Wrong()).detect(portrait)


@pytest.mark.parametrize(
    ("image", "words"),
    [
        (None, "None"),
        ("face.jpg", "str"),
        (np.zeros((9, 9, 3)), "float64"),
        (np.zeros((0, 9, 3), np.uint8), "empty"),
        (np.zeros((3, 90, 90), np.uint8), r"\(3, 90, 90\)"),
    ],
)
def test_a_wrong_array_is_named(landmarker, image, words):
    for call in (landmarker.detect, lambda image: landmarker.fit(image, BOX), Tracker().update):
        with pytest.raises(InputError, match=words):
            call(image)


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 3)])
def test_a_tiny_picture_has_no_face(landmarker, shape):
    assert landmarker.detect(np.zeros(shape, np.uint8)) == []


@pytest.mark.parametrize(
    "box", [(1, 2, 3), None, (300, 100, 200, 200), (0, 0, np.nan, 9), (900, 0, 990, 90)]
)
def test_a_wrong_box_is_named(landmarker, portrait, box):
    with pytest.raises(InputError, match="box"):
        landmarker.fit(portrait, box)


@pytest.mark.parametrize("model", ["default", "lgbp"])
def test_a_model_with_any_array_cut_short_is_refused(tmp_path, model):
    file = read_model_file(locate(model))
    for name, array in file.arrays.items():
        with (tmp_path / "cut.npz").open("wb") as out:
            header = b'{"format": 1, "method": "%b", "settings": {}}' % file.method.encode()
            np.savez(
                out, header=np.frombuffer(header, np.uint8), **{**file.arrays, name: array[:-1]}
            )
        with pytest.raises(ModelError, match=r"cut\.npz"):
            Landmarker(tmp_path / "cut.npz")


def test_a_missing_or_newer_model_is_named(tmp_path, monkeypatch):
    with pytest.raises(ModelError, match=r"best: no such model.*lgbp"):
        Landmarker("best")
    with monkeypatch.context() as future:
        future.setattr("tracker.model_file.FORMAT", FORMAT + 1)
        ModelFile("ferns", {}, {}).write(tmp_path / "new.npz")
    with pytest.raises(ModelError, match=r"new\.npz.*newer"):
        Landmarker(tmp_path / "new.npz")
