"""Head, eyes and expression for an avatar, by the VMC protocol: OSC over UDP.

Bones are in Unity's axes: x to the avatar's right, y up, z forwards. For a head that faces the
camera these are our three axes negated, which leaves a rotation's matrix as it is.
"""

import math
from collections.abc import Iterator, Mapping

import cv2
import numpy as np
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

from tracker.face import Face
from tracker.live.subject import Subject
from tracker.live.udp import Address, UdpSender
from tracker.live.vrm import LipRounding, presets
from tracker.media.frame import Frame

RELAX = 1.0  # seconds after which a lost subject's expression is let go


class VmcSender:
    """A sink that sends one bundle a frame. `shapes` is "arkit", "vrm" or "both"."""

    def __init__(self, address: Address, subject: Subject, shapes: str = "both") -> None:
        self._udp, self._subject, self._shapes = UdpSender("VMC", address), subject, shapes
        self._eyes = np.eye(3)
        self._expression: Mapping[str, float] = {}
        self._seen = 0.0
        self._lips = LipRounding()

    def write(self, frame: Frame, faces: list[Face]) -> None:
        bundle = OscBundleBuilder(IMMEDIATELY)
        for message in self._messages(frame.time):
            bundle.add_content(message)
        self._udp.send(bundle.build().dgram)

    def close(self) -> None:
        self._udp.close()

    def _messages(self, time: float) -> Iterator[OscMessage]:
        yield build_msg("/VMC/Ext/OK", [1])
        yield build_msg("/VMC/Ext/T", [float(time)])
        if (face := self._subject.face) and (pose := self._subject.pose()):
            self._seen, self._expression = time, self._subject.expression()
            yield _bone("Head", pose.rotation)
            if self._expression:  # without details, eyes and face are left to the receiver
                yield from self._eye_bones()
                yield from self._blend_shapes(self._expression, self._lips.update(face))
        elif self._expression and time - self._seen > RELAX:
            yield from self._blend_shapes(dict.fromkeys(self._expression, 0.0), rounded=0.0)

    def _eye_bones(self) -> Iterator[OscMessage]:
        """Shut eyes stay as they were, so that a blink does not flick them."""
        yaw, pitch = self._subject.eye_angles()
        if math.isfinite(yaw):
            self._eyes = _rotation(0, yaw, 0) @ _rotation(pitch, 0, 0)
        yield _bone("LeftEye", self._eyes)
        yield _bone("RightEye", self._eyes)

    def _blend_shapes(
        self, expression: Mapping[str, float], rounded: float
    ) -> Iterator[OscMessage]:
        arkit = {} if self._shapes == "vrm" else expression
        vrm = {} if self._shapes == "arkit" else presets(expression, rounded)
        for name, value in {**arkit, **vrm}.items():
            yield build_msg("/VMC/Ext/Blend/Val", [name, float(value)])
        yield build_msg("/VMC/Ext/Blend/Apply", [])


def _bone(name: str, rotation: np.ndarray) -> OscMessage:
    """Relative to its parent. The position is zero: only the receiver knows the skeleton."""
    half = cv2.Rodrigues(rotation)[0].ravel() / 2
    angle = math.hypot(*half)
    quaternion = [*(half * np.sinc(angle / math.pi)).tolist(), math.cos(angle)]
    return build_msg("/VMC/Ext/Bone/Pos", [name, 0.0, 0.0, 0.0, *quaternion])


def _rotation(*vector: float) -> np.ndarray:
    return cv2.Rodrigues(np.array(vector, float))[0]
