"""The VMC protocol's messages: OSC over UDP.

Bones are in Unity's axes. For a head that faces the camera these are our three axes negated, which
leaves a rotation as it is.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

from tracker.face import Face
from tracker.live.subject import Subject
from tracker.live.udp import Address, UdpSender
from tracker.live.vmc import blendshapes
from tracker.live.vmc.avatar import TYPICAL, Avatar, rotation
from tracker.live.vmc.vowels import LipSync
from tracker.media.frame import Frame

RELAX = 1.0  # seconds after which a lost subject's expression is let go
# With IP's and UDP's headers, this stays under the 1,500 bytes that a network carries whole.
MAX_PACKET_BYTES = 1400
BUNDLE_HEADER_BYTES, MESSAGE_HEADER_BYTES = 16, 4
# Or the avatar would stand in its T-pose.
ARMS_AT_REST = {"LeftUpperArm": rotation(z=70), "RightUpperArm": rotation(z=-70)}


@dataclass(frozen=True)
class VmcOptions:
    address: Address
    avatar: Avatar = TYPICAL
    shapes: str = "auto"
    """Which blendshapes to send: "arkit", "vrm", "both", or "auto" for the avatar's own."""
    mirror: bool = False
    mouth_gain: float = 1.0


class VmcSender:
    """A sink that sends the whole pose on every frame, so that a receiver may start at any time."""

    def __init__(self, options: VmcOptions, subject: Subject) -> None:
        self._udp = UdpSender("VMC", options.address)
        self._options, self._avatar, self._subject = options, options.avatar, subject
        self._names = blendshapes.names_for(self._avatar, options.shapes)
        self._weights: dict[str, float] = {}
        self._lips, self._speaker = LipSync(), -1
        self._seen = 0.0
        self._bones: dict[str, OscMessage] = {}
        # The eyes are left to the receiver until there is a gaze to send.
        body = (name for name in self._avatar.bones if not name.endswith("Eye"))
        self._turn(dict.fromkeys(body, np.eye(3)) | ARMS_AT_REST)

    def write(self, frame: Frame, faces: list[Face]) -> None:
        if (face := self._subject.face) and (pose := self._subject.pose()):
            self._seen = frame.time
            self._follow_head(pose.rotation)
            if face.expression:
                self._follow_expression(face.id, self._subject.expression())
        elif frame.time - self._seen > RELAX:
            self._weights = dict.fromkeys(self._weights, 0.0)
        for packet in _packets(self._messages(frame.time)):
            self._udp.send(packet)

    def close(self) -> None:
        self._udp.close()

    def _follow_head(self, head: np.ndarray) -> None:
        side = -1 if self._options.mirror else 1
        flip = np.diag([side, 1, 1])
        self._turn({"Head": flip @ head @ flip})
        yaw, pitch = np.degrees(self._subject.eye_angles())
        if np.isfinite(yaw):  # shut eyes stay as they were, so that a blink does not flick them
            self._turn(self._avatar.eyes.turns(side * yaw, pitch))

    def _follow_expression(self, person: int, expression: Mapping[str, float]) -> None:
        if person != self._speaker:
            self._lips, self._speaker = LipSync(), person
        if self._options.mirror:
            expression = blendshapes.mirrored(expression)
        vowels = self._lips.update(expression)
        self._weights = blendshapes.weights(expression, vowels, self._options.mouth_gain)

    def _turn(self, turns: Mapping[str, np.ndarray]) -> None:
        for name, turn in turns.items():
            if bone := self._avatar.bones.get(name):
                values = [name, *bone.offset, *_quaternion(bone.turned(turn))]
                self._bones[name] = build_msg("/VMC/Ext/Bone/Pos", values)

    def _messages(self, time: float) -> Iterator[OscMessage]:
        yield build_msg("/VMC/Ext/OK", [1])
        yield build_msg("/VMC/Ext/T", [float(time)])
        yield from self._bones.values()
        if self._weights:
            for ours, theirs in self._names.items():
                yield build_msg("/VMC/Ext/Blend/Val", [theirs, float(self._weights[ours])])
            yield build_msg("/VMC/Ext/Blend/Apply", [])


def _quaternion(matrix: np.ndarray) -> list[float]:
    """x, y, z and w. SciPy's `Rotation` would take as long as tracking the frame."""
    half = cv2.Rodrigues(matrix)[0].ravel() / 2
    angle = math.hypot(*half)
    return [*(half * np.sinc(angle / math.pi)).tolist(), math.cos(angle)]


def _packets(messages: Iterable[OscMessage]) -> Iterator[bytes]:
    """The messages in order, in as few bundles as will hold them."""
    bundle, size = OscBundleBuilder(IMMEDIATELY), BUNDLE_HEADER_BYTES
    for message in messages:
        if size + MESSAGE_HEADER_BYTES + message.size > MAX_PACKET_BYTES:
            yield bundle.build().dgram
            bundle, size = OscBundleBuilder(IMMEDIATELY), BUNDLE_HEADER_BYTES
        bundle.add_content(message)
        size += MESSAGE_HEADER_BYTES + message.size
    yield bundle.build().dgram
