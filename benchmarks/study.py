"""`lear summarise`: blinks and gestures against what is known, spoilt recordings, and its cost."""

import os
import shutil
import sys
import tempfile
import time
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks import spoilers
from benchmarks.common import clip, options, report_sets, table
from benchmarks.files import cost
from tracker import Event, EventDetector, Summary, Tracker, summarise, track_file
from tracker.media.frame import ArrayFrame
from tracker.pipeline.loop import run
from tracker.tables.tracks import tracks_of
from tracker.tables.writers import Table
from tracker.tracking.offline import track_ahead
from tracker.training.data.views import view_of
from tracker.training.synthetic.turning import Head

LEAR = (sys.executable, "-m", "tracker")
SLACK = 2  # frames by which a found blink may miss a listed one
RATE, FACES = 25, 12
# Degrees from rest, seconds for one cycle, and cycles in a row.
GESTURES = ((8, 0.5, 1), (12, 0.8, 1), (20, 1.0, 1), (10, 0.4, 3), (15, 0.6, 2))


def overlaps(span: list[int], others: list[list[int]]) -> bool:
    return any(span[0] - SLACK <= last and first <= span[1] + SLACK for first, last in others)


def blinks(data: Path) -> None:
    listed = tomllib.loads(Path(__file__).with_name("blinks.toml").read_text())
    counts = {}
    for name, labels in listed.items():
        tracks = track_file(data / "video" / name)
        sizes = np.ptp(tracks.points, axis=1).max(axis=1)
        largest = max(tracks.ids, key=lambda id: sizes[tracks.id == id].sum())
        events = summarise(tracks.of(largest)).events
        found = [[e.first_frame, e.last_frame] for e in events if e.event == "blink"]
        true, allowed = labels["blinks"], labels["blinks"] + labels.get("doubtful", [])
        hits = sum(overlaps(blink, found) for blink in true)
        # A second find of one blink is false too.
        false = len(found) - sum(overlaps(blink, found) for blink in allowed)
        counts[name] = np.array([len(true), hits, max(false, 0)])
    tuning = [name for name in listed if listed[name].get("tuning")]
    groups = {name: [name] for name in listed}
    groups |= {"Tuning clips": tuning, "Other clips": list(listed.keys() - tuning), "All": listed}

    def row(title: str) -> tuple:
        true, hits, false = sum(counts[name] for name in groups[title])
        shares = (hits / whole if whole else "" for whole in (hits + false, true))
        return title, true, hits, false, *shares

    table(("Blinks", "Listed", "Found", "False", "Precision", "Recall"), map(row, groups))


def known_path(shaking: bool) -> tuple[np.ndarray, list[float]]:
    """The angle in each frame, and the middle of each gesture in seconds."""
    angles, middles = [0.0] * RATE, []
    for degrees, seconds, cycles in GESTURES:
        middles += [len(angles) / RATE + seconds * (cycle + 0.5) for cycle in range(cycles)]
        phase = 2 * np.pi * np.arange(0, cycles * seconds, 1 / RATE) / seconds
        angles += [*degrees * (np.sin(phase) if shaking else (1 - np.cos(phase)) / 2), *[0] * 20]
    return np.array(angles), middles


def acted(head: Head, view, angles: np.ndarray, shaking: bool) -> list[np.ndarray]:
    """A photo that is turned in 3D."""
    pictures = {}
    for angle in set(angles.round(1)):
        picture = head.turned(view, *((angle, 0) if shaking else (0, angle)), view.picture).picture
        pictures[angle] = cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
    return [pictures[angle] for angle in angles.round(1)]


def summary_of(images: Iterable[np.ndarray], tracker: Tracker) -> Summary:
    """Under sensor noise."""
    frames = (ArrayFrame(n, n / RATE, image) for n, image in enumerate(spoilers.noisy(images)))
    tracker.reset()
    run(track_ahead(tracker, frames), [rows := Table()])
    return summarise(tracks_of(rows.take()))


def gestures(data: Path) -> None:
    tracker = Tracker(max_faces=1)
    views = [view_of(face.image(), face.points) for face in report_sets(data)["common"][::20]]
    heads = [(head, view) for view in views if abs((head := Head(view.points)).yaw) < 25][:FACES]
    cameras = {"steady": {}, "bobbing": {"x": 6, "y": 12, "roll": 2}}

    def rows() -> Iterator[tuple]:
        for kind in ("nod", "shake"):
            angles, middles = known_path(kind == "shake")
            hits, events = Counter(), Counter()
            for head, view in heads:
                images = acted(head, view, angles, kind == "shake")
                for camera, swings in cameras.items():
                    summary = summary_of(spoilers.bobbing(images, **swings), tracker)
                    found = [event for event in summary.events if event.event in ("nod", "shake")]
                    spans = [(event.start, event.end) for event in found if event.event == kind]
                    # An event that covers two gestures is one hit.
                    met = {next((m for m in middles if a <= m <= b), None) for a, b in spans}
                    hits[camera] += len(met - {None})
                    events[camera] += len(found)
            for camera in cameras:
                made = len(heads) * len(middles)
                yield f"{kind}, {camera} camera", made, hits[camera], events[camera] - hits[camera]

    table(("On a known path", "Made", "Found", "False"), rows())


def still(data: Path) -> None:
    def rows() -> Iterator[tuple]:
        for name in ("speech.mpg", "webcam_talking.mp4", "profile_turn.avi"):
            for person in summarise(track_file(data / "video" / name)).people:
                yield name, person.face_id, person.seconds, person.nods, person.smiling_seconds

    table(("Clip", "Id", "Seconds", "Nods", "Seconds smiling"), rows())


def spoilt(data: Path) -> None:
    shots = [
        cv2.resize(i, (320, 300), None, 0, 0, cv2.INTER_AREA) for i, _ in clip(data, "blinks.mp4")
    ]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "clip.mp4")
        points = track_file(spoilers.encoded(shots, file)).points
        versions = {
            "As it is": shots,
            "Frozen for 10 s": spoilers.frozen(shots, 220, 300),
            "Frozen for half of each second": spoilers.choppy(shots, 30, 14),
            "15 new frames in 30": spoilers.resampled(shots, 1 / 2),
            "10 new frames in 30": spoilers.resampled(shots, 1 / 3),
            "Light glare": spoilers.glaring(shots, points, 0.3),
            "Strong glare on one eye": spoilers.glaring(shots, points, 0.6, [0]),
            "Medium glare": spoilers.glaring(shots, points, 0.45),
            "Strong glare": spoilers.glaring(shots, points, 0.6),
        }

        def row(name: str) -> tuple:
            people = summarise(track_file(spoilers.encoded(versions[name], file))).people
            person = max(people, key=lambda person: person.frames)
            measures = person.eyes_seconds, person.blinks_per_minute, person.smiling_seconds
            return name, *measures, person.why_empty

        header = ("blinks.mp4", "Seconds", "Blinks a minute", "Seconds smiling", "Why empty")
        table(header, map(row, versions))


def pictures(data: Path) -> None:
    tracker = Tracker(max_faces=1)
    photos = [face.image() for face in report_sets(data)["common"][::20][:FACES]]
    kinds = {
        "Under a bobbing camera": lambda photo: spoilers.bobbing([photo] * 75, 6, 12, 4),
        "On a moving shirt": lambda photo: spoilers.printed(photo, 125),
    }

    def row(kind: str) -> tuple:
        summaries = [summary_of(kinds[kind](photo), tracker) for photo in photos]
        people = [person for summary in summaries for person in summary.people]
        events = sum(len(summary.events) for summary in summaries)
        return kind, len(people), sum(person.picture for person in people), events

    table(("Photos", "Faces", "Marked as pictures", "Events"), map(row, kinds))


def live(data: Path) -> None:
    """`EventDetector` on `Tracker.update`, against the summary of the file."""

    def key(event: Event) -> list[int]:
        return [event.first_frame, event.last_frame]

    filed, met, delays, spent, frames = Counter(), Counter(), {}, 0.0, 0
    for name in ("blinks.mp4", "expressions.mp4", "profile_turn.avi", "three_people.avi"):
        tracker, detector, given = Tracker(max_faces=1), EventDetector(), []
        for image, now in clip(data, name):
            faces, start = tracker.update(image, now), time.process_time()
            given += [(event, now) for event in detector.update(faces, now)]
            spent, frames = spent + time.process_time() - start, frames + 1
        given += [(event, now) for event in detector.finish()]
        for event, now in given:
            delays.setdefault(event.event, []).append(now - event.end)
        for event in summarise(track_file(data / "video" / name, max_faces=1)).events:
            filed[event.event] += 1
            met[event.event] += overlaps(
                key(event), [key(e) for e, _ in given if e.event == event.event]
            )
    table(
        ("Event", "In the summary", "Of those, live", "All live", "Median delay, s"),
        (
            (kind, filed[kind], met[kind], len(late), np.median(late))
            for kind, late in delays.items()
        ),
    )
    print(f"\nEventDetector: {1000 * spent / frames:.2f} ms a frame")


def scale(data: Path) -> None:
    def rows(root: Path) -> Iterator[tuple]:
        video = data / "video" / "three_people.avi"
        cost(*LEAR, "track", video, "-o", root / "one", "--end", 4, "--no-overlay", "--report")
        lines = len((root / "one" / "three_people.csv").read_bytes().splitlines()) - 1
        made = 0
        for count in (10, 100, 1000):
            for number in range(made, count):
                shutil.copytree(root / "one", root / "all" / str(number), copy_function=os.link)
            made = count
            costs = [cost(*LEAR, "summarise", root / "all", f) for f in ("--no-report", "--report")]
            yield count, count * lines, *(n for c in costs for n in (c.cpu, c.megabytes))

    with tempfile.TemporaryDirectory() as root:
        table(("Inputs", "Rows", "CPU s", "MB", "With the report: CPU s", "MB"), rows(Path(root)))


SECTIONS = {
    section.__name__: section
    for section in (blinks, gestures, still, spoilt, pictures, live, scale)
}

if __name__ == "__main__":
    arguments = options(__doc__, SECTIONS).parse_args()
    for section in arguments.only:
        SECTIONS[section](arguments.data)
