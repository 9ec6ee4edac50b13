"""Users' frame times, made to run forward."""

import math
import time as system

from tracker.errors import InputError


class Clock:
    def __init__(self) -> None:
        self.now = 0.0
        self.seconds_per_frame = 1 / 30
        self._given = math.nan

    def tick(self, time: float | None) -> bool:
        """Move to the next frame, at `time` or the present. False if the times started again."""
        try:
            # On Windows, `monotonic` goes in steps of 16 ms before Python 3.13.
            given = system.perf_counter() if time is None else float(time)
        except (TypeError, ValueError):
            given = math.nan
        if not math.isfinite(given):
            raise InputError(f"time must be a finite number of seconds, not {time!r}")
        step, self._given = given - self._given, given
        if step > 0:  # a repeated time counts as one more frame at the last rate
            self.seconds_per_frame = max(step, 1e-4)
        self.now += self.seconds_per_frame
        return not step < 0
