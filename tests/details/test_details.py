"""Through the public API, on a portrait whose eyes and mouth are warped to order."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.details.acting import fitted, pulled
from tracker import Landmarker, Tracker
from tracker.details.shapes import SHAPES
from tracker.markup import LEFT_EYE, RIGHT_EYE
from tracker.media.frame import ArrayFrame
from tracker.shipped import LANDMARK_MODELS
from tracker.tracking.offline import track_ahead
from tracker.training.data.views import CANVAS
from tracker.training.details.corpus import coded_faces
from tracker.training.details.expression_labels import ACTION_UNITS
from tracker.training.synthetic.turning import Head

EYES = {"Right": list(RIGHT_EYE), "Left": list(LEFT_EYE)}
STILL = [shape for shape in SHAPES if not shape.startswith("eyeLook")]


def with_shut(view, *sides):
    """The picture with skin drawn over these eyes, and a line of lashes along each lower lid."""
    picture = view.picture
    for eye in (view.points[EYES[side]] for side in sides):
        mask = cv2.fillPoly(np.zeros_like(picture), [eye.round().astype(np.int32)], 255)
        picture = cv2.inpaint(picture, cv2.dilate(mask, np.ones((7, 7))), 3, cv2.INPAINT_TELEA)
        lashes = (16 * (eye[[0, 5, 4, 3]] + [(0, 0), (0, 1), (0, 1), (0, 0)])).astype(np.int32)
        cv2.polylines(picture, [lashes], False, 50, 1, cv2.LINE_AA, 4)
    return cv2.GaussianBlur(picture, (0, 0), 0.6)


def with_lids_at(view, share):
    """The picture with both upper lids drawn down, until this share of each eye shows."""
    picture, shut = view.picture, with_shut(view, *EYES)
    for eye in (view.points[points] for points in EYES.values()):
        lid = share * eye[:4] + (1 - share) * eye[[0, 5, 4, 3]]
        skin = np.vstack([eye[:4] - (0, 3), lid[::-1]]).round().astype(np.int32)
        picture = np.where(cv2.fillPoly(np.zeros_like(picture), [skin], 255), shut, picture)
        cv2.polylines(picture, [(16 * lid).astype(np.int32)], False, 50, 1, cv2.LINE_AA, 4)
    return cv2.GaussianBlur(picture, (0, 0), 0.5)


def lid_gap(eye):
    return np.linalg.norm(eye[[1, 2]] - eye[[5, 4]], axis=1).mean() / np.ptp(eye[:, 0])


def other_side(shape):
    return shape.replace("Left", "?").replace("Right", "Left").replace("?", "Right")


@pytest.mark.parametrize("model", LANDMARK_MODELS)
def test_every_model_tells_a_smile_and_finds_the_irises(model, portrait, astronaut):
    calm, happy = (Landmarker(model).detect(image)[0] for image in (portrait, astronaut))
    assert list(happy.expression) == list(SHAPES)
    assert happy.expression["mouthSmileLeft"] > 0.6 > 0.3 > calm.expression["mouthSmileLeft"]
    assert happy.irises.dtype == np.float32
    assert np.abs(happy.irises - [(203.5, 101), (246.5, 103.5)]).max() < 1.5
    assert np.linalg.norm(happy.gaze.direction) == pytest.approx(1)
    assert happy.gaze.confidence > 0.5


def test_without_details_they_are_unknown_and_only_eyes_and_lips_differ(landmarker, astronaut):
    bare, whole = Landmarker(details=False).detect(astronaut)[0], landmarker.detect(astronaut)[0]
    unknown = [*bare.irises.ravel(), bare.gaze.yaw, bare.gaze.pitch, bare.gaze.confidence]
    assert np.isnan(unknown).all() and bare.expression == {}
    assert np.flatnonzero((bare.points != whole.points).any(axis=1)).tolist() == [*range(36, 68)]
    assert np.flatnonzero(bare.confidence != whole.confidence).tolist() == [*range(48, 68)]
    assert pickle.loads(pickle.dumps(Tracker(details=False))).update(astronaut)[0].expression == {}


def test_details_are_read_only_and_can_be_copied(landmarker, astronaut):
    face = landmarker.detect(astronaut)[0]
    for twin in (face, pickle.loads(pickle.dumps(face)), copy.deepcopy(face)):
        assert twin.expression == face.expression and twin.gaze.yaw == face.gaze.yaw
        assert not twin.irises.flags.writeable and not twin.gaze.direction.flags.writeable
        with pytest.raises(TypeError):
            twin.expression["jawOpen"] = 1


def test_threads_do_not_mix_faces_up(landmarker, portrait, astronaut):
    def shapes(image):
        return landmarker.detect(image)[0].expression

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(shapes, [portrait, astronaut] * 20))
    assert found == [shapes(portrait), shapes(astronaut)] * 20


def test_mirroring_swaps_the_sides_and_negates_yaw(landmarker, smiling):
    aside = pulled(smiling.picture, fitted(landmarker, *smiling[:2]).irises, (-2.5, 0), 7)
    picture = pulled(aside, smiling.points[[48]], (2, 6), 14)
    face, image = (landmarker.detect(each)[0] for each in (picture, picture[:, ::-1]))
    assert face.gaze.yaw > 5
    assert image.gaze.yaw == pytest.approx(-face.gaze.yaw, abs=3)
    assert image.gaze.pitch == pytest.approx(face.gaze.pitch, abs=3)
    assert np.abs((CANVAS - 1, 0) + image.irises[::-1] * (-1, 1) - face.irises).max() < 0.5
    for shape in SHAPES:
        assert image.expression[other_side(shape)] == pytest.approx(
            face.expression[shape], abs=0.15
        )


@pytest.mark.parametrize(
    ("by", "angle", "sign", "rising"),
    [
        ((-2.5, 0), "yaw", 1, ("eyeLookOutRight", "eyeLookInLeft")),
        ((2.5, 0), "yaw", -1, ("eyeLookInRight", "eyeLookOutLeft")),
        ((0, 2), "pitch", 1, ("eyeLookDownRight", "eyeLookDownLeft")),
        ((0, -2), "pitch", -1, ("eyeLookUpRight", "eyeLookUpLeft")),
    ],
)
def test_the_gaze_follows_the_irises(landmarker, smiling, by, angle, sign, rising):
    before = fitted(landmarker, *smiling[:2])
    after = fitted(landmarker, pulled(smiling.picture, before.irises, by, 7), smiling.points)
    assert sign * (getattr(after.gaze, angle) - getattr(before.gaze, angle)) > 5
    assert all(after.expression[shape] > before.expression[shape] for shape in rising)


@pytest.mark.parametrize(("shut", "opened"), [("Right", "Left"), ("Left", "Right")])
def test_a_wink_shuts_one_eye(landmarker, smiling, shut, opened):
    face = fitted(landmarker, with_shut(smiling, shut), smiling.points)
    assert face.expression[f"eyeBlink{shut}"] > 0.7 > 0.2 > face.expression[f"eyeBlink{opened}"]
    assert lid_gap(face.points[EYES[shut]]) < 0.08 < 0.2 < lid_gap(face.points[EYES[opened]])
    assert np.isnan(face.irises[:, 0]).tolist() == [side == shut for side in EYES]


def test_a_blink_rises_by_degrees_and_the_look_down_outlasts_the_irises(landmarker, smiling):
    faces = [fitted(landmarker, with_lids_at(smiling, s), smiling.points) for s in (1, 0.75, 0.45)]
    faces.append(fitted(landmarker, with_shut(smiling, *EYES), smiling.points))
    blinks = [face.expression["eyeBlinkLeft"] for face in faces]
    assert blinks == sorted(blinks)
    assert blinks[0] < 0.1 and 0.3 < blinks[2] < 0.8 and blinks[-1] > 0.85
    assert np.isnan(faces[-1].irises).all()
    assert faces[-1].expression["eyeLookDownLeft"] > faces[0].expression["eyeLookDownLeft"] + 0.3


@pytest.mark.parametrize(
    ("shape", "points", "by"),
    [("mouthSmile", [48], (-4, -6)), ("browOuterUp", [17, 19], (0, -9))],
)
def test_each_side_moves_apart(landmarker, neutral, smiling, shape, points, by):
    neutral = neutral if shape == "mouthSmile" else smiling  # the other's brows are under a hat
    picture = pulled(neutral.picture, neutral.points[points].mean(axis=0)[None], by, 13)
    before, after = (
        fitted(landmarker, p, neutral.points).expression for p in (neutral[0], picture)
    )
    right, left = (after[shape + side] - before[shape + side] for side in EYES)
    assert right > max(0.1, 2 * left)


def test_the_gaze_is_unsure_of_shut_tiny_and_covered_eyes(landmarker, smiling):
    picture, points, _ = smiling
    assert fitted(landmarker, picture, points).gaze.confidence > 0.7
    tiny = cv2.resize(picture, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    assert fitted(landmarker, tiny, points / 4).gaze.confidence < 0.25
    covered = picture.copy()
    (left, top), (right, bottom) = points[36:48].min(axis=0) - 8, points[36:48].max(axis=0) + 8
    covered[int(top) : int(bottom), int(left) : int(right)] = 20
    for blind in (covered, with_shut(smiling, *EYES)):
        face = fitted(landmarker, blind, points)
        assert np.isnan([*face.irises.ravel(), face.gaze.yaw]).all() and face.gaze.confidence == 0
    hidden = fitted(landmarker, covered, points).expression
    assert hidden["eyeLookDownLeft"] == 0 and hidden["eyeBlinkLeft"] < 0.1


def test_a_neutral_face_stays_neutral_when_turned_dark_or_small(landmarker, neutral):
    picture, points, _ = neutral
    head, backdrop = Head(points), np.full_like(picture, 90)
    small = cv2.resize(picture, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)
    copies = [head.turned(neutral, yaw, 0, backdrop)[:2] for yaw in (-45, 45)]
    copies += [(picture // 6, points), (small, 0.4 * points)]
    before, *others = (fitted(landmarker, *each).expression for each in (neutral[:2], *copies))
    moves = [[abs(after[shape] - before[shape]) for shape in STILL] for after in others]
    assert np.mean(moves, axis=0).max() < 0.15


def test_a_turned_eye_lowers_the_gazes_confidence(landmarker, smiling):
    turned = Head(smiling.points).turned(smiling, 65, 0, np.full_like(smiling.picture, 90))
    ahead, aside = (fitted(landmarker, *view[:2]).gaze for view in (smiling, turned))
    assert aside.confidence < 0.7 * ahead.confidence


def test_stretched_pixels_change_nothing(landmarker, smiling):
    square = landmarker.detect(smiling.picture)[0]
    wide = cv2.resize(smiling.picture, None, fx=2, fy=1, interpolation=cv2.INTER_CUBIC)
    face = landmarker.detect(ArrayFrame(0, 0.0, wide, pixel_aspect=0.5))[0]
    assert np.abs((face.irises - (0.5, 0)) / (2, 1) - square.irises).max() < 0.5
    assert face.gaze.direction == pytest.approx(square.gaze.direction, abs=0.08)
    assert dict(face.expression) == pytest.approx(dict(square.expression), abs=0.15)


@pytest.mark.parametrize("offline", [False, True])
def test_smoothing_steadies_the_details_and_keeps_a_blink(smiling, offline):
    rng, shut = np.random.default_rng(0), with_shut(smiling, *EYES)
    pictures = np.array([shut if n in (45, 46) else smiling.picture for n in range(55)])
    noisy = (pictures + rng.normal(0, 3, pictures.shape)).clip(0, 255).astype(np.uint8)
    frames = [ArrayFrame(n, n / 30, image) for n, image in enumerate(noisy)]

    def series(smooth):
        tracker = Tracker(smooth=smooth)
        live = ((frame, tracker.update(frame, frame.time)) for frame in frames)
        faces = [found[0] for _, found in (track_ahead(tracker, frames) if offline else live)]
        shapes = ("cheekSquintLeft", "eyeBlinkLeft")
        return np.array(
            [[f.gaze.yaw, f.irises[0, 0], *map(f.expression.get, shapes)] for f in faces]
        )

    steady, raw = series(True), series(False)
    assert (steady[15:40, :3].std(axis=0) < 0.7 * raw[15:40, :3].std(axis=0)).all()
    assert np.abs(steady[:, 3] - raw[:, 3]).max() < 0.1
    assert np.flatnonzero(steady[:, 3] > 0.5).tolist() == [45, 46]


@given(st.integers(0, 99), st.floats(-20, 50), st.floats(-20, 50), st.floats(21, 400))
def test_any_box_on_any_picture_gives_values_in_range(landmarker, seed, left, top, size):
    noise = np.random.default_rng(seed).integers(0, 3 * seed + 1, (60, 60)).astype(np.uint8)
    face = landmarker.fit(noise, (left, top, left + size, top + size))
    assert all(0 <= value <= 1 for value in (*face.expression.values(), face.gaze.confidence))
    assert np.isnan(face.gaze.yaw) == np.isnan(face.irises).all()


def test_each_shape_rises_with_its_action_unit_in_people_who_were_held_out(landmarker, data):
    entries = [entry for entry in coded_faces(data) if entry.held_out]
    faces = [landmarker.detect(cv2.imread(str(entry.picture)))[0] for entry in entries]
    for shape, unit in (ACTION_UNITS | {"jawOpen": 27}).items():
        coded = np.array([entry.labels[f"AU{unit}"] == "1" for entry in entries])
        for name in (name for name in SHAPES if name.startswith(shape)):
            values = np.array([face.expression[name] for face in faces])
            assert values[coded].mean() > values[~coded].mean() + 0.1, name
