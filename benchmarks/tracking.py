"""Steadiness, expression, ids, ghosts and pick-up time, through `Tracker.update`."""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from benchmarks import scenes
from benchmarks.common import clip, options, report_sets, table
from benchmarks.peers import MediaPipe
from tracker import Face, Tracker
from tracker.markup import eye_distance, lid_opening, lip_opening
from tracker.training.data.datasets import Sample
from tracker.training.data.scenery import split_negatives

ONE_PERSON = (
    *(
        "blinks.mp4",
        "expressions.mp4",
        "hand_over_mouth.mkv",
        "low_light.wmv",
        "portrait_1080p.mp4",
    ),
    *("profile_turn.avi", "skull_print.mkv", "speech.mpg", "webcam.mp4", "webcam_talking.mp4"),
)
TALKING = (
    "speech.mpg",
    "webcam_talking.mp4",
    "portrait_1080p.mp4",
    "expressions.mp4",
    "blinks.mp4",
)
PHASE, SETTLING = 45, 10


def run(tracker: Tracker, frames: Iterable[tuple[np.ndarray, float]]) -> list[list[Face]]:
    tracker.reset()
    return [tracker.update(*frame) for frame in frames]


def timed(images: Iterable[np.ndarray]) -> Iterable[tuple[np.ndarray, float]]:
    return ((image, index / scenes.FPS) for index, image in enumerate(images))


def steadiness(data: Path, model: str) -> None:
    def deviations(points: list[np.ndarray], backs: tuple[np.ndarray, ...]) -> np.ndarray:
        """From where the points rest, in the photo's own frame."""
        resting = np.array(
            [p @ back[:, :2].T + back[:, 2] for p, back in zip(points, backs, strict=True)]
        )
        away = np.linalg.norm(resting - resting[SETTLING:PHASE].mean(axis=0), axis=-1)
        return 100 * np.array([away[SETTLING:PHASE].mean(), away[PHASE:].mean()])

    trackers, rows = [Tracker(model, 1, smooth) for smooth in (True, False)], []
    for face in report_sets(data)["common"][::28]:
        images, backs = zip(
            *scenes.still_then_moving(face, PHASE, np.random.default_rng(0)), strict=True
        )
        tracks = [
            [faces[0].points for faces in run(tracker, timed(images))] for tracker in trackers
        ]
        with MediaPipe(data, video=True) as peer:
            tracks.append([shape for frame in timed(images) for shape in peer.points(*frame)])
        if len(tracks[-1]) < len(images):
            continue  # MediaPipe lost this face
        rows.append([deviations(points, backs) / eye_distance(face.points) for points in tracks])
    names = ("lear-tracker", "lear-tracker, `smooth=False`", "MediaPipe")
    table(
        ("Deviation, % of eye distance", "Still", "Moving"),
        ((n, *row) for n, row in zip(names, np.mean(rows, axis=0), strict=True)),
    )


def expression(data: Path, model: str) -> None:
    def row(name: str):
        frames = clip(data, name)
        with MediaPipe(data) as peer:  # in image mode it does not smooth
            theirs = [peer.points(image) for image, _ in frames]
        shapes = [
            np.array(
                [own[0].points for own, t in zip(run(tracker, frames), theirs, strict=True) if t]
            )
            for tracker in trackers
        ]
        reference, cells = np.array([t[0] for t in theirs if t]), []
        for opening in (lip_opening, lid_opening):
            (smooth, raw), other = map(opening, shapes), opening(reference)
            spans = [np.ptp(np.percentile(values, (1, 99))) for values in (smooth, raw, other)]
            cells += [
                np.corrcoef(smooth, other)[0, 1],
                f"{spans[0] / spans[2]:.0%} ({spans[1] / spans[2]:.0%})",
            ]
        return name, *cells

    trackers = [Tracker(model, 1, smooth) for smooth in (True, False)]
    table(
        (
            "Clip",
            "Lips: correlation",
            "Range kept (unsmoothed)",
            "Lids: correlation",
            "Range kept (unsmoothed)",
        ),
        map(row, TALKING),
    )


def holding(data: Path, model: str) -> None:
    def dark(image: np.ndarray) -> np.ndarray:
        return (
            (0.15 * image + 2 * rng.standard_normal(image.shape, np.float32))
            .clip(0, 255)
            .astype(np.uint8)
        )

    def row(name: str):
        frames = clip(data, name)
        box = run(tracker, frames[:1])[0][0].box
        size = box.bottom - box.top
        copies = (
            lambda image: image,
            dark,
            lambda image: cv2.resize(
                image, None, fx=40 / size, fy=40 / size, interpolation=cv2.INTER_AREA
            ),
            lambda image: cv2.GaussianBlur(image, (0, 0), size / 40),
        )
        counts = (
            Counter(f.id for faces in run(tracker, ((c(i), t) for i, t in frames)) for f in faces)
            for c in copies
        )
        return name, *(
            f"{max(ids.values(), default=0) / len(frames):.1%}"
            + f" ({len(ids)} ids)" * (len(ids) > 1)
            for ids in counts
        )

    tracker, rng = Tracker(model), np.random.default_rng(0)
    table(
        ("Frames held by one id", "As it is", "Dark", "40 px face", "Blurred"), map(row, ONE_PERSON)
    )


def identities(data: Path, model: str) -> None:
    def swaps(video: Iterable[tuple[np.ndarray, np.ndarray]]) -> tuple[int, int]:
        """How many ids there are, and how many of them sit on more than one person."""
        tracker.reset()
        people: dict[int, set[int]] = {}
        for index, (image, places) in enumerate(video):
            for face in tracker.update(image, index / scenes.FPS):
                distances = np.linalg.norm(places - face.points.mean(axis=0), axis=1)
                if np.partition(distances, 1)[1] > 70:  # else both are there
                    people.setdefault(face.id, set()).add(int(distances.argmin()))
        return len(people), sum(len(who) > 1 for who in people.values())

    def crossing(pair) -> Iterable[tuple[np.ndarray, np.ndarray]]:
        cards = [scenes.card(face, 120) for face in pair]
        for x in np.linspace(130, 510, 75):
            places = np.array([(x, 235), (640 - x, 245)])
            yield (
                scenes.pasted([(c, *p) for c, p in zip(cards, places, strict=True)], 640, 480),
                places,
            )

    def pan(picture: Path) -> Iterable[np.ndarray]:
        large = cv2.resize(cv2.imread(str(picture)), (960, 720))
        return (large[4 * step : 4 * step + 480, 5 * step : 5 * step + 640] for step in range(60))

    tracker, faces = Tracker(model), report_sets(data)["common"][::14]
    ids, crossed = np.sum(
        [swaps(crossing(pair)) for pair in zip(faces[::2], faces[1::2], strict=False)], axis=0
    )
    pans = [
        any(run(tracker, timed(pan(p))))
        for p in split_negatives(sorted((data / "no_faces").glob("*.jpg")))[2][::2]
    ]
    rows = [
        (f"{len(faces) // 2} pairs of faces crossing", f"{ids} ids, {crossed} on two people"),
        (
            "A grid of 12 faces",
            "{} ids, {} on two people".format(*swaps(scenes.grid(faces[:12], 150))),
        ),
        (f"{len(pans)} pans over pictures with no face", f"a face in {sum(pans)}"),
    ]
    for name in (
        "three_people.avi",
        "scene_cuts.mp4",
        "skull_print.mkv",
        "face_then_none.mov",
        "no_face.mp4",
    ):
        spans: dict[int, list[int]] = {}
        for index, found in enumerate(run(tracker, clip(data, name))):
            for face in found:
                spans.setdefault(face.id, []).append(index)
        rows.append(
            (
                name,
                "; ".join(f"id {n}: frames {s[0]}-{s[-1]}" for n, s in spans.items()) or "no face",
            )
        )
    table(("Scene", "Result"), rows)


def people(data: Path, model: str) -> None:
    def ids(shown: list[Sample | None], hold: int, fade: int, drift: float) -> list[set[int]]:
        """Of the face in the middle of each slide."""
        tracker.reset()
        found: list[set[int]] = [set() for _ in shown]
        for index, (image, number) in enumerate(scenes.slideshow(shown, hold, fade, drift)):
            for face in tracker.update(image, index / scenes.FPS):
                if number is not None and math.dist(face.points.mean(axis=0), (160, 120)) < 40:
                    found[number].add(face.id)
        return found

    def fades(fade: int, drift: float):
        found = ids(faces, 30, fade, drift)
        slides = Counter(number for each in found for number in each)
        shared = sum(count > 1 for count in slides.values())
        return fade, "yes" if drift else "no", sum(map(bool, found)), len(slides), shared

    def back(shown: list[Sample | None], hold: int, fade: int) -> str:
        """How many of the people who are shown twice have the same id both times."""
        found = ids(shown, hold, fade, 0.1)
        again = [(shown.index(f), n) for n, f in enumerate(shown) if f and shown.index(f) < n]
        kept = sum(len(found[first]) == 1 and found[first] == found[n] for first, n in again)
        return f"{kept} of {len(again)}"

    tracker, faces = Tracker(model), report_sets(data)["common"][::9][:60]
    table(
        ("60 portraits: frames of each fade", "Moving", "Found", "Ids", "Ids on two people"),
        (fades(fade, drift) for drift in (0, 0.1) for fade in (0, 8, 15, 30, 90)),
    )
    returns = {
        "After 15 s of an empty wall": (
            [s for f in faces[:5] for s in (f, *[None] * 30, f)],
            15,
            0,
        ),
        "After 59 others and 5 minutes": ([*faces, *[None] * 600, *faces], 15, 0),
        "After 59 others, through fades": ([*faces, *faces], 30, 15),
    }
    table(("Someone returns", "Ids kept"), ((name, back(*how)) for name, how in returns.items()))


def pick_up(data: Path, model: str) -> None:
    def wait(face, size: int, width: int, height: int) -> float:
        place = rng.uniform(size, (width - size, height - size))
        empty, full = (
            scenes.pasted(cards, width, height)
            for cards in ([], [(scenes.card(face, size), *place)])
        )
        run(tracker, timed([empty] * (entry := int(rng.integers(30, 90)))))
        return next(
            (n / scenes.FPS for n in range(150) if tracker.update(full, (entry + n) / scenes.FPS)),
            np.inf,
        )

    def row(size: int, width: int, height: int, limit: float = 0.5):
        waits = np.array([wait(face, size, width, height) for face in faces])
        return (
            f"{size} px in {width} x {height}",
            np.median(waits),
            f"{(waits <= limit).sum()} of {len(waits)} within {limit} s",
        )

    tracker, rng, faces = (
        Tracker(model),
        np.random.default_rng(0),
        report_sets(data)["common"][::14],
    )
    cases = [(size, 640, 480) for size in (24, 96, 230)] + [(s, 1920, 1080) for s in (40, 216)]
    table(("A face enters", "Median wait, s", "Picked up"), (row(*case) for case in cases))


SECTIONS = {f.__name__: f for f in (steadiness, expression, holding, identities, people, pick_up)}

if __name__ == "__main__":
    given = options(__doc__, SECTIONS, "default").parse_args()
    for section in given.only:
        SECTIONS[section](given.data, given.model)
