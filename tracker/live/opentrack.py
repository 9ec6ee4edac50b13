"""Head pose for opentrack's "UDP over network" input."""

import logging
import math
import socket
import struct
from urllib.parse import urlsplit

from tracker.errors import InputError
from tracker.face import Face, Pose
from tracker.live.subject import Subject
from tracker.media.frame import Frame

DEFAULT_PORT = 4242
PACKET = struct.Struct("<6d")

log = logging.getLogger(__name__)


def opentrack_pose(pose: Pose) -> tuple[float, ...]:
    """x, y, z in cm, then yaw, pitch, roll in degrees, as opentrack's own webcam tracker has them.

    From the subject's seat, x is left, y is up and z is back; yaw is right, pitch is up and roll
    is left. Yaw comes first: in our axes, R = Ry(yaw) Rx(-pitch) Rz(roll).
    """
    x, y, z = pose.translation.tolist()
    (_, _, r02), (r10, r11, r12), (_, _, r22) = pose.rotation.tolist()
    angles = math.atan2(r02, r22), math.atan2(r12, math.hypot(r02, r22)), math.atan2(r10, r11)
    return x / 10, -y / 10, z / 10, *map(math.degrees, angles)


def parse_address(text: str) -> tuple[str, int]:
    """Host and port of HOST, HOST:PORT or [IPV6]:PORT."""
    try:
        parts = urlsplit(f"//{text}")
        # A bare number is meant as a port, but would resolve as an address.
        if parts.hostname and parts.port != 0 and parts.netloc == text and not text.isdecimal():
            return parts.hostname, parts.port or DEFAULT_PORT
    except ValueError:
        pass
    raise InputError(f"{text!r} is not HOST:PORT, such as 127.0.0.1:{DEFAULT_PORT}")


class OpentrackSender:
    """A sink that sends one packet a frame, and none while the subject is lost."""

    def __init__(self, address: tuple[str, int], subject: Subject) -> None:
        try:
            found = socket.getaddrinfo(*address, type=socket.SOCK_DGRAM)
            # IPv4 first: `localhost` has both, and a receiver may listen on only that one.
            family, kind, _, _, target = min(found, key=lambda entry: entry[0])
            self._socket = socket.socket(family, kind)
        except (OSError, UnicodeError) as error:
            raise InputError(f"opentrack: cannot reach the host {address[0]!r}: {error}") from error
        self._socket.setblocking(False)
        self._address, self._subject = target, subject
        self._failing = False

    def write(self, frame: Frame, faces: list[Face]) -> None:
        pose = self._subject.pose()
        if pose is None:
            return
        try:
            self._socket.sendto(PACKET.pack(*opentrack_pose(pose)), self._address)
            self._failing = False
        except OSError as error:  # the network may come back
            if not self._failing:
                log.warning("opentrack: %s; check the address and the network", error.strerror)
            self._failing = True

    def close(self) -> None:
        self._socket.close()
