"""`lear summarise`: blinks, nods and smiles against what is known, and its cost."""

import os
import shutil
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import options, report_sets, table
from benchmarks.files import cost
from tracker import Summary, Tracker, summarise, track_file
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


def acted(head: Head, view, angles: np.ndarray, shaking: bool, tracker: Tracker) -> Summary:
    """Track and summarise a photo that is turned in 3D, under sensor noise."""
    rng, rows = np.random.default_rng(0), Table()

    def frames() -> Iterator[ArrayFrame]:
        pictures = {}
        for index, angle in enumerate(angles.round(1)):
            if angle not in pictures:
                turn = (angle, 0) if shaking else (0, angle)
                pictures[angle] = head.turned(view, *turn, view.picture).picture
            noisy = (pictures[angle] + rng.normal(0, 3, view.picture.shape)).clip(0, 255)
            image = cv2.cvtColor(noisy.astype(np.uint8), cv2.COLOR_GRAY2BGR)
            yield ArrayFrame(index, index / RATE, image)

    tracker.reset()
    run(track_ahead(tracker, frames()), [rows])
    return summarise(tracks_of(rows.take()))


def gestures(data: Path) -> None:
    tracker = Tracker(max_faces=1)
    views = [view_of(face.image(), face.points) for face in report_sets(data)["common"][::20]]
    heads = [(head, view) for view in views if abs((head := Head(view.points)).yaw) < 25][:FACES]

    def row(kind: str) -> tuple:
        angles, middles = known_path(kind == "shake")
        hits = events = 0
        for head, view in heads:
            summary = acted(head, view, angles, kind == "shake", tracker)
            found = [event for event in summary.events if event.event in ("nod", "shake")]
            right = [event for event in found if event.event == kind]
            spans = [(event.start, event.end) for event in right]
            # An event that covers two gestures is one hit.
            hits += len(
                {next((m for m in middles if a <= m <= b), None) for a, b in spans} - {None}
            )
            events += len(found)
        return kind, len(heads) * len(middles), hits, events - hits

    table(("On a known path", "Made", "Found", "False"), map(row, ("nod", "shake")))


def still(data: Path) -> None:
    def rows() -> Iterator[tuple]:
        for name in ("speech.mpg", "webcam_talking.mp4", "profile_turn.avi"):
            for person in summarise(track_file(data / "video" / name)).people:
                yield name, person.face_id, person.seconds, person.nods, person.smiling_seconds

    table(("Clip", "Id", "Seconds", "Nods", "Seconds smiling"), rows())


def scale(data: Path) -> None:
    def rows(root: Path) -> Iterator[tuple]:
        clip = data / "video" / "three_people.avi"
        cost(*LEAR, "track", clip, "-o", root / "one", "--end", 4, "--no-overlay", "--report")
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


SECTIONS = {"blinks": blinks, "gestures": gestures, "still": still, "scale": scale}

if __name__ == "__main__":
    arguments = options(__doc__, SECTIONS).parse_args()
    for section in arguments.only:
        SECTIONS[section](arguments.data)
