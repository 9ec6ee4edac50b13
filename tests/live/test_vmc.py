"""What an avatar is sent, as python-osc's own server decodes it."""

import math
import threading
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pythonosc.dispatcher import Dispatcher
from pythonosc.osc_server import BlockingOSCUDPServer
from scipy.spatial.transform import Rotation

from tests.kit import lear, make_face, turn, until
from tests.live.test_opentrack import frame_at
from tracker import Gaze
from tracker.details.shapes import SHAPES
from tracker.live.subject import Subject
from tracker.live.vmc import RELAX, VmcSender
from tracker.live.vrm import presets
from tracker.pose.model import head_model

# Unity's axes, in which a VRM avatar stands upright and faces forwards.
RIGHT, UP, FORWARD = np.eye(3)
AHEAD, SHUT = np.array([0.0, 0, -1]), np.full(3, np.nan)
REST = dict.fromkeys(SHAPES, 0.0)
SIN, COS = math.sin(math.radians(20)), math.cos(math.radians(20))
# The specification's argument types.
TYPES = {
    "/VMC/Ext/OK": [int],
    "/VMC/Ext/T": [float],
    "/VMC/Ext/Bone/Pos": [str, *[float] * 7],
    "/VMC/Ext/Blend/Val": [str, float],
    "/VMC/Ext/Blend/Apply": [],
}


class Marionette(BlockingOSCUDPServer):
    """Keeps each packet's messages."""

    def __init__(self):
        self.packets, dispatcher = [], Dispatcher()
        dispatcher.set_default_handler(lambda *message: self.messages.append(message))
        super().__init__(("127.0.0.1", 0), dispatcher)
        self.timeout = 10

    def finish_request(self, *request):
        self.messages = []
        super().finish_request(*request)
        self.packets.append(self.messages)


def applied(messages):
    """The bones' rotations and the shapes' values, once the messages are found to be in form."""
    assert messages[0] == ("/VMC/Ext/OK", 1)
    bones, waiting, shapes = {}, {}, {}
    for address, *values in messages:
        assert list(map(type, values)) == TYPES[address]
        if address.endswith("Pos"):
            assert np.linalg.norm(values[4:]) == pytest.approx(1)
            bones[values[0]] = Rotation.from_quat(values[4:])  # x, y, z, w, as Unity's
        elif address.endswith("Val"):
            assert 0 <= values[1] <= 1
            waiting[values[0]] = values[1]
        elif address.endswith("Apply"):
            shapes |= waiting
    return bones, shapes


@pytest.fixture
def marionette():
    with Marionette() as server:
        yield server


@pytest.fixture
def subject():
    return Subject()


@pytest.fixture
def show(marionette, subject, request):
    shapes = getattr(request, "param", "both")
    with closing(VmcSender(marionette.server_address, subject, shapes)) as sender:

        def show(*faces, time=0):
            for sink in (subject, sender):
                sink.write(frame_at(time), list(faces))
            marionette.handle_request()
            return applied(marionette.packets.pop())

        yield show


def face(rotation=None, gaze=AHEAD, id=0, mouth=1.0, **shapes):
    points = head_model().basis[0].T.copy()
    points[48:, 0] *= mouth
    details = {"gaze": Gaze(gaze, 1.0), "expression": REST | shapes}
    return make_face(id=id, rotation=rotation, points_3d=points, **details)


@pytest.mark.parametrize(
    ("axis", "bone_axis", "expected"),
    [("y", FORWARD, (SIN, 0, COS)), ("x", FORWARD, (0, -SIN, COS)), ("z", UP, (-SIN, COS, 0))],
    ids=["to the right", "down", "towards the left shoulder"],
)
def test_the_avatars_head_turns_as_the_subjects(show, axis, bone_axis, expected):
    bones, _ = show(face(turn(axis, 20)))
    assert bones["Head"].apply(bone_axis) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("head", "gaze", "expected"),
    [
        (None, (-SIN, 0, -COS), (SIN, 0, COS)),
        (None, (0, -SIN, -COS), (0, SIN, COS)),
        (turn("y", 20), AHEAD, (-SIN, 0, COS)),
        (turn("z", 90), (-SIN, 0, -COS), (0, -SIN, COS)),
    ],
    ids=["to the right", "up", "on the camera from a turned head", "lying on the left ear"],
)
def test_eyes_turn_within_the_head(show, head, gaze, expected):
    bones, _ = show(face(head, np.array(gaze)))
    for eye in ("LeftEye", "RightEye"):
        assert bones[eye].apply(FORWARD) == pytest.approx(expected, abs=1e-6)


def test_shut_eyes_stay_where_they_looked(show):
    assert show(face(gaze=SHUT))[0]["LeftEye"].magnitude() == 0
    show(face(gaze=turn("y", 20) @ AHEAD))
    show(face(gaze=turn("x", 25) @ AHEAD, eyeBlinkLeft=0.6, eyeBlinkRight=0.6))
    bones, shapes = show(face(gaze=SHUT, eyeBlinkLeft=1.0, eyeBlinkRight=0.75))
    assert bones["LeftEye"].apply(FORWARD) == pytest.approx((SIN, 0, COS))
    assert (shapes["Blink_L"], shapes["Blink_R"]) == (1, 0.75)


def test_without_details_only_the_head_moves(show, subject):
    subject.neutral = make_face()
    bones, shapes = show(make_face())
    assert (list(bones), shapes) == (["Head"], {})


def test_with_no_face_the_avatar_holds_still_and_then_relaxes(show):
    assert show(time=5) == ({}, {})
    _, shapes = show(face(jawOpen=1.0), time=6)
    assert show(time=6.1) == ({}, {})
    assert show(time=6.1 + RELAX) == ({}, dict.fromkeys(shapes, 0))


def test_a_neutral_face_is_sent_as_rest_and_keeps_its_range(show, subject):
    subject.neutral = face(turn("x", 15), turn("y", 10) @ AHEAD, browDownLeft=0.5, jawOpen=0.2)
    bones, shapes = show(subject.neutral)
    assert max(bone.magnitude() for bone in bones.values()) < 1e-6
    assert not any(shapes.values())
    _, shapes = show(face(browDownLeft=1.0, jawOpen=0.6))
    assert (shapes["browDownLeft"], shapes["jawOpen"]) == (1, 0.5)


def test_a_blink_while_zeroing_costs_neither_blinks_nor_gaze(show, subject):
    subject.neutral = face(gaze=SHUT, eyeBlinkLeft=1.0)
    bones, shapes = show(face(gaze=turn("y", 20) @ AHEAD, eyeBlinkLeft=1.0))
    assert bones["LeftEye"].apply(FORWARD) == pytest.approx((SIN, 0, COS))
    assert shapes["Blink_L"] == 1


@pytest.mark.parametrize(
    ("show", "names"),
    [("arkit", REST), ("vrm", presets(REST)), ("both", REST | presets(REST))],
    indirect=["show"],
)
def test_the_sets_of_shapes(show, names):
    assert show(face())[1] == names


@pytest.mark.parametrize(
    ("preset", "shapes"),
    [
        ("A", ["jawOpen"]),
        ("I", ["mouthLowerDownLeft", "mouthLowerDownRight"]),
        ("E", ["jawOpen", "mouthLowerDownLeft", "mouthLowerDownRight"]),
        ("Joy", ["mouthSmileLeft", "mouthSmileRight"]),
        ("LookLeft", ["eyeLookOutLeft", "eyeLookInRight"]),
    ],
)
def test_presets(preset, shapes):
    assert presets(REST | dict.fromkeys(shapes, 1.0)) == presets(REST) | {preset: 1}


def test_lips_are_rounded_when_narrower_than_that_persons_usually_are(show):
    for _ in range(5):
        assert show(face())[1]["U"] == 0
    assert show(face(mouth=0.8))[1]["U"] == 1
    assert show(face(mouth=0.8, jawOpen=1.0))[1]["O"] == 1
    assert show(face(mouth=0.8, id=1))[1]["U"] == 0


@given(st.fixed_dictionaries(dict.fromkeys(SHAPES, st.floats(0, 1))), st.floats(0, 1))
def test_vowels_never_add_up_past_one_mouth(shapes, rounded):
    found = presets(shapes, rounded)
    assert all(0 <= value <= 1 for value in found.values())
    assert sum(found[vowel] for vowel in "AIUEO") <= 1 + 1e-9


def test_every_packet_of_a_run_is_decoded(marionette, short_clip):
    threading.Thread(target=marionette.serve_forever, args=(0.02,), daemon=True).start()
    address = f"127.0.0.1:{marionette.server_address[1]}"
    done = lear("live", short_clip, "--no-window", "--jsonl", "--vmc", address)
    assert done.returncode == 0, done.stderr
    until(lambda: len(marionette.packets) == len(done.stdout.splitlines()))
    marionette.shutdown()
    for bones, shapes in map(applied, marionette.packets):
        assert set(bones) == {"Head", "LeftEye", "RightEye"}
        assert set(shapes) == {*SHAPES, *presets(REST)}
