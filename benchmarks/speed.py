"""CPU time over all threads, with the peers taking turns in one run. Run it on an idle machine."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np
from matplotlib import cbook

from benchmarks import scenes
from benchmarks.common import clip, options, report_sets, table
from benchmarks.peers import MediaPipe, dlib_predictor
from tracker import Landmarker, Tracker, draw
from tracker.face import bounds
from tracker.picture import as_picture

ROUNDS = 3
PORTRAIT = str(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
Frames = list[tuple[np.ndarray, float]]


def milliseconds(call: Callable, inputs: Iterable[tuple]) -> float:
    """The mean CPU time of a call. Each picture is copied first, as if it had just been decoded."""
    times = []
    for image, *rest in inputs:
        fresh = image.copy()
        start = time.process_time()
        call(fresh, *rest)
        times.append(time.process_time() - start)
    return 1000 * float(np.mean(times))


def by_turns(*contestants: Callable[[], float]) -> list[float]:
    return np.median([[run() for run in contestants] for _ in range(ROUNDS)], axis=0).tolist()


def ours(frames: Frames, **settings) -> Callable[[], float]:
    """Every frame counts, the first and its detection too."""
    tracker = Tracker(**settings)
    tracker.warm_up()
    tracker.update(*frames[0])
    return lambda: tracker.reset() or milliseconds(tracker.update, frames)


def theirs(data: Path, frames: Frames, faces: int = 1) -> Callable[[], float]:
    def run() -> float:
        with MediaPipe(data, video=True, faces=faces) as peer:
            peer.run(frames[0][0], 0)
            return milliseconds(
                peer.run, ((cv2.cvtColor(i, cv2.COLOR_BGR2RGB), t + 1) for i, t in frames)
            )

    return run


def resized(frames: Frames, width: int, height: int) -> Frames:
    return [(cv2.resize(image, (width, height)), at) for image, at in frames]


def there_and_back(frames: Frames, count: int) -> Frames:
    """A short clip made longer."""
    loop = frames + frames[-2:0:-1]
    return [(loop[index % len(loop)][0], index * frames[1][1]) for index in range(count)]


def one_face(data: Path, _: str) -> None:
    portrait, predictor = clip(data, "portrait_1080p.mp4"), dlib_predictor()
    clips = {
        "480p": clip(data, "blinks.mp4", 300),
        "720p": resized(clip(data, "expressions.mp4", 300), 1280, 720),
        "1080p": there_and_back(portrait, 300),
        "4K": there_and_back(resized(portrait, 3840, 2160), 300),
    }

    def rows(name: str, frames: Frames):
        tracker = Tracker(max_faces=1)
        boxed = [(image, tracker.update(image, at)[0].box) for image, at in frames]
        models = [("default", True), ("default", False), ("ferns", False), ("lgbp", False)]
        mediapipe, dlib, *times = by_turns(
            theirs(data, frames),
            lambda: milliseconds(predictor, boxed),
            *(ours(frames, model=m, max_faces=1, details=details) for m, details in models),
        )
        for (model, details), own in zip(models, times, strict=True):
            label = f"`{model}`" + ", with details" * details
            yield name, label, own, mediapipe, mediapipe / own, dlib, dlib / own

    header = (
        "Clip",
        "Model",
        "`update`, ms",
        "MediaPipe, ms",
        "Times faster",
        "dlib, ms",
        "Times faster",
    )
    table(header, (row for name, frames in clips.items() for row in rows(name, frames)))


def searching(data: Path, model: str) -> None:
    faces, nobody = (
        report_sets(data)["common"][::40][:12],
        there_and_back(clip(data, "no_face.mp4"), 300),
    )
    work = [
        (
            f"{count} in a grid",
            count,
            [(image, i / 30) for i, (image, _) in enumerate(scenes.grid(faces[:count], 150))],
        )
        for count in (1, 3, 12)
    ]
    work += [
        ("1 in blinks.mp4", 1, clip(data, "blinks.mp4", 300)),
        ("3 in three_people.avi", 3, clip(data, "three_people.avi", 300)),
    ]
    work += [("0 in no_face.mp4", 1, nobody)]
    work += [
        (f"0 in {h}p", 1, [(i, n / 30) for n, (i, _) in enumerate(resized(nobody, w, h))])
        for w, h in ((640, 480), (1920, 1080))
    ]

    def row(name: str, count: int, frames: Frames):
        own, mediapipe = by_turns(ours(frames, model=model), theirs(data, frames, count))
        with MediaPipe(data, video=True, faces=count) as peer:
            held = [len(peer.points(*frame)) for frame in frames[:30]][-1]
        return name, own, mediapipe, held, mediapipe / own

    table(
        ("Faces", "`Tracker().update`, ms", "MediaPipe, ms", "Faces it holds", "Times faster"),
        (row(*w) for w in work),
    )


def single_calls(data: Path, model: str) -> None:
    landmarker, photos = Landmarker(model), [(cv2.imread(PORTRAIT),)] * 100
    picture, (face,) = as_picture(photos[0][0]), landmarker.detect(photos[0][0])
    fit = landmarker.fitter.model.start(picture, face.box)
    seeded = landmarker.fitter.model.follow(picture, fit, fit.points)
    wide = [(cv2.resize(photos[0][0], (1280, 720)),)] * 100
    drawn = landmarker.detect(wide[0][0])
    with MediaPipe(data) as peer:
        calls = {
            "`Landmarker.detect` on a portrait": lambda: milliseconds(landmarker.detect, photos),
            "MediaPipe in image mode on the same": lambda: milliseconds(
                peer.run, [(photos[0][0][..., ::-1],)] * 100
            ),
            f"A cold fit from a box: {fit.tested} test locations": lambda: milliseconds(
                lambda _: landmarker.fitter.model.start(picture, bounds(fit.points)), photos
            ),
            f"A seeded fit: {seeded.tested} test locations": lambda: milliseconds(
                lambda _: landmarker.fitter.model.follow(picture, fit, fit.points), photos
            ),
            "`draw`, one face at 720p": lambda: milliseconds(
                lambda image: draw(image, drawn), wide
            ),
        }
        draw(wide[0][0], drawn)
        table(("Call", "ms"), zip(calls, by_turns(*calls.values()), strict=True))


def start_up(data: Path, model: str) -> None:
    def seconds(program: str, **environment: str) -> float:
        """Until `program` has its face: the interpreter's clean-up is cut off."""
        whole = f"import cv2, os; image = cv2.imread({PORTRAIT!r})\n{program}; os._exit(0)"
        start = time.monotonic()
        command = [sys.executable, "-c", whole]
        subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
        return time.monotonic() - start

    own = f"from tracker import Tracker; t = Tracker({model!r}); assert t.update(image, 0)"
    peer = (
        "from benchmarks.peers import MediaPipe, Path\n"
        f"m = MediaPipe(Path({str(data)!r}), video=True); assert m.points(image, 0)"
    )
    with tempfile.TemporaryDirectory() as empty:
        first = seconds(f"{own}; t.update(image, 1)", NUMBA_CACHE_DIR=empty)
    times = by_turns(lambda: seconds(own), lambda: seconds(peer))
    names = ("lear-tracker", "MediaPipe", "lear-tracker's first run ever, which compiles")
    table(
        ("Process start to first face", "Seconds on the clock"),
        zip(names, (*times, first), strict=True),
    )


SECTIONS = {f.__name__: f for f in (one_face, searching, single_calls, start_up)}

if __name__ == "__main__":
    given = options(__doc__, SECTIONS, "default").parse_args()
    cv2.setNumThreads(
        1
    )  # or its idle pool's spinning, after our resizing, would count against a contestant
    for section in given.only:
        SECTIONS[section](given.data, given.model)
