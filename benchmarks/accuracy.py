"""Accuracy, confidence, visibility, modes and false faces, on report-only data."""

from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.common import best_match, options, report_sets, table
from benchmarks.peers import MediaPipe
from benchmarks.scenes import behind_a_star
from tracker import Landmarker
from tracker.face import bounds
from tracker.geometry import side
from tracker.markup import lip_opening
from tracker.shipped import LANDMARK_MODELS
from tracker.training.data.datasets import Sample
from tracker.training.data.scenery import split_negatives
from tracker.training.evaluation.metrics import point_errors, reliability, starting_box
from tracker.training.evaluation.scoring import Evaluation
from tracker.training.lear.modes import head_turn
from tracker.training.run import Run


def fitted(landmarker: Landmarker, faces: list[Sample]):
    """Each face's fit from its moved true box, and the errors (n, 68)."""
    evaluation = Evaluation.of(landmarker, faces, Run())
    return evaluation.faces, evaluation.errors


def everyone(data: Path) -> list[Sample]:
    return [face for faces in report_sets(data).values() for face in faces]


def models(data: Path, _: Landmarker) -> None:
    def row(model: str):
        runs = [Evaluation.of(Landmarker(model), s, Run()) for s in report_sets(data).values()]
        right = np.concatenate([run.right for run in runs])
        confidence = np.array([fit.confidence for run in runs for fit in run.faces])
        constant = np.broadcast_to(right.mean(axis=0), right.shape)
        areas = (roc_auc_score(right.ravel(), c.ravel()) for c in (confidence, constant))
        return (
            model,
            *(100 * run.errors.mean() for run in runs),
            reliability(confidence, right).error,
            *areas,
        )

    header = (
        "Model",
        "NME, common",
        "NME, challenging",
        "Calibration error",
        "AUROC",
        "AUROC of a constant per landmark",
    )
    table(header, map(row, LANDMARK_MODELS))


def detection(data: Path, landmarker: Landmarker) -> None:
    def error(face: Sample, shapes: list[np.ndarray]) -> float:
        best = best_match(bounds(face.points), shapes)
        return np.nan if best is None else 100 * point_errors(shapes[best], face.points).mean()

    with MediaPipe(data, faces=3) as peer:
        errors = np.array(
            [
                (
                    error(f, [found.points for found in landmarker.detect(f.image())]),
                    error(f, peer.points(f.image())),
                )
                for f in everyone(data)
            ]
        )
    both, common = (
        np.isfinite(errors).all(axis=1),
        np.arange(len(errors)) < len(report_sets(data)["common"]),
    )
    table(
        (
            "Through `detect`",
            "NME, faces both find",
            "Common",
            "Challenging",
            "Missed",
            "Missed or over 8%",
        ),
        (
            (
                name,
                e[both].mean(),
                e[both & common].mean(),
                e[both & ~common].mean(),
                np.isnan(e).sum(),
                (~(e <= 8)).sum(),
            )
            for name, e in zip(("lear-tracker", "MediaPipe"), errors.T, strict=True)
        ),
    )


def visibility(data: Path, landmarker: Landmarker) -> None:
    rng, seen, shown = np.random.default_rng(0), [], []
    for face in everyone(data):
        image, covered = behind_a_star(face, rng)
        seen.append(landmarker.fit(image, starting_box(face.points, rng)).visibility)
        shown.append(~covered)
    area = roc_auc_score(np.ravel(shown), np.ravel(seen))
    print(f"\nAUROC of visibility under striped stars: {area:.3f}")


def modes(data: Path, landmarker: Landmarker) -> None:
    faces = everyone(data)
    chosen = np.array([fit.mode for fit in fitted(landmarker, faces)[0]])
    truth = np.array([face.points for face in faces])

    def explained(values: np.ndarray, mode: np.ndarray) -> str:
        within = sum(values[mode == k].var() * (mode == k).mean() for k in set(mode))
        return f"{1 - within / values.var():.0%}"

    print(
        f"\nThe pose mode explains {explained(head_turn(truth), chosen[:, 0])} of head turn;",
        end=" ",
    )
    print(f"the mouth mode, {explained(lip_opening(truth), chosen[:, 3])} of lip opening.")


def breakdown(data: Path, landmarker: Landmarker) -> None:
    faces = everyone(data)
    fits, errors = fitted(landmarker, faces)
    errors = 100 * errors.mean(axis=1)

    def brightness(face: Sample) -> float:
        grey = cv2.cvtColor(face.image(), cv2.COLOR_BGR2GRAY)
        inside = cv2.fillConvexPoly(
            np.zeros_like(grey), cv2.convexHull(face.points.astype(np.int32)), 1
        )
        return cv2.mean(grey, inside)[0]

    def shrunk(face: Sample, size: int) -> float:
        zoom, image = size / side(bounds(face.points)), face.image()
        small = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        points = (face.points + 0.5) * zoom - 0.5
        return (
            100
            * point_errors(landmarker.fit(small, starting_box(points, rng)).points, points).mean()
        )

    rng, rows = np.random.default_rng(0), []
    for name, values, edges in (
        ("Estimated yaw, degrees", np.abs([fit.pose.yaw for fit in fits]), (0, 15, 30, 90)),
        (
            "Face's mean grey level",
            np.array([brightness(f) for f in faces]),
            (0, 80, 120, 160, 255),
        ),
    ):
        for low, high in pairwise(edges):
            members = (values >= low) & (values < high)
            rows.append((name, f"{low} to {high}", members.sum(), errors[members].mean()))
    for size in (24, 40, 60, 90):
        rows.append(
            ("Face resized to, px", size, len(faces), np.mean([shrunk(f, size) for f in faces]))
        )
    table(("By", "Range", "Faces", "NME"), rows)


def false_faces(data: Path, landmarker: Landmarker) -> None:
    pictures = split_negatives(sorted((data / "no_faces").glob("*.jpg")))[2]
    found = [picture.name for picture in pictures if landmarker.detect(cv2.imread(str(picture)))]
    print(f"\nFaces reported in {len(found)} of {len(pictures)} unseen pictures with none:", *found)


SECTIONS = {f.__name__: f for f in (models, detection, visibility, modes, breakdown, false_faces)}

if __name__ == "__main__":
    given = options(__doc__, SECTIONS, "default").parse_args()
    for section in given.only:
        SECTIONS[section](given.data, Landmarker(given.model))
