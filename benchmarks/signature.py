"""How well the signature behind the ids tells the people of the clips apart."""

from collections import defaultdict
from itertools import islice, permutations
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.common import options, table
from tracker import Tracker, open_video
from tracker.tracking.identity import Gallery, signature_of

# Nobody is in two of these.
CLIPS = (
    "blinks.mp4",
    "crowd_1080p.mp4",
    "expressions.mp4",
    "hand_over_mouth.mkv",
    "low_light.wmv",
    "portrait_1080p.mp4",
    "profile_turn.avi",
    "speech.mpg",
    "three_people.avi",
    "two_people_roll.gif",
    "webcam.mp4",
)
FRAMES, LEAST = 150, 30


def tracks(data: Path) -> dict[tuple[str, int], np.ndarray]:
    """The signatures (frames, length) of each long track."""
    found = defaultdict(list)
    for name in CLIPS:
        tracker = Tracker()
        for frame in islice(open_video(data / "video" / name), FRAMES):
            for face in tracker.update(frame, frame.time):
                found[name, face.id].append(signature_of(frame, face.points.copy()))
    return {key: np.array(seen) for key, seen in found.items() if len(seen) >= LEAST}


def similarities(seen: np.ndarray, later: np.ndarray) -> list[float]:
    """Of the last third of `later`, to a gallery of the first third of `seen`."""
    gallery = Gallery(seen[0])
    for now, each in enumerate(seen[: len(seen) // 3]):
        gallery.add(each, now)
    return [gallery.similarity(each) for each in later[-len(later) // 3 :]]


def summary(people: list[np.ndarray]) -> tuple[float, ...]:
    same = np.concatenate([similarities(seen, seen) for seen in people])
    others = np.concatenate([similarities(*pair) for pair in permutations(people, 2)])
    area = roc_auc_score([1] * len(same) + [0] * len(others), [*same, *others])
    return len(people), area, *np.percentile(same, (5, 50)), *np.percentile(others, (50, 99))


if __name__ == "__main__":
    people = list(tracks(options(__doc__).parse_args().data).values())
    header = ("Tracks", "AUROC", "Same, 5%", "Same, median", "Others, median", "Others, 99%")
    table(header, [summary(people)])
