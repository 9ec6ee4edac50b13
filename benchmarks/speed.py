"""CPU time over all threads, with the peers taking turns in one run. Run it on an idle machine.

unshare -n python -m benchmarks.speed [DATA] [--face-mesh PYTHON] [--only targets models ...]

Needs ffmpeg and a POSIX system. MediaPipe's older FaceMesh needs an environment of its own, with
mediapipe==0.10.21: give its interpreter as `--face-mesh`.

The peers are spared what they can be. MediaPipe and FaceMesh are in video mode, are handed RGB,
are told how many faces there are, and have found them before the clock starts. dlib's predictor is
handed a box. Our time includes the first frame's detection, smoothing, ids and pose.
"""

import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from matplotlib import cbook

from benchmarks import files, scenes
from benchmarks.common import clip, options, report_sets, table
from benchmarks.peers import MediaPipe, dlib_predictor, face_mesh_milliseconds
from tracker import Face, Landmarker, Tracker, draw
from tracker.face import bounds
from tracker.picture import as_picture

ROUNDS = 3
PORTRAIT = str(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
FIRST_FACE = "from tracker import Tracker; t = Tracker({!r}); assert t.update(image, 0)"
Frames = list[tuple[np.ndarray, float]]
Contestant = Callable[[], float]


class Row(NamedTuple):
    work: str
    size: str
    ours: str
    other: str
    result: str
    target: str
    met: str


def milliseconds(call: Callable, inputs: Iterable[tuple]) -> float:
    """The mean CPU time of a call. Each picture is copied first, as if it had just been decoded."""
    times = []
    for image, *rest in inputs:
        fresh = image.copy()
        start = time.process_time()
        call(fresh, *rest)
        times.append(time.process_time() - start)
    return 1000 * float(np.mean(times))


def by_turns(*contestants: Contestant, rounds: int = ROUNDS) -> list[float]:
    return np.median([[run() for run in contestants] for _ in range(rounds)], axis=0).tolist()


def outputs(face: Face) -> tuple:
    """Everything that a face has, with what is only worked out when it is read."""
    marks = face.points, face.confidence, face.visibility, face.points_3d, face.irises
    head = face.pose.angles, face.pose.translation
    return marks, head, face.gaze.yaw, face.gaze.pitch, dict(face.expression)


def ours(frames: Frames, read: bool = False, each_face: bool = False, **settings) -> Contestant:
    """The time for each frame, or for `each_face` that is reported. `read` adds `outputs`."""
    tracker, counts = Tracker(**settings), []
    tracker.warm_up()
    tracker.update(*frames[0])

    def update(image: np.ndarray, at: float) -> None:
        faces = tracker.update(image, at)
        counts.append(len([outputs(face) for face in faces] if read else faces))

    def run() -> float:
        tracker.reset()
        counts.clear()
        return milliseconds(update, frames) / (np.mean(counts) if each_face else 1)

    return run


def theirs(data: Path, frames: Frames, **settings) -> Contestant:
    def run() -> float:
        with MediaPipe(data, video=True, **settings) as peer:
            peer.run(cv2.cvtColor(frames[0][0], cv2.COLOR_BGR2RGB), 0)
            return milliseconds(
                peer.run, ((cv2.cvtColor(i, cv2.COLOR_BGR2RGB), t + 1) for i, t in frames)
            )

    return run


def dlibs(frames: Frames) -> Contestant:
    tracker, predictor = Tracker(max_faces=1, details=False), dlib_predictor()
    boxed = [(image, tracker.update(image, at)[0].box) for image, at in frames]
    return lambda: milliseconds(predictor, boxed)


def timed(images: Iterable[np.ndarray]) -> Frames:
    return [(image, index / scenes.FPS) for index, image in enumerate(images)]


def resized(frames: Frames, width: int, height: int) -> Frames:
    return [(cv2.resize(image, (width, height)), at) for image, at in frames]


def there_and_back(frames: Frames, count: int) -> Frames:
    """A short clip made longer."""
    loop = frames + frames[-2:0:-1]
    return [(loop[index % len(loop)][0], index * frames[1][1]) for index in range(count)]


def talking_heads(data: Path, count: int) -> dict[str, Frames]:
    return {
        "480p": clip(data, "blinks.mp4", count),
        "1080p": there_and_back(clip(data, "portrait_1080p.mp4"), count),
    }


def on_portrait(program: str, **environment: str) -> files.Cost:
    """A new process that runs `program` on an `image`."""
    whole = f"import cv2, os; image = cv2.imread({PORTRAIT!r})\n{program}"
    return files.cost(sys.executable, "-c", whole, **environment)


def seconds_to_end_of(program: str) -> float:
    """The interpreter's clean-up is cut off."""
    return on_portrait(f"{program}; os._exit(0)").seconds


def times_less(work: str, size: str, own: float, other: float, target: float) -> Row:
    figures = f"{own:.3g} ms", f"{other:.3g} ms", f"{other / own:.3g} times less"
    return Row(work, size, *figures, f"{target}", yes_or_no(other / own >= target))


def times_as_long(work: str, size: str, own: float, other: float, unit: str, target: float) -> Row:
    figures = f"{own:.3g} {unit}", f"{other:.3g} {unit}", f"{own / other:.2f} times as long"
    return Row(work, size, *figures, f"{target}", yes_or_no(own / other <= target))


def yes_or_no(met: bool) -> str:
    return "yes" if met else "no"


def against_peers(given: Namespace, size: str, frames: Frames) -> Iterator[Row]:
    contestants = [
        ours(frames, read=True, model=given.model),
        theirs(given.data, frames, pose=True, shapes=True),
        ours(frames, model=given.model, max_faces=1, details=False),
        theirs(given.data, frames),
        dlibs(frames),
    ]
    if given.face_mesh:
        images = [image for image, _ in frames]
        contestants.append(lambda: face_mesh_milliseconds(given.face_mesh, images))
    full, mediapipe_full, lean, mediapipe, dlib, *face_mesh = by_turns(*contestants)
    work = "`Tracker()`, all outputs read, against"
    yield times_less(f"{work} MediaPipe with blendshapes and pose", size, full, mediapipe_full, 13)
    for other in face_mesh:
        yield times_less(f"{work} MediaPipe's older FaceMesh with irises", size, full, other, 4)
    work = "`Tracker(max_faces=1, details=False)` against"
    yield times_less(f"{work} MediaPipe", size, lean, mediapipe, 20)
    yield times_less(f"{work} dlib's bare predictor", size, lean, dlib, 2.2)


def many_faces(given: Namespace, size: str, width: int, height: int) -> Iterator[Row]:
    """Against one face of the same size in the same picture, over two periods of the search."""
    faces, counts = report_sets(given.data)["common"][::2], (1, 12, 200)
    clips = (timed(scenes.audience(faces[:count], width, height, 26)) for count in counts)
    one, *others = by_turns(
        *(ours(frames, read=True, each_face=True, model=given.model) for frames in clips)
    )
    for count, own in zip(counts[1:], others, strict=True):
        yield times_as_long(f"{count} faces, for each, against one face", size, own, one, "ms", 1)


def whole_file(given: Namespace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        portrait = given.data / "video" / "portrait_1080p.mp4"
        minute = files.looped(files.swinging(portrait, Path(folder, "clip.mp4"), 2.5), 12)
        flags = "--no-overlay", "--model", given.model
        files.track(portrait, *flags)  # so that nothing is left to compile
        own, other = files.track(minute, *flags), files.decode(minute)
        rate = minute.stat().st_size * 8 / 60e6
    work = f"`lear track --no-overlay`, a minute at {rate:.0f} Mbit/s, against decoding alone"
    yield times_as_long(work, "1080p", own.cpu, other.cpu, "s", 1.25)
    yield times_as_long("The same, on the clock", "1080p", own.seconds, other.seconds, "s", 1.25)


def first_run(given: Namespace) -> Iterator[Row]:
    """To the process's end, so that the CPU time of those that compile beside it counts."""
    with tempfile.TemporaryDirectory() as empty:
        program = FIRST_FACE.format(given.model) + "; t.update(image, 1)"
        # This ends the processes that compile ahead, and so makes their CPU time count.
        program += "; import atexit; atexit._run_exitfuncs()"
        cost = on_portrait(program, NUMBA_CACHE_DIR=empty)
    works = {"The first run ever, which compiles": cost.cpu, "The same, on the clock": cost.seconds}
    for work, seconds in works.items():
        yield Row(work, "", f"{seconds:.3g} s", "", "", "6 s", yes_or_no(seconds <= 6))


def targets(given: Namespace) -> None:
    def rows() -> Iterator[Row]:
        for size, frames in talking_heads(given.data, 300).items():
            yield from against_peers(given, size, frames)
        yield from many_faces(given, "480p", 854, 480)
        yield from many_faces(given, "1080p", 1920, 1080)
        yield from whole_file(given)
        yield from first_run(given)

    table(("CPU time", "Picture", "Ours", "Other", "Result", "Target", "Met"), rows())


def models(given: Namespace) -> None:
    """The other models and sizes, with `max_faces=1`, in one round."""
    clips = talking_heads(given.data, 150)
    others = {
        "720p": resized(clip(given.data, "expressions.mp4", 150), 1280, 720),
        "4K": there_and_back(resized(clips["1080p"][:30], 3840, 2160), 150),
    }

    def rows(size: str, frames: Frames) -> Iterator[tuple]:
        choices = [("default", True), ("ferns", False), ("lgbp", False)]
        if size in others:  # `targets` has the rest
            choices.insert(1, ("default", False))
        mediapipe, dlib, *times = by_turns(
            theirs(given.data, frames),
            dlibs(frames),
            *(ours(frames, model=m, max_faces=1, details=details) for m, details in choices),
            rounds=1,
        )
        for (model, details), own in zip(choices, times, strict=True):
            label = f"`{model}`" + ", with details" * details
            yield size, label, own, mediapipe / own, dlib / own

    table(
        ("Clip", "Model", "`update`, ms", "Times less than MediaPipe", "Times less than dlib"),
        (row for size, frames in (clips | others).items() for row in rows(size, frames)),
    )


def searching(given: Namespace) -> None:
    """Other scenes, in one round, against MediaPipe set to find as many faces."""
    data = given.data
    faces, nobody = report_sets(data)["common"][::40][:12], clip(data, "no_face.mp4")

    def work() -> Iterator[tuple[str, int, Frames]]:
        for count in (1, 3, 12):
            images = (image for image, _ in scenes.grid(faces[:count], 65))
            yield f"{count} in a grid", count, timed(images)
        yield "3 in three_people.avi", 3, clip(data, "three_people.avi", 150)
        yield "0 in no_face.mp4", 1, nobody
        for width, height in ((640, 480), (1920, 1080)):
            yield f"0 in {height}p", 1, timed(image for image, _ in resized(nobody, width, height))

    def row(name: str, count: int, frames: Frames) -> tuple:
        contestants = ours(frames, model=given.model), theirs(data, frames, faces=count)
        own, mediapipe = by_turns(*contestants, rounds=1)
        with MediaPipe(data, video=True, faces=count) as peer:
            held = [len(peer.points(*frame)) for frame in frames[:15]][-1]
        return name, own, mediapipe, held, mediapipe / own

    table(
        ("Faces", "`Tracker().update`, ms", "MediaPipe, ms", "Faces it holds", "Times less"),
        (row(*each) for each in work()),
    )


def single_calls(given: Namespace) -> None:
    landmarker, photos = Landmarker(given.model), [(cv2.imread(PORTRAIT),)] * 40
    picture, (face,) = as_picture(photos[0][0]), landmarker.detect(photos[0][0])
    fit = landmarker.fitter.model.start(picture, face.box)
    seeded = landmarker.fitter.model.follow(picture, fit, fit.points)
    wide = [(cv2.resize(photos[0][0], (1280, 720)),)] * 40
    drawn = landmarker.detect(wide[0][0])
    with MediaPipe(given.data) as peer:
        calls = {
            "`Landmarker.detect` on a portrait": lambda: milliseconds(landmarker.detect, photos),
            "MediaPipe in image mode on the same": lambda: milliseconds(
                peer.run, [(photos[0][0][..., ::-1],)] * 40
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


def start_up(given: Namespace) -> None:
    own = FIRST_FACE.format(given.model)
    peer = (
        "from benchmarks.peers import MediaPipe, Path\n"
        f"m = MediaPipe(Path({str(given.data)!r}), video=True); assert m.points(image, 0)"
    )
    times = by_turns(lambda: seconds_to_end_of(own), lambda: seconds_to_end_of(peer))
    table(
        ("Process start to first face", "Seconds on the clock"),
        zip(("lear-tracker", "MediaPipe"), times, strict=True),
    )


SECTIONS = {f.__name__: f for f in (targets, models, searching, single_calls, start_up)}

if __name__ == "__main__":
    parser = options(__doc__, SECTIONS, "default")
    parser.add_argument("--face-mesh", type=Path, metavar="PYTHON")
    given = parser.parse_args()
    # Or its idle pool's spinning, after our resizing, would count against a contestant.
    cv2.setNumThreads(1)
    for section in given.only:
        SECTIONS[section](given)
