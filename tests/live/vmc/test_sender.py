"""What a receiver's avatar does, when we know nothing about it."""

import math

import numpy as np
import pytest

from tests.kit import make_face, turn
from tests.live.vmc.puppet import SKELETON
from tracker import Gaze
from tracker.details.shapes import SHAPES
from tracker.live.vmc.avatar import MAX_GAZE
from tracker.live.vmc.sender import RELAX

# Unity's axes, in which a VRM avatar stands upright and faces forwards.
RIGHT, UP, FORWARD = np.eye(3)
AHEAD, SHUT = np.array([0.0, 0, -1]), np.full(3, np.nan)
REST = dict.fromkeys(SHAPES, 0.0)
SIN, COS = math.sin(math.radians(20)), math.cos(math.radians(20))
EYE = 20 / MAX_GAZE * 10  # degrees of eye bone for 20 of gaze


def face(rotation=None, gaze=AHEAD, id=0, **shapes):
    return make_face(id=id, rotation=rotation, gaze=Gaze(gaze, 1.0), expression=REST | shapes)


@pytest.mark.parametrize(
    ("axis", "bone_axis", "expected"),
    [("y", FORWARD, (SIN, 0, COS)), ("x", FORWARD, (0, -SIN, COS)), ("z", UP, (-SIN, COS, 0))],
    ids=["to the right", "down", "towards the left shoulder"],
)
def test_the_avatars_head_turns_as_the_subjects(show, axis, bone_axis, expected):
    head = show(face(turn(axis, 20))).turn("Head")
    assert head.apply(bone_axis) == pytest.approx(expected, abs=1e-6)


def test_the_head_stays_on_its_neck_and_the_eyes_in_the_head(show):
    puppet = show(face())
    for name in ("Head", "LeftEye", "RightEye"):
        assert puppet.place(name)[1] == pytest.approx(SKELETON[name][1][1], abs=0.03)
    assert puppet.place("LeftEye")[0] < 0 < puppet.place("RightEye")[0]


def test_the_arms_hang_even_before_anyone_is_seen(show):
    puppet = show()
    left, right = puppet.place("LeftHand"), puppet.place("RightHand")
    assert left == pytest.approx(right * (-1, 1, 1))
    assert 0.15 < right[0] < 0.35 and right[1] < 0.9


@pytest.mark.parametrize(
    ("head", "gaze", "expected"),
    [
        (None, (-SIN, 0, -COS), (EYE, 0)),
        (None, (0, -SIN, -COS), (0, -EYE)),
        (turn("y", 20), AHEAD, (-EYE, 0)),
        (turn("z", 90), (-SIN, 0, -COS), (0, EYE)),
        (turn("y", 70), AHEAD, (-10, 0)),
    ],
    ids=["to the right", "up", "from a turned head", "lying on the left ear", "past VRM's range"],
)
def test_eyes_turn_within_the_head(show, head, gaze, expected):
    puppet = show(face(head, np.array(gaze)))
    for eye in ("LeftEye", "RightEye"):
        assert puppet.eye(eye) == pytest.approx(expected, abs=1e-4)


def test_shut_eyes_stay_where_they_looked(show):
    assert not show(face(gaze=SHUT)).eye().any()
    show(face(gaze=turn("y", 20) @ AHEAD))
    show(face(gaze=turn("x", 25) @ AHEAD, eyeBlinkLeft=0.7, eyeBlinkRight=0.7))
    puppet = show(face(gaze=SHUT, eyeBlinkLeft=1.0, eyeBlinkRight=0.75))
    assert puppet.eye() == pytest.approx((EYE, 0))
    assert (puppet.shapes["Blink_L"], puppet.shapes["Blink_R"]) == (1, 0.75)


def test_without_details_the_eyes_and_face_are_left_to_the_receiver(show, subject):
    subject.neutral = make_face()
    puppet = show(make_face())
    assert (puppet.sent, puppet.shapes) == ({"Head", "LeftUpperArm", "RightUpperArm"}, {})


def test_with_no_face_the_avatar_holds_still_and_then_relaxes(show):
    assert show(time=5).shapes == {}
    show(face(turn("y", 20), jawOpen=1.0), time=6)
    assert show(time=6.1).shapes["A"] == 1
    puppet = show(time=6.1 + RELAX)
    assert not any(puppet.shapes.values())
    assert puppet.turn("Head").apply(FORWARD) == pytest.approx((SIN, 0, COS))


def test_a_neutral_face_is_sent_as_rest_and_keeps_its_range(show, subject):
    subject.neutral = face(turn("x", 15), turn("y", 10) @ AHEAD, browDownLeft=0.5, jawOpen=0.2)
    puppet = show(subject.neutral)
    assert max(puppet.turn(bone).magnitude() for bone in ("Head", "LeftEye")) < 1e-6
    assert not any(puppet.shapes.values())
    shapes = show(face(browDownLeft=1.0, jawOpen=0.6)).shapes
    assert (shapes["BrowDownLeft"], shapes["JawOpen"]) == (1, 0.5)


def test_a_blink_while_zeroing_costs_neither_blinks_nor_gaze(show, subject):
    subject.neutral = face(gaze=SHUT, eyeBlinkLeft=1.0)
    puppet = show(face(gaze=turn("y", 20) @ AHEAD, eyeBlinkLeft=1.0))
    assert puppet.eye() == pytest.approx((EYE, 0))
    assert puppet.shapes["Blink_L"] == 1


@pytest.mark.parametrize(
    ("shapes", "expected"),
    [
        ("arkit", {"EyeBlinkLeft"}),
        ("vrm", {"Blink_L"}),
        ("both", {"EyeBlinkLeft", "Blink_L"}),
        ("auto", {"EyeBlinkLeft", "Blink_L"}),
    ],
)
def test_the_sets_of_shapes(connect, shapes, expected):
    sent = connect(shapes=shapes)(face(eyeBlinkLeft=1.0)).shapes
    assert {name for name in sent if sent[name]} == expected
    assert all(name[0].isupper() for name in sent)


def test_a_mirrored_avatar_moves_as_the_mirror_image_of_the_subject_would(connect):
    def acted(side, left, right):
        head = turn("x", 10) @ turn("y", 25 * side) @ turn("z", 15 * side)
        shapes = {f"eyeBlink{left}": 1.0, f"eyeLookOut{right}": 0.5, f"mouth{left}": 0.7}
        return face(head, turn("y", 5 * side) @ AHEAD, **shapes)

    mirrored = connect(mirror=True)(acted(1, "Left", "Right"))
    plain = connect()(acted(-1, "Right", "Left"))
    assert mirrored.shapes == plain.shapes
    for bone in SKELETON:
        assert mirrored.turn(bone).as_matrix() == pytest.approx(plain.turn(bone).as_matrix())


def test_each_person_has_their_own_resting_lips(show):
    show(face())
    assert show(face(mouthPucker=0.55)).shapes["U"] > 0.4
    assert show(face(mouthPucker=0.55, id=1)).shapes["U"] == 0


def test_the_gain_moves_only_the_mouth(connect):
    speaking = face(jawOpen=0.125, eyeBlinkLeft=0.25, mouthSmileLeft=0.75, mouthSmileRight=0.75)
    plain, loud = connect()(speaking).shapes, connect(mouth_gain=2)(speaking).shapes
    assert loud["JawOpen"] == 0.25 and loud["A"] == pytest.approx(2 * plain["A"])
    assert loud["MouthSmileLeft"] == 1
    assert all(loud[name] == plain[name] > 0 for name in ("EyeBlinkLeft", "Blink_L", "Joy"))
