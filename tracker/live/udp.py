"""Packets for another program, which may not be listening yet."""

import logging
import socket
from urllib.parse import urlsplit

from tracker.errors import InputError

Address = tuple[str, int]

log = logging.getLogger(__name__)


def parse_address(text: str, default_port: int) -> Address:
    """Host and port of HOST, HOST:PORT or [IPV6]:PORT."""
    try:
        parts = urlsplit(f"//{text}")
        # A bare number is meant as a port, but would resolve as an address.
        if parts.hostname and parts.port != 0 and parts.netloc == text and not text.isdecimal():
            return parts.hostname, parts.port or default_port
    except ValueError:
        pass
    raise InputError(f"{text!r} is not HOST:PORT, such as 127.0.0.1:{default_port}")


class UdpSender:
    """It never waits, and says once when sending fails. `name` is what messages call it."""

    def __init__(self, name: str, address: Address) -> None:
        try:
            found = socket.getaddrinfo(*address, type=socket.SOCK_DGRAM)
            # IPv4 first: `localhost` has both, and a receiver may listen on only that one.
            family, kind, _, _, target = min(found, key=lambda entry: entry[0])
            self._socket = socket.socket(family, kind)
        except (OSError, UnicodeError) as error:
            raise InputError(f"{name}: cannot reach the host {address[0]!r}: {error}") from error
        self._socket.setblocking(False)
        self._name, self._address = name, target
        self._failing = False

    def send(self, packet: bytes) -> None:
        try:
            self._socket.sendto(packet, self._address)
            self._failing = False
        except OSError as error:  # the network may come back
            if not self._failing:
                log.warning("%s: %s; check the address and the network", self._name, error.strerror)
            self._failing = True

    def close(self) -> None:
        self._socket.close()
