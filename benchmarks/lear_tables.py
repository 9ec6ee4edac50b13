"""The first paper's two tables, and the ablation. Trains three more `lgbp` models, once."""

from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import options, report_sets, table
from benchmarks.scenes import behind_a_star
from tracker import Landmarker, markup
from tracker.face import bounds
from tracker.geometry import transform
from tracker.landmarks.lear.modes import variants_of
from tracker.landmarks.loading import load_model
from tracker.model_file import ModelFile, locate, read_model_file
from tracker.picture import ArrayPicture
from tracker.training.data.datasets import read_dataset, split_by_photo
from tracker.training.data.views import registered
from tracker.training.evaluation.metrics import point_errors, starting_box
from tracker.training.evaluation.scoring import Evaluation
from tracker.training.lear.modes import assign_modes, head_turn, learn_modes
from tracker.training.lear.shapes import fit_shapes
from tracker.training.lgbp.trainer import POSES, train_lgbp
from tracker.training.run import Run

TRAINED = Path("build/benchmarks")


def trained(
    name: str, data: Path, sets: tuple[str, ...] = ("afw", "helen", "lfpw"), **recipe
) -> Path:
    path = TRAINED / f"{name}.npz"
    if not path.exists():
        TRAINED.mkdir(parents=True, exist_ok=True)
        faces = split_by_photo(read_dataset([data / "300w" / "train" / each for each in sets]))
        train_lgbp(*faces, Run(), sorted((data / "no_faces").glob("*.jpg")), **recipe).write(path)
    return path


def training_shapes(data: Path) -> np.ndarray:
    return np.array([registered(face.points) for face in read_dataset([data / "300w" / "train"])])


def table_1(data: Path) -> None:
    shapes = training_shapes(data)
    modes = assign_modes(shapes, learn_modes(shapes, POSES, np.random.default_rng(0)))
    parts = (
        range(markup.POINTS),
        markup.OUTER_LIPS + markup.INNER_LIPS,
        markup.RIGHT_EYE + markup.LEFT_EYE,
    )

    def variances(groups: np.ndarray) -> np.ndarray:
        """Each point's variance within its groups (n, 68), averaged over each part's points."""
        within = np.array(
            [
                sum(places[own == k].var(axis=0).sum() * (own == k).mean() for k in set(own))
                for places, own in zip(shapes.transpose(1, 0, 2), groups.T, strict=True)
            ]
        )
        return np.array([within[list(part)].mean() for part in parts])

    variants = variants_of(modes)
    rows = {
        "All data": variances(0 * variants),
        "Within pose modes": variances(variants // 2),
        "Within expression modes": variances(variants),
    }
    cells = (
        (name, *(f"{v:.2f} ({v / w:.0%})" for v, w in zip(row, rows["All data"], strict=True)))
        for name, row in rows.items()
    )
    table(("Variance, square crop pixels", "All points", "Mouth", "Eyes"), cells)


def table_2(data: Path) -> None:
    faces = read_dataset([data / "300w" / "train" / "afw", data / "300w" / "test" / "ibug"])
    errors = Evaluation.of(
        Landmarker(trained("helen-lfpw", data, ("helen", "lfpw"))), faces, Run()
    ).face_errors
    order = np.argsort(np.abs(head_turn(np.array([face.points for face in faces]))))
    rows = {"The 370 most frontal": order[:370], f"All {len(order)}": order}
    table(
        ("AFW and IBUG", "NME, 51 points", "NME, 68 points"),
        ((n, *(100 * errors[k][r].mean() for k in (51, 68))) for n, r in rows.items()),
    )


def without_modes(data: Path) -> Path:
    """`default` with one shape model, and its modes' regressors averaged by how often they run."""
    file, landmarker = read_model_file(locate("default")), Landmarker()
    faces = read_dataset([data / "300w" / "train"])[::4]
    variants = variants_of(
        np.array([face.mode for face in Evaluation.of(landmarker, faces, Run()).faces])
    )
    arrays, shapes = dict(file.arrays), training_shapes(data)
    shares = np.mean(variants == np.arange(len(arrays["priors"]))[:, None, None], axis=1)
    for name in ("weights", "biases"):
        arrays[name] = np.broadcast_to(
            np.einsum("vp,vp...->p...", shares, arrays[name]), arrays[name].shape
        )
    arrays |= fit_shapes(shapes, np.zeros((len(shapes), 4), int), len(arrays["svms"]))
    TRAINED.mkdir(parents=True, exist_ok=True)
    ModelFile(file.method, {}, arrays).write(TRAINED / "default-no-modes.npz")
    return TRAINED / "default-no-modes.npz"


def ablation(data: Path) -> None:
    faces, rng = (
        [face for part in report_sets(data).values() for face in part],
        np.random.default_rng(0),
    )
    clean, covered = (
        [face.image() for face in faces],
        [behind_a_star(face, rng)[0] for face in faces],
    )

    def error(model, images: list[np.ndarray], how: str) -> float:
        """A photo's fit; or the next frame's, where the frame before was clean and a little off."""
        rng, errors = np.random.default_rng(0), []
        for face, before, image in zip(faces, clean, images, strict=True):
            points, box = face.points, starting_box(face.points, rng)
            if how == "photo":
                fit = model.start(ArrayPicture(image), box)
            else:
                move = cv2.getRotationMatrix2D(
                    points.mean(axis=0).tolist(), rng.normal(0, 2), 1
                ).astype(np.float32)
                move[:, 2] += rng.normal(0, 0.03 * markup.eye_distance(points), 2)
                moved = ArrayPicture(
                    cv2.warpAffine(image, move, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
                )
                last, points = model.start(ArrayPicture(before), box), transform(move, points)
                fit = (
                    model.follow(moved, last, last.points)
                    if how == "seeded"
                    else model.start(moved, bounds(last.points))
                )
            errors.append(point_errors(fit.points, points).mean())
        return 100 * np.mean(errors)

    def row(name: str, path, how: str = "photo", mrf: bool = True):
        model = load_model(path)
        if not mrf:
            model.engine.shapes.limits[:] = np.inf
        return name, error(model, clean, how), error(model, covered, how)

    def rows():
        for name in ("default", "lgbp"):
            yield row(f"`{name}`", name)
            yield row(
                "without modes",
                without_modes(data)
                if name == "default"
                else trained("no-modes", data, with_modes=False),
            )
            yield row("without the MRF", name, mrf=False)
            if name == "lgbp":
                yield row("with LBP for LGBP", trained("lbp", data, filters=np.empty((0, 2))))
            yield row("the next frame, seeded", name, "seeded")
            yield row("the next frame, without seeding", name, "cold")

    table(("NME", "Clean", "Occluded"), rows())


SECTIONS = {f.__name__: f for f in (table_1, table_2, ablation)}

if __name__ == "__main__":
    given = options(__doc__, SECTIONS).parse_args()
    for section in given.only:
        SECTIONS[section](given.data)
