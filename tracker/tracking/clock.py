"""Users' frame times, made to run forward."""

import math

from tracker.defaults import DEFAULT_RATE
from tracker.errors import InputError

ONE_FRAME = 1 / DEFAULT_RATE


class Clock:
    def __init__(self) -> None:
        self.now = 0.0
        self.seconds_per_frame = ONE_FRAME
        self._given = math.nan

    def tick(self, time: float | None) -> bool:
        """Move to the next frame. False if the times started again.

        With no `time`, or a repeated one, it is one frame later, however fast the machine is.
        """
        if time is None:
            self.seconds_per_frame = ONE_FRAME
            self.now += ONE_FRAME
            return True
        try:
            given = float(time)
        except (TypeError, ValueError):
            given = math.nan
        if not math.isfinite(given):
            raise InputError(f"time must be a finite number of seconds, not {time!r}")
        step, self._given = given - self._given, given
        self.seconds_per_frame = max(step, 1e-4) if step > 0 else ONE_FRAME
        self.now += self.seconds_per_frame
        return not step < 0
