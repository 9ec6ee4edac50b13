"""Irises, gaze, lids and expression, beside MediaPipe. Run it under `unshare -n`."""

import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import pose, scenes
from benchmarks.common import clip, options, table
from benchmarks.peers import MediaPipe
from tracker import Camera, Face, Gaze, Landmarker, Tracker
from tracker.details.refinement import PARTS
from tracker.details.shapes import LEARNT, MOUTH, SHAPES
from tracker.markup import eye_distance
from tracker.picture import as_bgr
from tracker.training.data.datasets import read_dataset, split_by_photo
from tracker.training.data.views import CANVAS, view_of
from tracker.training.details.corpus import PORTRAIT_BOX, coded_faces, read_table, tabled_faces
from tracker.training.details.expression_labels import ACTION_UNITS
from tracker.training.details.teacher import EYE_OUTLINES, IRISES
from tracker.training.evaluation.metrics import summarise
from tracker.training.evaluation.scoring import Evaluation
from tracker.training.run import Run
from tracker.training.synthetic.turning import Head

TRACKERS = ("lear-tracker", "MediaPipe")
TABLET = Camera(597.8, 597.8, 240.9, 319.0)
EYES = [[36, 37, 38, 39, 40, 41], [45, 44, 43, 42, 47, 46]]
# Where the eyes look is no part of being neutral.
MEASURED = ("eyeBlink", *LEARNT, *MOUTH)
UNITS = ACTION_UNITS | {"jawOpen": 27}
STILL = [shape for shape in SHAPES if shape.startswith(MEASURED)]


class Seen(NamedTuple):
    """What either tracker says of a face."""

    irises: np.ndarray
    eyes: np.ndarray
    shapes: dict[str, float]

    def shape(self, name: str) -> float:
        """The mean of its sides."""
        return np.mean([value for key, value in self.shapes.items() if key.startswith(name)])

    def lid_gap(self) -> float:
        """Over the eye's width; the mean of both eyes."""
        gaps = np.linalg.norm(self.eyes[:, [1, 2]] - self.eyes[:, [5, 4]], axis=-1).mean(axis=1)
        return np.mean(gaps / np.linalg.norm(self.eyes[:, 0] - self.eyes[:, 3], axis=-1))


def seen(face: Face) -> Seen:
    return Seen(face.irises, face.points[EYES], dict(face.expression))


class Judge:
    """Both trackers, each finding the face by itself."""

    def __init__(self, data: Path, large: Path, model: str, peer: MediaPipe) -> None:
        self.data, self.large, self.model, self.peer = data, large, model, peer
        self.landmarker = Landmarker(model)

    def theirs(self, image: np.ndarray) -> Seen | None:
        result = self.peer.run(cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
        if not result.face_landmarks:
            return None
        mesh = np.array([(p.x, p.y) for p in result.face_landmarks[0]]) * image.shape[1::-1] - 0.5
        shapes = {shape.category_name: shape.score for shape in result.face_blendshapes[0]}
        return Seen(mesh[IRISES], mesh[EYE_OUTLINES], shapes)

    def both(self, image: np.ndarray) -> tuple[Seen, Seen] | None:
        faces, theirs = self.landmarker.detect(image), self.theirs(image)
        return (seen(faces[0]), theirs) if faces and theirs else None

    def pairs(self, folder: str, padded: bool = False) -> Iterator[tuple[dict, tuple[Seen, Seen]]]:
        """The labels and the answers for each picture in which both find a face."""
        for row in read_table(self.data / folder / "labels.csv"):
            image = cv2.imread(str(self.data / folder / row["file"]))
            if found := self.both(with_margin(image) if padded else image):
                yield row, found


def with_margin(image: np.ndarray) -> np.ndarray:
    """Detectors want room around a face."""
    return cv2.copyMakeBorder(image, *[len(image) // 4] * 4, cv2.BORDER_CONSTANT)


def pupils(judge: Judge) -> None:
    rows, found = zip(*judge.pairs("pupils"), strict=True)
    truth = np.array(
        [[[float(row[f"{eye}_{a}"]) for a in "xy"] for eye in ("right", "left")] for row in rows]
    )
    irises = np.array([[each.irises for each in pair] for pair in found]).swapaxes(0, 1)
    middles = np.array([ours.eyes.mean(axis=1) for ours, _ in found])
    # So that no frame is dropped, the lids' middle stands in for an iris that is not reported.
    missing = np.isnan(irises[0])
    irises[0][missing] = middles[missing]
    span = np.linalg.norm(truth[:, 0] - truth[:, 1], axis=-1)

    def worse_eye(errors: np.ndarray) -> float:
        return 100 * np.mean(np.linalg.norm(errors, axis=-1).max(axis=1) / span)

    table(
        (f"Pupil error, % ({len(rows)} frames)", "Less each side's offset", "As labelled"),
        (
            (name, worse_eye(errors - np.median(errors, axis=0)), worse_eye(errors))
            for name, errors in zip(TRACKERS, irises - truth, strict=True)
        ),
    )
    print(f"\nIrises not reported: {missing.mean():.1%}")


def gaze(judge: Judge) -> None:
    def angles(direction: np.ndarray) -> tuple[float, float]:
        return (found := Gaze(direction, 1)).yaw, found.pitch

    landmarker, rows = Landmarker(judge.model, camera=TABLET), []
    for row in read_table(judge.data / "gaze" / "labels.csv"):
        image = cv2.imread(str(judge.data / "gaze" / row["file"]))
        face, theirs = landmarker.detect(image)[0], judge.theirs(image)
        eyes = face.points_3d[36:48].mean(axis=0)
        dot = np.array([-float(row["target_x"]), -float(row["target_y"]), 0])
        # MediaPipe has no gaze: this is its irises' offset from the corners, on a 12 mm eyeball.
        offset = (theirs.irises - theirs.eyes[:, [0, 3]].mean(axis=1)).mean(axis=0)
        turned = np.append(offset * eyes[2] / TABLET.fx / 12, 0) - eyes / np.linalg.norm(eyes)
        rows.append([angles(way) for way in (dot - eyes, face.gaze.direction, turned)])
    truth, *answers = np.array(rows)[np.isfinite(rows).all(axis=(1, 2))].transpose(1, 2, 0)

    def cells(found: np.ndarray) -> Iterator[float]:
        yield from (np.corrcoef(*axis)[0, 1] for axis in zip(truth, found, strict=True))
        yield from (np.polyfit(*axis, 1)[0] for axis in zip(truth, found, strict=True))
        yield np.hypot(*(found - truth)).mean()

    header = ("Correlation across", "Up", "Gain across", "Up", "Error, degrees")
    table(
        (f"Gaze ({truth.shape[1]} of {len(rows)} frames)", *header),
        ((name, *cells(found)) for name, found in zip(TRACKERS, answers, strict=True)),
    )


def units(judge: Judge) -> None:
    entries = [entry for entry in coded_faces(judge.data) if entry.held_out]
    found = [judge.both(cv2.imread(str(entry.picture))) for entry in entries]
    rows = {}
    for shape, unit in UNITS.items():
        truth = [int(entry.labels[f"AU{unit}"]) for entry in entries]
        values = np.array([[each.shape(shape) for each in pair] for pair in found])
        rows[shape] = (f"AU{unit}", sum(truth), *(roc_auc_score(truth, v) for v in values.T))
    twelve = np.mean([row[2:] for shape, row in rows.items() if shape != "mouthPress"], axis=0)
    people = len({entry.labels["person"] for entry in entries})
    table(
        (f"AUROC ({len(entries)} frames, {people} people)", "Unit", "Frames with it", *TRACKERS),
        [*((shape, *row) for shape, row in rows.items()), ("Mean, less AU24", "", "", *twelve)],
    )


def smiles(judge: Judge) -> None:
    rows, found = zip(*judge.pairs("smiles/test"), strict=True)
    values = np.array([[each.shape("mouthSmile") for each in pair] for pair in found])
    truth = [int(row["smiling"]) for row in rows]
    areas = (f"{roc_auc_score(truth, column):.4f}" for column in values.T)
    table((f"Smiles ({len(rows)} faces)", "AUROC"), zip(TRACKERS, areas, strict=True))


def lids(judge: Judge) -> None:
    shut = [pair for _, pair in judge.pairs("shut_eyes", padded=True)]
    found = shut + [pair for _, pair in judge.pairs("smiles/test")]
    truth = np.arange(len(found)) < len(shut)

    def row(name: str, faces: tuple[Seen, ...]):
        gaps = np.array([face.lid_gap() for face in faces])
        blinks = np.array([face.shape("eyeBlink") for face in faces])
        areas = (f"{roc_auc_score(truth, values):.4f}" for values in (-gaps, blinks))
        return name, np.median(gaps[truth]), np.median(blinks[truth]), *areas

    header = ("Median lid gap", "Median eyeBlink", "AUROC of the gap", "Of eyeBlink")
    table(
        (f"Shut eyes ({len(shut)} faces, against {len(found) - len(shut)})", *header),
        map(row, TRACKERS, zip(*found, strict=True)),
    )


def closing(judge: Judge) -> None:
    """`eyeBlink`, by how open MediaPipe's lids are: as a share of their median in the clip."""
    shares, blinks = [], []
    for name in ("blinks.mp4", "portrait_1080p.mp4", "webcam_talking.mp4"):
        pairs = [pair for image, _ in clip(judge.data, name, 450) if (pair := judge.both(image))]
        gaps = np.array([theirs.lid_gap() for _, theirs in pairs])
        shares += list(gaps / np.median(gaps))
        blinks += [[each.shape("eyeBlink") for each in pair] for pair in pairs]

    def row(edges: tuple[int, int]):
        members = (100 * np.array(shares) >= edges[0]) & (100 * np.array(shares) < edges[1])
        return "{} to {}".format(*edges), members.sum(), *np.array(blinks)[members].mean(axis=0)

    table(("Lids open, %", "Frames", *TRACKERS), map(row, pairwise((0, 35, 55, 70, 85, 200))))


def neutrality(judge: Judge) -> None:
    """On the neutral faces that training held out."""

    def copies(image: np.ndarray) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        face = judge.landmarker.detect(with_margin(image))[0]
        view = view_of(with_margin(image), face.points)
        head, backdrop = Head(view.points), np.full((CANVAS, CANVAS), 90, np.uint8)
        for yaw in (-45, 45):
            turned = head.turned(view, yaw - head.yaw, 0, backdrop)
            yield "Turned to 45 degrees", view.picture, turned.picture
        dark = 20 * view.picture.astype(float) / view.picture.mean()
        dark += rng.normal(0, 1.5, dark.shape)
        yield "Dark: mean level 20", view.picture, dark.clip(0, 255).astype(np.uint8)
        small = cv2.resize(view.picture, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)
        yield "Small: 40 px", view.picture, small

    rng, moves = np.random.default_rng(0), defaultdict(list)
    for entry in tabled_faces(judge.data):
        if entry.held_out and (entry.source == "irises" or "neutral" in entry.labels.values()):
            for name, *pictures in copies(cv2.imread(str(entry.picture))):
                before, after = (judge.both(as_bgr(picture)) for picture in pictures)
                if before and after:
                    pairs = zip(before, after, strict=True)
                    moves[name].append(
                        [[abs(b.shapes[s] - a.shapes[s]) for s in STILL] for a, b in pairs]
                    )

    def most(means: np.ndarray) -> str:
        return f"{means.max():.3f} ({STILL[means.argmax()]})"

    table(
        ("A neutral face: largest mean move", "Faces", *TRACKERS),
        ((name, len(each), *map(most, np.mean(each, axis=0))) for name, each in moves.items()),
    )


def groups(judge: Judge) -> None:
    """On FairFace's validation faces, which are snapshots and not at rest."""
    folder, rows, pairs = judge.large / "fairface", defaultdict(list), []
    for number, row in enumerate(read_table(folder / "fairface_label_val.csv")[:5000]):
        image = cv2.imread(str(folder / row["file"]))
        face = judge.landmarker.fit(image, PORTRAIT_BOX)
        if face.score > 0.5:
            values = [seen(face).shape(name) for name in MEASURED]
            rows[row["race"].replace("_", " or ")].append(values)
            if number % 4 == 0 and (theirs := judge.theirs(with_margin(image))):
                pairs.append((row["race"], values, [theirs.shape(name) for name in MEASURED]))
    races, ours, theirs = map(np.array, zip(*pairs, strict=True))
    names = sorted(rows)
    means = np.array([np.mean(rows[name], axis=0) for name in names]).T
    blinks = (f"{theirs[races == name.replace(' or ', '_'), 0].mean():.2f}" for name in names)
    table(
        ("Mean", *names),
        [
            ("Faces", *(len(rows[name]) for name in names)),
            *((s, *(f"{m:.2f}" for m in row)) for s, row in zip(MEASURED, means, strict=True)),
            ("MediaPipe's eyeBlink", *blinks),
        ],
    )
    table(
        (f"Shape ({len(pairs)} faces)", "Correlation with MediaPipe's"),
        (
            (name, np.corrcoef(ours[:, column], theirs[:, column])[0, 1])
            for column, name in enumerate(MEASURED)
            if name not in UNITS
        ),
    )


def points(judge: Judge) -> None:
    """What placing eyes and lips anew does to their accuracy and steadiness."""
    faces = split_by_photo(read_dataset([judge.data / "300w" / "train"]))[1]

    def row(details: bool):
        errors = Evaluation.of(Landmarker(judge.model, details=details), faces, Run())
        cells = [f"{summarise(errors.face_errors[68])[0]:.3f}"]
        for smooth in (False, True):
            tracker, jitter = Tracker(judge.model, 1, smooth, details=details), []
            for face in faces[::16]:
                tracker.reset()
                still = islice(scenes.still_then_moving(face, 40, np.random.default_rng(0)), 40)
                found = [tracker.update(image, n / 30) for n, (image, _) in enumerate(still)]
                shapes = np.array([each[0].points for each in found[10:]])
                away = np.linalg.norm(shapes - shapes.mean(axis=0), axis=-1).mean(axis=0)
                jitter.append(100 * away / eye_distance(face.points))
            cells += [np.mean(jitter, axis=0)[part].mean() for part in PARTS.values()]
        return f"`details={details}`", *cells

    jitters = (f"Jitter of the {part}{how}, %" for how in ("", ", smoothed") for part in PARTS)
    table(("300-W validation split", "NME, %", *jitters), map(row, (False, True)))


def speed(judge: Judge) -> None:
    def row(name: str):
        frames, spent = clip(judge.data, name, 120), {False: [], True: []}
        for details in (False, True) * 8:
            tracker = Tracker(judge.model, 1, details=details)
            for frame in frames:
                began = time.perf_counter()
                tracker.update(*frame)
                spent[details].append(1000 * (time.perf_counter() - began))
        # Each frame's best time leaves out what else the machine was doing.
        without, whole = (
            np.median(np.reshape(s, (-1, len(frames))).min(0)) for s in spent.values()
        )
        return name, without, whole, whole - without

    header = ("A tracked frame, ms", "Without details", "With", "Added")
    table(header, map(row, ("webcam.mp4", "portrait_1080p.mp4")))


def head_pose(judge: Judge) -> None:
    pose.error(judge.data, judge.model)


SECTIONS = {
    section.__name__: section
    for section in (
        pupils,
        gaze,
        units,
        smiles,
        lids,
        closing,
        neutrality,
        groups,
        points,
        head_pose,
        speed,
    )
}

if __name__ == "__main__":
    parser = options(__doc__, SECTIONS, "default")
    parser.add_argument("--large", type=Path, required=True, help="holds fairface")
    given = parser.parse_args()
    with MediaPipe(given.data, shapes=True) as peer:
        for name in given.only:
            SECTIONS[name](Judge(given.data, given.large, given.model, peer))
