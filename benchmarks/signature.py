"""How well the signature tells people apart, on report-only data."""

from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from sklearn.metrics import roc_curve

from benchmarks.common import fairface_groups, options, table
from tracker import Landmarker
from tracker.picture import as_picture
from tracker.tracking.people import RETURN_ODDS
from tracker.tracking.signature import Signature, Views, same_person_odds, signature_of, stacked

FOLDS = 10
# Where a face lies in LFW's pictures, and in FairFace's.
LFW_BOX, PORTRAIT_BOX = (75, 85, 175, 185), (25, 45, 199, 219)
# A poor view is mirrored, this many times smaller, this dark, and noisy.
SHRINK, GAIN, NOISE = 4, 0.4, 3


def signature(landmarker: Landmarker, image: np.ndarray, box: tuple) -> Signature:
    picture = as_picture(image)
    return signature_of(picture, landmarker.fit(picture, box).points.copy())


def lfw(large: Path, landmarker: Landmarker) -> None:
    """The 6,000 official pairs. Each tenth is judged by the best threshold on the others."""
    folder, known, cosines, same = large / "lfw", {}, [], []
    for line in (folder / "pairs.txt").read_text().splitlines()[1:]:
        words = line.split()
        pair = [words[:2], words[2:] if len(words) == 4 else words[::2]]
        files = [folder / name / f"{name}_{int(number):04}.jpg" for name, number in pair]
        for file in set(files) - known.keys():
            known[file] = signature(landmarker, cv2.imread(str(file)), LFW_BOX).embedding
        cosines.append(known[files[0]] @ known[files[1]])
        same.append(len(words) == 3)
    cosines, same, right = np.array(cosines), np.array(same), []
    for fold in np.split(np.arange(len(same)), FOLDS):
        false, true, thresholds = roc_curve(np.delete(same, fold), np.delete(cosines, fold))
        right.append((cosines[fold] >= thresholds[np.argmax(true - false)]) == same[fold])
    false, true, _ = roc_curve(same, cosines)
    table(
        ("LFW's pairs", "Accuracy", "Same person found at 1% false"),
        [(len(same), f"{np.mean(right):.1%}", f"{true[false <= 0.01].max():.1%}")],
    )


def groups(large: Path, landmarker: Landmarker) -> None:
    """A portrait against a poor view of itself, and of everyone else in its group.

    They match if the poor view would get the id of the portrait, as the only absent person.
    """
    rng, members = np.random.default_rng(0), defaultdict(list)
    for file, memberships in fairface_groups(large):
        image = cv2.imread(str(file))
        small = cv2.resize(image[:, ::-1], None, None, 1 / SHRINK, 1 / SHRINK, cv2.INTER_AREA)
        poor = rng.normal(GAIN * small, NOISE).clip(0, 255).astype(np.uint8)
        views = (
            signature(landmarker, image, PORTRAIT_BOX),
            signature(landmarker, poor, np.divide(PORTRAIT_BOX, SHRINK)),
        )
        for group in memberships:
            members[group].append(views)

    def row(name: str, views: list[tuple[Signature, Signature]]):
        portraits = stacked(portrait for portrait, _ in views)
        matches = (
            np.array([same_person_odds(portraits, poor, Views.APART) for _, poor in views])
            > -RETURN_ODDS
        )
        own = np.eye(len(views), dtype=bool)
        return name, len(views), f"{1 - matches[own].mean():.1%}", f"{matches[~own].mean():.2%}"

    table(
        ("FairFace's group", "Faces", "Not known again", "Taken for a stranger"),
        (row(name, views) for (_, name), views in sorted(members.items())),
    )


SECTIONS = {f.__name__: f for f in (lfw, groups)}

if __name__ == "__main__":
    parser = options(__doc__, SECTIONS)
    parser.add_argument("--large", type=Path, required=True, help="holds lfw and fairface")
    given = parser.parse_args()
    cv2.setNumThreads(1)
    for section in given.only:
        SECTIONS[section](given.large, Landmarker(details=False))
