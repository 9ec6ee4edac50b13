"""The frame rate and latency of a live run."""

import math
from collections import deque
from statistics import median
from time import perf_counter

from tracker.face import Face
from tracker.media.frame import Frame
from tracker.media.live.feed import Feed
from tracker.text import counted


class Meter:
    """A sink that counts frames. As text, it is the rate and latency of the last two seconds."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._recent: deque[tuple[float, float]] = deque()
        self._text, self._updated = "-- fps", -math.inf
        self._frames = self._with_face = self._offered = 0

    def write(self, frame: Frame, faces: list[Face]) -> None:
        now = perf_counter()
        self._frames += 1
        self._with_face += bool(faces)
        self._offered = frame.index + 1
        self._recent.append((now, now - self._feed.arrived))
        while now - self._recent[0][0] > 2:
            self._recent.popleft()
        if len(self._recent) > 1 and now - self._updated > 0.5:  # any faster cannot be read
            rate = (len(self._recent) - 1) / (now - self._recent[0][0])
            latency = median(latency for _, latency in self._recent)
            self._text, self._updated = f"{rate:.0f} fps   latency {1000 * latency:.1f} ms", now

    def summary(self) -> str:
        frames, skipped = counted(self._frames, "frame"), self._offered - self._frames
        return f"{frames}, {self._with_face:,} with a face; {skipped:,} skipped"

    def restart(self) -> None:
        self._recent.clear()

    def close(self) -> None:
        pass

    def __str__(self) -> str:
        return self._text
