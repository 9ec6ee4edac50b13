"""Live tracking at 720p and 30 fps: python -m benchmarks.live [DATA] [--soak].

The camera is a stand-in for `cv2.VideoCapture` that plays a real clip; the rest is `lear live`.
"""

import gc
import os
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import cv2
import numpy as np

from benchmarks.common import options
from tracker import Tracker, draw, open_camera, open_video
from tracker.live.session import Outputs, ready_tracker, watch
from tracker.pipeline.settings import Settings

SIZE, RATE = (1280, 720), 30
Row = tuple[str, str, str]


class PlayedCamera:
    """Gives `pictures` forwards and backwards at `rate`, numbered in their first two bytes."""

    def __init__(self, pictures: list[np.ndarray], rate: float) -> None:
        self._pictures, self._rate = pictures + pictures[::-1], rate
        self._due = time.perf_counter()
        self.given = 0
        self.arrivals = np.full(4096, np.nan)  # by number, in a ring, so that memory stays flat

    def read(self) -> tuple[bool, np.ndarray]:
        image = self._pictures[self.given % len(self._pictures)].copy()
        image[0, 0, :2] = divmod(self.given % len(self.arrivals), 256)
        self._due = max(self._due + 1 / self._rate, time.perf_counter())
        time.sleep(max(0, self._due - time.perf_counter()))
        self.arrivals[self.given % len(self.arrivals)] = time.perf_counter()
        self.given += 1
        return True, image

    def arrival(self, image: np.ndarray) -> float:
        return self.arrivals[int(image[0, 0, 0]) * 256 + int(image[0, 0, 1])]

    def installed(self):
        device = mock.Mock(isOpened=lambda: True, get=lambda _: self._rate, read=self.read)
        device.set, device.release = (lambda *_: True), (lambda: None)  # a Mock's calls pile up
        return mock.patch.object(cv2, "VideoCapture", lambda _: device)


def pictures_at_720p(clip: Path, count: int = 90) -> list[np.ndarray]:
    pictures = []
    for frame in open_video(clip, end=count / RATE):
        width = round(frame.size[0] * SIZE[1] / frame.size[1])
        scaled, bar = cv2.resize(frame.image, (width, SIZE[1])), max(0, SIZE[0] - width)
        padded = cv2.copyMakeBorder(scaled, 0, 0, bar // 2, bar - bar // 2, cv2.BORDER_CONSTANT)
        pictures.append(np.ascontiguousarray(padded[:, : SIZE[0]]))
    return pictures


def on_each_frame(tracker: Tracker, note: Callable[..., None]) -> None:
    update = tracker.update

    def noting(frame, time):
        faces = update(frame, time)
        note(frame, faces)
        return faces

    tracker.update = noting


def listener() -> socket.socket:
    receiver = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    receiver.bind(("127.0.0.1", 0))
    return receiver


def latency(pictures: list[np.ndarray], count: int = 900) -> list[Row]:
    """From the return of the camera's `read` to the packet's receipt by another thread."""
    camera, arrivals, receipts = PlayedCamera(pictures, RATE), [], []
    with camera.installed(), listener() as receiver:
        outputs = Outputs(opentrack=receiver.getsockname())
        tracker = ready_tracker(Settings(), outputs)
        on_each_frame(tracker, lambda f, faces: faces and arrivals.append(camera.arrival(f.image)))

        def receive() -> None:
            while len(receipts) < count:
                receiver.recv(48)
                receipts.append(time.perf_counter())

        thread = threading.Thread(target=receive, daemon=True)
        thread.start()
        with open_camera() as feed:
            watch(feed, tracker, outputs, lambda: len(arrivals) >= count)
        thread.join()
    ms = 1000 * (np.array(receipts) - arrivals)
    return [
        ("Frame arrival to pose packet, median", f"{np.median(ms):.2f} ms", "3 ms"),
        ("The same, 99th percentile", f"{np.percentile(ms, 99):.2f} ms", "10 ms"),
        ("The same, worst of the first 30 frames", f"{ms[:30].max():.2f} ms", "33 ms"),
    ]


def slow_consumer(pictures: list[np.ndarray], count: int = 100) -> list[Row]:
    """100 ms is just three frames, so a varying extra wait makes it meet every phase."""
    camera, ages = PlayedCamera(pictures, RATE), []
    with camera.installed(), open_camera() as feed:
        for index, frame in zip(range(count), feed, strict=False):
            ages.append(time.perf_counter() - camera.arrival(frame.image))
            time.sleep(0.1 + index % 10 / 1000)
    return [("Oldest frame taken by a 100 ms consumer", f"{1000 * max(ages):.1f} ms", "66.7 ms")]


def drawing(pictures: list[np.ndarray]) -> list[Row]:
    """Mean CPU time, taking turns frame by frame as a user's loop does."""
    tracker, spent = Tracker(max_faces=1), []
    for index, picture in enumerate((pictures + pictures[::-1]) * 6):
        start = time.process_time()
        faces = tracker.update(picture, index / RATE)
        middle = time.process_time()
        draw(picture, faces)
        spent.append((middle - start, time.process_time() - middle))
    update, drawn = 1000 * np.mean(spent[RATE:], axis=0)
    return [("`draw`, one face", f"{drawn:.3f} ms", f"`update`: {update:.3f} ms")]


def held() -> np.ndarray:
    """Resident megabytes and open files. Linux only."""
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    files = len(list(Path("/proc/self/fd").iterdir()))
    return np.array([pages * os.sysconf("SC_PAGE_SIZE") / 1e6, files])


def growth(name: str, samples: list[np.ndarray]) -> Row:
    """Medians of the second and the last tenth: the first holds start-up."""
    tenths = np.array_split(np.array(samples), 10)
    (memory, files), (later, still) = (np.median(tenths[i], axis=0) for i in (1, -1))
    return name, f"{memory:.1f} to {later:.1f} MB, {files:.0f} to {still:.0f} files", "flat"


def long_run(pictures: list[np.ndarray], count: int = 50_000) -> list[Row]:
    """As fast as frames come, with a gap now and then so that tracks end and begin."""
    camera = PlayedCamera(pictures + [np.zeros_like(pictures[0])] * 10, rate=500)
    samples, seen = [], 0

    def note(frame, faces) -> None:
        nonlocal seen
        draw(frame.image, faces, fps=seen % 1000)
        if (seen := seen + 1) % 500 == 0:
            samples.append(held())

    with (
        camera.installed(),
        listener() as receiver,
        tempfile.TemporaryDirectory() as folder,
        Path(os.devnull).open("w") as nowhere,
        open_camera() as feed,
    ):
        outputs = Outputs(False, receiver.getsockname(), nowhere, csv=Path(folder) / "soak.csv")
        tracker = ready_tracker(Settings(), outputs)
        on_each_frame(tracker, note)
        watch(feed, tracker, outputs, lambda: seen >= count)
    return [growth(f"{count:,} frames, drawn and written", samples)]


def cycles(pictures: list[np.ndarray], clip: Path, count: int = 200) -> list[Row]:
    """Each cycle opens the camera and then a file, records three frames of each, and closes."""
    tracker, samples, seen = Tracker(), [], []
    on_each_frame(tracker, lambda *_: seen.append(None))
    with PlayedCamera(pictures, rate=500).installed(), listener() as receiver:
        for _ in range(count):
            for source in (0, clip):
                tracker.reset()
                seen.clear()
                with tempfile.TemporaryDirectory() as folder, open_camera(source) as feed:
                    files = Path(folder) / "take.mp4", Path(folder) / "take.csv"
                    outputs = Outputs(False, receiver.getsockname(), None, *files)
                    watch(feed, tracker, outputs, lambda: len(seen) >= 3)
            samples.append(held())
    return [growth(f"{count} cycles of opening, recording and closing", samples)]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--soak", action="store_true", help="memory and open files, not timing")
    arguments = parser.parse_args()
    clip = arguments.data / "video" / "webcam_talking.mp4"
    pictures = pictures_at_720p(clip)
    if arguments.soak:
        rows = long_run(pictures) + cycles(pictures, clip)
    else:
        rows = latency(pictures) + slow_consumer(pictures) + drawing(pictures)
    print("| Measure | Result | Target |\n|---|---|---|")
    for row in rows:
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
