"""Timestamps as files hold them, made into times that never run backwards."""

import math

import av

# Seconds. A smaller step back is a muxer's slip; a larger one is a recording joined on.
RESTART = 0.25
# In formats whose clock may jump (MPEG-TS and its kin), a longer gap in all streams is a jump.
JUMP = 10.0


class Timeline:
    """Follows one stream. `first_timestamp` counts as time 0; by default, the stream's own."""

    def __init__(self, may_jump: bool, first_timestamp: float | None = None) -> None:
        self.first_timestamp = first_timestamp
        self._may_jump = may_jump
        self._shift = 0.0
        self._last: float | None = None
        self._expected = 0.0
        self._latest: dict[int, float] = {}
        self._leap = math.nan

    def observe(self, packet: av.Packet) -> None:
        """Take note of a packet of any stream: a gap that another stream fills is no jump."""
        if self._may_jump and packet.stream is not None and packet.pts is not None:
            timestamp = float(packet.pts * packet.time_base)
            if timestamp > max(self._latest.values(), default=math.inf) + JUMP:
                self._leap = timestamp
            self._latest[packet.stream.index] = timestamp

    def time(self, timestamp: float | None, duration: float) -> float:
        """The time of the stream's next piece, which may have no timestamp."""
        if timestamp is None:
            time = self._expected
        else:
            if self.first_timestamp is None:
                self.first_timestamp = timestamp - self._expected
            time = timestamp - self.first_timestamp + self._shift
        if self._last is not None:
            jumped = time > self._last + JUMP and abs((timestamp or 0) - self._leap) < JUMP
            if jumped or time < self._last - RESTART:
                self._shift += self._expected - time
                time = self._expected
            time = max(time, self._last)
        self._last, self._expected = time, time + duration
        return time
