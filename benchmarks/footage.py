"""Faces found and ids on real clips, against model-made labels.

LABELS/NAME.csv lists faces of the clip NAME: `frame`, `x`, `y`, `size` and, if known, `person`.
The labels do not hold every face, so a report that matches none is not judged.
"""

import csv
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.common import options, table
from tracker import Face, Tracker, open_video
from tracker.geometry import middle
from tracker.media.read.video import Video
from tracker.pipeline.files import tracked
from tracker.pipeline.loop import Tracked, track_now

# A report shows a labelled face if their middles are nearer than this, in face sizes.
MAX_DISTANCE = 0.35
# Each way to track, with its targets: found, IDF1 and mixed.
WAYS: dict[str, tuple[Callable[[Tracker, Video], Tracked], tuple[float, float, float]]] = {
    "file": (tracked, (0.98, 0.88, 0.005)),
    "live": (track_now, (0.95, 0.85, 0.005)),
    "live, every 4th frame": (
        lambda tracker, video: track_now(tracker, (f for f in video if f.index % 4 == 0)),
        (0.93, 0.83, 0.005),
    ),
}


class Score(NamedTuple):
    found: float
    idf1: float
    mixed: int
    """Reported faces whose id mostly shows someone else."""
    matched: int
    ids: int
    people: int


def reported_id(label: dict, faces: Iterable[Face]) -> int | None:
    centre = np.array([label["x"], label["y"]], float)
    near = ((np.hypot(*(middle(face.box) - centre)), face.id) for face in faces)
    distance, face_id = min(near, default=(np.inf, None))
    return face_id if distance < MAX_DISTANCE * float(label["size"]) else None


def score(labels: Iterable[dict], reports: dict[int, list[Face]]) -> Score:
    """`reports` has the faces of each frame that was tracked."""
    pairs = [
        (label["person"], reported_id(label, reports[int(label["frame"])]))
        for label in labels
        if int(label["frame"]) in reports
    ]
    known = [(person, face_id) for person, face_id in pairs if person != ""]
    people, ids = {person for person, _ in known}, {face_id for _, face_id in known} - {None}
    together = Counter(known)
    counts = np.array([together[p, i] for p in people for i in ids]).reshape(len(people), len(ids))
    agreed = counts[linear_sum_assignment(counts, maximize=True)].sum()
    return Score(
        found=np.mean([face_id is not None for _, face_id in pairs]),
        idf1=2 * agreed / (len(known) + counts.sum()) if known else np.nan,
        mixed=int(counts.sum() - counts.max(0, initial=0).sum()),
        matched=int(counts.sum()),
        ids=len(ids),
        people=len(people),
    )


def measure(clips: Path, labels: Path, way: str, model: str) -> None:
    (follow, targets), scores, seconds = WAYS[way], {}, 0.0
    for file in sorted(labels.glob("*.csv")):
        tracker = Tracker(model)
        tracker.warm_up()
        with open_video(next(clips.glob(f"{file.stem}.*"))) as video:
            began = time.thread_time()  # other threads decode
            reports = {frame.index: faces for frame, faces in follow(tracker, video)}
            seconds += time.thread_time() - began
        with file.open(newline="", encoding="utf-8") as rows:
            scores[file.stem] = score(csv.DictReader(rows), reports)
    found, idf1, mixed, matched, ids, people = np.array(list(scores.values())).T
    rows = [
        (name, f"{s.found:.1%}", s.idf1, s.mixed, s.ids, s.people) for name, s in scores.items()
    ]
    means = f"{found.mean():.1%}", np.nanmean(idf1), f"{mixed.sum() / matched.sum():.2%}"
    rows.append((f"All, in {seconds:.1f} CPU s", *means, ids.sum(), people.sum()))
    rows.append(("Target", f"{targets[0]:.0%}", targets[1], f"{targets[2]:.1%}", "", ""))
    table((way.capitalize(), "Found", "IDF1", "Mixed", "Ids", "People"), rows)


if __name__ == "__main__":
    parser = options(__doc__, WAYS, "default")
    parser.add_argument("--large", type=Path, required=True, help="holds the clips, in footage")
    given = parser.parse_args()
    cv2.setNumThreads(1)
    for way in given.only:
        measure(given.large / "footage", given.data / "footage", way, given.model)
