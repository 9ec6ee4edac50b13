"""The lips and the blendshapes of speech, beside MediaPipe. Run it under `unshare -n`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.accuracy import everyone
from benchmarks.breakdown import VISIBLE, labelled_views
from benchmarks.common import best_match, fairface_groups, options, table
from benchmarks.peers import MediaPipe
from benchmarks.scenes import behind_a_star
from benchmarks.tracking import TALKING
from tracker import Landmarker, open_video, track_file
from tracker.details.refinement import PARTS
from tracker.details.shapes import MOUTH
from tracker.face import bounds
from tracker.markup import eye_distance, lip_opening, tolerance_scale
from tracker.picture import as_picture
from tracker.training.data.fairface import labelled_portraits
from tracker.training.details.corpus import PORTRAIT_BOX
from tracker.training.evaluation.metrics import (
    point_errors,
    reliability,
    starting_box,
    within_tolerance,
)
from tracker.training.run import Run

LIPS = PARTS["lips"]
# Two fits agree on a part within this many % of `tolerance_scale`.
AGREED = 5


def errors(points: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Of the lips and of the gap between them, in % of the true eye distance."""
    gaps = lip_opening(points) * eye_distance(points) / eye_distance(truth) - lip_opening(truth)
    return 100 * point_errors(points, truth)[:, LIPS].mean(), 100 * np.abs(gaps).mean()


def lips(data: Path, model: str, **_: Path) -> None:
    """On 300-W's test faces: as they are, in grey, and with a star over part of the mouth."""
    faces, rng = everyone(data), np.random.default_rng(0)
    truth, images = np.array([face.points for face in faces]), [face.image() for face in faces]
    boxes = [starting_box(points, rng) for points in truth]
    sets = {
        "As they are": images,
        "Grey": [cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in images],
        "Covered": [behind_a_star(face, rng, LIPS)[0] for face in faces],
    }

    def rows() -> Iterator[tuple]:
        for name, pictures in sets.items():
            for details in (False, True):
                fits = list(map(Landmarker(model, details=details).fit, pictures, boxes))
                points, stated = (
                    np.array([getattr(f, a) for f in fits]) for a in ("points", "confidence")
                )
                bins = reliability(stated[:, LIPS], within_tolerance(points, truth)[:, LIPS])
                yield name, f"`details={details}`", *errors(points, truth), bins.error

    table(("Lips, 300-W", "", "Error, %", "Of the gap", "Calibration error"), rows())


def peer(data: Path, **_: Path) -> None:
    """MediaPipe's lips, on those of 300-W's test faces that it finds."""
    pairs = []
    with MediaPipe(data, faces=3) as mediapipe:
        for face in everyone(data):
            shapes = mediapipe.points(face.image())
            if (best := best_match(bounds(face.points), shapes)) is not None:
                pairs.append((shapes[best], face.points))
    row = "MediaPipe", len(pairs), *errors(*np.swapaxes(pairs, 0, 1))
    table(("Lips, 300-W", "Faces", "Error, %", "Of the gap"), [row])


def views(data: Path, model: str, **_: Path) -> None:
    """The lip points that MERL-RAV's labellers could see, in % of `tolerance_scale`."""
    landmarkers = [Landmarker(model, details=details) for details in (False, True)]
    found: dict[str, list] = {"frontal": [], "half": [], "profile": []}
    for view, image, box, truth, states in labelled_views(data):
        shapes = np.array([landmarker.fit(image, box).points for landmarker in landmarkers])
        apart = 100 * np.linalg.norm(shapes - truth, axis=-1) / tolerance_scale(shapes[0])
        found[view] += list(apart.T[LIPS][states[LIPS] == VISIBLE])
    rows = ((view, *np.mean(each, axis=0)) for view, each in found.items())
    table(("Lips by view", "`details=False`", "`details=True`"), rows)


def speech(data: Path, model: str, **_: Path) -> None:
    """What `lear track` writes, against MediaPipe, which does not smooth in image mode."""
    clips = {}
    with MediaPipe(data, shapes=True) as mediapipe:
        for name in TALKING:
            tracks, pairs = track_file(data / "video" / name, model=model, max_faces=1), []
            values = np.column_stack([tracks.expression[shape] for shape in MOUTH])
            ours = dict(zip(tracks.frame, values, strict=True))
            for frame in open_video(data / "video" / name):
                found = mediapipe.run(cv2.cvtColor(frame.image, cv2.COLOR_BGR2RGB)).face_blendshapes
                if found and frame.index in ours:
                    theirs = {shape.category_name: shape.score for shape in found[0]}
                    pairs.append((ours[frame.index], [theirs[shape] for shape in MOUTH]))
            clips[name] = np.transpose(pairs)
    clips["All"] = np.concatenate(list(clips.values()), axis=-1)

    def cell(pair: np.ndarray) -> str:
        return f"{np.corrcoef(pair)[0, 1]:.2f} (to {pair[0].max():.2f}; {pair[1].max():.2f})"

    header = "Correlation (our range; MediaPipe's)"
    table((header, *MOUTH), ((name, *map(cell, shapes)) for name, shapes in clips.items()))


def groups(data: Path, model: str, large: Path, cache: Path | None) -> None:
    """Against MediaPipe, on FairFace's validation faces where the two agree on nose and eyes."""
    memberships, fitter = dict(fairface_groups(large)), Landmarker(model).fitter
    task, to_68 = data / "peers/face_landmarker.task", data / "peers/mediapipe_mesh_to_68.npy"
    portraits = labelled_portraits(list(memberships), task, Run(checkpoints=cache))
    found = defaultdict(list)
    for file, taught in zip(
        portraits.files, np.load(to_68) @ portraits.meshes[..., :2], strict=True
    ):
        picture = as_picture(cv2.imread(str(file)))
        fit = fitter.detailed(picture, fitter.model.start(picture, PORTRAIT_BOX))
        shapes = np.array([fit.points, fit.measures.points])
        apart = 100 * np.linalg.norm(shapes - taught, axis=-1) / tolerance_scale(taught)
        if apart[0, 27:48].mean() < AGREED:
            for group in memberships[file]:
                found[group].append(apart[:, LIPS].mean(axis=1))

    def row(group: tuple[int, str]) -> tuple:
        faces = np.array(found[group])
        wrong = (f"{share:.1%}" for share in (faces > AGREED).mean(axis=0))
        return group[1], len(faces), *faces.mean(axis=0), *wrong

    header = "Lips without details", "With", f"Over {AGREED}% without", "With"
    table(("FairFace's group", "Faces", *header), map(row, sorted(found)))


SECTIONS = {section.__name__: section for section in (lips, peer, views, speech, groups)}

if __name__ == "__main__":
    parser = options(__doc__, SECTIONS, "default")
    parser.add_argument("--large", type=Path, required=True, help="holds fairface")
    parser.add_argument("--cache", type=Path, help="keeps MediaPipe's labels of it")
    given = vars(parser.parse_args())
    for section in given.pop("only"):
        SECTIONS[section](**given)
