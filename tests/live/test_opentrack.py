from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit import make_face, packets, turn
from tracker import InputError
from tracker.live.opentrack import OpentrackSender, opentrack_pose
from tracker.live.subject import WAIT, Subject
from tracker.live.udp import parse_address
from tracker.media.frame import ArrayFrame


def frame_at(time):
    return ArrayFrame(0, time, np.zeros((2, 2), np.uint8))


@pytest.mark.parametrize(
    ("axis", "expected"),
    [("y", (20, 0, 0)), ("x", (0, -20, 0)), ("z", (0, 0, 20))],
    ids=["to the right", "down", "towards the left shoulder"],
)
def test_signs_and_units(axis, expected):
    pose = make_face(rotation=turn(axis, 20), at=(10, 20, 600)).pose
    assert opentrack_pose(pose) == pytest.approx((1, -2, 60, *expected))


@given(st.floats(-170, 170), st.floats(-85, 85), st.floats(-170, 170))
def test_yaw_comes_first_then_pitch_then_roll(yaw, pitch, roll):
    pose = make_face(rotation=turn("y", yaw) @ turn("x", -pitch) @ turn("z", roll)).pose
    assert opentrack_pose(pose)[3:] == pytest.approx((yaw, pitch, roll), abs=1e-6)


def test_one_packet_a_frame_and_none_without_a_face(receiver):
    subject = Subject()
    with closing(OpentrackSender(receiver.getsockname(), subject)) as sender:
        for faces in ([make_face()], [], [], [make_face(at=(0, 0, 500))]):
            subject.write(frame_at(0), faces)
            sender.write(frame_at(0), faces)
    assert packets(receiver) == [(0, 0, 70, 0, 0, 0), (0, 0, 60, 0, 0, 0)]


def on_neck(rotation, neck):
    return make_face(rotation=rotation, at=neck + rotation @ (0, 0, -100))


@given(st.floats(-80, 80), st.floats(-40, 40))
def test_a_head_that_turns_on_its_neck_does_not_move(yaw, pitch):
    subject = Subject()
    subject.write(frame_at(0), [on_neck(turn("y", yaw) @ turn("x", pitch), (10, 20, 700))])
    assert opentrack_pose(subject.pose())[:3] == pytest.approx((1, -2, 70))


def test_zeroing_undoes_a_camera_that_stands_aside():
    camera, seat = turn("y", 35) @ turn("x", -15), np.array([100, 50, 600])
    subject = Subject()
    subject.neutral = on_neck(camera, seat)
    subject.write(frame_at(0), [on_neck(camera @ turn("x", -10), seat + camera @ (0, 0, 30))])
    assert opentrack_pose(subject.pose()) == pytest.approx((0, 0, 3, 0, 10, 0), abs=1e-9)


def test_onlookers_do_not_steer():
    subject = Subject()

    def steering(time, distances):
        subject.write(frame_at(time), [make_face(id=i, at=(0, 0, z)) for i, z in distances.items()])
        return subject.face and subject.face.id

    assert steering(0, {0: 1500}) == 0
    assert steering(1, {0: 1500, 1: 600}) == 1  # the user sits down
    assert steering(2, {0: 550, 1: 600}) == 1  # the onlooker leans in
    assert steering(3, {0: 550}) is None  # the user is lost
    assert steering(4, {0: 550, 2: 600}) == 2  # and back, with a new id
    assert steering(5 + WAIT, {0: 550}) == 0  # and gone for good


@pytest.mark.parametrize(
    ("text", "address"),
    [("pc:99", ("pc", 99)), ("127.0.0.1", ("127.0.0.1", 4242)), ("[::1]:5", ("::1", 5))],
)
def test_addresses(text, address):
    assert parse_address(text, 4242) == address


@pytest.mark.parametrize("text", ["", ":4242", "4242", "pc:0", "pc:70000", "pc:x", "udp://pc:1"])
def test_wrong_addresses(text):
    with pytest.raises(InputError, match="HOST:PORT"):
        parse_address(text, 4242)
