"""Where a landmark model errs: by view against people's labels, by group against a model's."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.common import fairface_groups, options, table
from tracker import Landmarker
from tracker.face import Box
from tracker.markup import (
    INNER,
    INNER_LIPS,
    LEFT_EYE,
    OUTER_LIPS,
    POINTS,
    RIGHT_EYE,
    tolerance_scale,
)
from tracker.training.details.corpus import PORTRAIT_BOX, read_table
from tracker.training.details.teacher import Teacher
from tracker.training.evaluation.metrics import FAILURE, starting_box

VISIBLE, COVERED = 0, 1
# A fit to a view has failed, or is good, at these shares of the root of its box's area.
FAILED, WELL_FITTED = 0.08, 0.05


def labelled_views(data: Path) -> Iterator[tuple[str, np.ndarray, Box, np.ndarray, np.ndarray]]:
    """Each face's view, picture and starting box, its points, and whether each is covered."""
    rng = np.random.default_rng(0)
    for row in read_table(data / "profiles" / "labels.csv"):
        labels = np.array([[float(row[f"{c}_{i}"] or "nan") for c in "xyh"] for i in range(POINTS)])
        truth, states = labels[:, :2], labels[:, 2]
        box = starting_box(truth[np.isfinite(truth[:, 0])].astype(np.float32), rng)
        yield row["view"], cv2.imread(str(data / "profiles" / row["file"])), box, truth, states


def views(data: Path, _: Path, landmarker: Landmarker) -> None:
    """The error is that of the points that people could see, over the root of their box's area."""
    faces = defaultdict(list)
    for view, image, box, truth, state in labelled_views(data):
        fit = landmarker.fit(image, box)
        distances = np.linalg.norm(fit.points - truth, axis=1)[state == VISIBLE]
        error = distances.mean() / np.sqrt(np.ptp(truth[state == VISIBLE], axis=0).prod())
        for group in (view, "all"):
            faces[group].append((error, state, fit.confidence, fit.visibility))

    def row(view: str):
        errors, states, confidence, visibility = map(np.array, zip(*faces[view], strict=True))
        judged = states <= COVERED
        return (
            view,
            len(errors),
            100 * errors.mean(),
            f"{np.mean(errors > FAILED):.1%}",
            np.median(confidence[errors < WELL_FITTED].mean(axis=1)),
            roc_auc_score(states[judged] == VISIBLE, np.nan_to_num(visibility[judged])),
        )

    header = "View", "Faces", "Error, %", "Failed", "Confidence of good fits", "Visibility's AUROC"
    table(header, map(row, ("frontal", "half", "profile", "all")))


def groups(data: Path, large: Path, landmarker: Landmarker) -> None:
    """Against MediaPipe, on the faces that it finds. Its jaw is another line, so is left out."""
    to_68, errors = np.load(data / "peers" / "mediapipe_mesh_to_68.npy"), defaultdict(list)
    with closing(Teacher(data / "peers" / "face_landmarker.task")) as teacher:
        for picture, memberships in fairface_groups(large):
            image = cv2.imread(str(picture))
            points = landmarker.fit(image, PORTRAIT_BOX).points
            if reading := teacher.read(image, points):
                taught = to_68 @ reading.mesh[:, :2]
                distances = np.linalg.norm(points - taught, axis=1) / tolerance_scale(taught)
                for group in memberships:
                    errors[group].append(distances)

    def row(group: tuple[int, str]):
        distances = np.array(errors[group])
        parts = (INNER, [*RIGHT_EYE, *LEFT_EYE], [*OUTER_LIPS, *INNER_LIPS])
        failed = np.mean(distances[:, INNER].mean(axis=1) > FAILURE)
        return (
            group[1],
            len(distances),
            *(100 * distances[:, p].mean() for p in parts),
            f"{failed:.1%}",
        )

    header = "FairFace's group", "Faces", "Inner 51 points", "Eyes", "Lips", "Failed"
    table(header, map(row, sorted(errors)))


SECTIONS = {f.__name__: f for f in (views, groups)}

if __name__ == "__main__":
    parser = options(__doc__, SECTIONS, "default")
    parser.add_argument("--large", type=Path, required=True, help="holds fairface")
    given = parser.parse_args()
    for section in given.only:
        SECTIONS[section](given.data, given.large, Landmarker(given.model))
