"""Count blinks and nods: python demos/blinks_and_nods.py [CAMERA, URL or FILE]. Ctrl-C ends it."""

import sys
from collections import Counter
from contextlib import suppress

from tracker import Event, EventDetector, Tracker, open_camera


def main(source: str = "0") -> None:
    tracker, detector, counts = Tracker(max_faces=1), EventDetector(), Counter[str]()
    tracker.warm_up()

    def show(events: list[Event]) -> None:
        for event in events:
            print(f"{event.start:6.2f} s  {event.event}, for {event.seconds:.2f} s")
            counts[event.event] += 1

    with suppress(KeyboardInterrupt), open_camera(source) as camera:
        for frame in camera:
            show(detector.update(tracker.update(frame, frame.time), frame.time))
    show(detector.finish())
    print(f"blinks: {counts['blink']}, nods: {counts['nod']}")


if __name__ == "__main__":
    main(*sys.argv[1:])
