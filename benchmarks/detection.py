"""Which faces are found, which are made up, and at what cost, on report-only data."""

import csv
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from benchmarks import scenes
from benchmarks.common import fairface_groups, options, report_sets, table
from tracker import Landmarker, Tracker
from tracker.face import Box
from tracker.geometry import iou
from tracker.training.evaluation.metrics import point_errors

# WIDER FACE's boxes take in the forehead, and ours do not.
MATCH = 0.3
FLAGS = ("invalid", "occlusion", "atypical_pose")


def crowds(_: Path, large: Path, landmarker: Landmarker) -> None:
    folder, photos = large / "crowds" / "test", defaultdict(list)
    with (folder / "boxes.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            photos[row["file"]].append([float(row[key]) for key in (*Box._fields, *FLAGS)])
    found, false, seconds = [], [], []
    for name, labels in photos.items():
        image, start = cv2.imread(str(folder / name)), time.process_time()
        faces = landmarker.detect(image)
        seconds.append(time.process_time() - start)
        matches = np.array([[iou(f.box, label) > MATCH for label in labels] for f in faces], bool)
        found.extend(matches.reshape(-1, len(labels)).any(axis=0))
        false.extend(not row.any() for row in matches)
    labels = np.concatenate(list(photos.values()))
    size = np.sqrt(np.prod(labels[:, 2:4] - labels[:, :2], axis=1).clip(0))
    valid, clear = labels[:, 4] == 0, ~labels[:, 4:].any(axis=1)
    groups = {
        "Found, from 40 px": valid & (size >= 40),
        "Found, clear ones from 40 px": clear & (size >= 40),
        "Found, clear ones of 24 to 40 px": clear & (size >= 24) & (size < 40),
    }
    rows = [(name, g.sum(), f"{np.array(found)[g].mean():.1%}") for name, g in groups.items()]
    rows.append(("Reported faces that match no label", len(false), f"{np.mean(false):.1%}"))
    rows.append(("CPU time for a photo, ms", len(photos), 1000 * np.mean(seconds[1:])))
    table(("WIDER FACE photos", "Count", "Result"), rows)


def turned(data: Path, _: Path, landmarker: Landmarker) -> None:
    rng, errors = np.random.default_rng(0), []
    for face in (face for faces in report_sets(data).values() for face in faces):
        image = face.image()
        side, middle = max(image.shape), np.array(image.shape[1::-1]) / 2
        turn = cv2.getRotationMatrix2D(middle.tolist(), rng.uniform(60, 300), 1)
        turn[:, 2] += side / 2 - middle
        truth = face.points @ turn[:, :2].T + turn[:, 2]
        found = landmarker.detect(cv2.warpAffine(image, turn, (side, side)))
        own = [f for f in found if iou(f.box, (*truth.min(axis=0), *truth.max(axis=0))) > MATCH]
        errors.append(min((point_errors(f.points, truth).mean() for f in own), default=np.nan))
    shares = np.array(errors) < 0.1, np.array(errors) > 0.25, np.isnan(errors)
    table(
        ("300-W, turned by 60 to 300 degrees", "Error under 10%", "Over 25%", "Not found"),
        [(f"{len(errors)} faces", *(f"{share.mean():.1%}" for share in shares))],
    )


def packed(data: Path, _: Path, landmarker: Landmarker) -> None:
    faces = report_sets(data)["common"]
    grid = [(48 + 96 * (n % 20), 54 + 108 * (n // 20)) for n in range(200)]
    beside = [(1150 + 160 * (n % 5), 200 + 220 * (n // 5)) for n in range(20)]
    portrait = [(scenes.card(faces[0], 600), 520, 540)]

    def row(name: str, places: list[tuple[int, int]], size: int, others: list):
        cards = [(scenes.card(f, size), *at) for f, at in zip(faces[1::2], places, strict=False)]
        image, tracker = scenes.pasted(others + cards, 1920, 1080), Tracker()
        tracked = [tracker.update(image, n / scenes.FPS) for n in range(6)][-1]
        counts = (
            sum(
                any(np.hypot(*(f.points.mean(axis=0) - at)) < size / 2 for f in found)
                for at in places
            )
            for found in (landmarker.detect(image), tracked)
        )
        return name, *counts

    table(
        ("Found in 1080p", "`detect`", "`Tracker`"),
        (
            row("200 faces of 50 px", grid, 50, []),
            row("20 faces of 40 px beside a portrait", beside, 40, portrait),
        ),
    )


def groups(_: Path, large: Path, landmarker: Landmarker) -> None:
    """Each FairFace picture at 80 px, in a plain border."""
    found = defaultdict(list)
    for picture, memberships in fairface_groups(large):
        small = cv2.resize(cv2.imread(str(picture)), (80, 80), interpolation=cv2.INTER_AREA)
        faces = landmarker.detect(scenes.pasted([(small, 96, 96)], 192, 192))
        for group in memberships:
            found[group].append(any(iou(face.box, Box(56, 56, 136, 136)) > MATCH for face in faces))
    table(
        ("FairFace's group", "Faces", "Found"),
        ((group, len(hits), f"{np.mean(hits):.1%}") for (_, group), hits in sorted(found.items())),
    )


SECTIONS = {f.__name__: f for f in (crowds, turned, packed, groups)}

if __name__ == "__main__":
    parser = options(__doc__, SECTIONS, "default")
    parser.add_argument("--large", type=Path, required=True, help="holds crowds and fairface")
    given = parser.parse_args()
    cv2.setNumThreads(1)
    for section in given.only:
        SECTIONS[section](given.data, given.large, Landmarker(given.model))
