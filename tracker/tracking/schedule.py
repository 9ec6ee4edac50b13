"""When to search for new faces."""

import math

from tracker.tracking.thresholds import Seconds


class Schedule:
    """A search is due on the first frame, and from then on at a steady rate."""

    def __init__(self) -> None:
        self._last = -math.inf

    def take(self, now: float, seconds_per_frame: float) -> bool:
        """Whether a search cannot wait for the next frame. If so, it counts as made."""
        due = now + seconds_per_frame - self._last > Seconds.SEARCH
        if due:
            self._last = now
        return due
