"""Count blinks and nods: python demos/blinks_and_nods.py [CAMERA, URL or FILE]. Ctrl-C ends it."""

import sys
from collections import deque
from contextlib import suppress
from statistics import median

import numpy as np

from tracker import Tracker, open_camera

BLINK = ("eyeBlinkLeft", "eyeBlinkRight")


class Dips:
    """Counts the times that a signal falls `depth` below its usual level, and is soon back."""

    def __init__(self, depth: float, longest: float) -> None:
        self.count = 0
        self.depth, self.longest = depth, longest
        self.recent: deque[float] = deque(maxlen=90)
        self.fell: float | None = None

    def add(self, value: float, time: float) -> bool:
        """True as a dip ends."""
        self.recent.append(value)
        below = median(self.recent) - value
        if self.fell is None and below > self.depth:
            self.fell = time
        elif self.fell is not None and below < self.depth / 2:
            brief, self.fell = time - self.fell <= self.longest, None
            self.count += brief
            return brief
        return False


def main(source: str = "0") -> None:
    tracker = Tracker(max_faces=1)
    tracker.warm_up()
    blinks, nods = Dips(depth=0.4, longest=0.7), Dips(depth=6, longest=1.2)
    with suppress(KeyboardInterrupt), open_camera(source) as camera:
        for frame in camera:
            for face in tracker.update(frame, frame.time):
                if blinks.add(-np.mean([face.expression[name] for name in BLINK]), frame.time):
                    print(f"{frame.time:6.2f} s  blink")
                if nods.add(-face.pose.pitch, frame.time):
                    print(f"{frame.time:6.2f} s  nod")
    print(f"blinks: {blinks.count}, nods: {nods.count}")


if __name__ == "__main__":
    main(*sys.argv[1:])
