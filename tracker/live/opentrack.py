"""Head pose for opentrack's "UDP over network" input."""

import math
import struct

from tracker.face import Face, Pose
from tracker.live.subject import Subject
from tracker.live.udp import Address, UdpSender
from tracker.media.frame import Frame

PACKET = struct.Struct("<6d")


def opentrack_pose(pose: Pose) -> tuple[float, ...]:
    """x, y, z in cm, then yaw, pitch, roll in degrees, as opentrack's own webcam tracker has them.

    From the subject's seat, x is left, y is up and z is back; yaw is right, pitch is up and roll
    is left. Yaw comes first: in our axes, R = Ry(yaw) Rx(-pitch) Rz(roll).
    """
    x, y, z = pose.translation.tolist()
    (_, _, r02), (r10, r11, r12), (_, _, r22) = pose.rotation.tolist()
    angles = math.atan2(r02, r22), math.atan2(r12, math.hypot(r02, r22)), math.atan2(r10, r11)
    return x / 10, -y / 10, z / 10, *map(math.degrees, angles)


class OpentrackSender:
    """A sink that sends one packet a frame, and none while the subject is lost."""

    def __init__(self, address: Address, subject: Subject) -> None:
        self._udp, self._subject = UdpSender("opentrack", address), subject

    def write(self, frame: Frame, faces: list[Face]) -> None:
        if pose := self._subject.pose():
            self._udp.send(PACKET.pack(*opentrack_pose(pose)))

    def close(self) -> None:
        self._udp.close()
