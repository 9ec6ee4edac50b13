"""The recipe of `ferns`: the moving stages, the two judges, then calibration."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tracker.landmarks.crop import FILL
from tracker.landmarks.ferns.cascade import (
    FACE_FEATURES,
    STARTS,
    TRACKING,
    Cascade,
    predict_quality,
    run_stages,
)
from tracker.landmarks.ferns.stages import WIDTH, Stages
from tracker.markup import POINTS
from tracker.model_file import ModelFile
from tracker.training.calibration import calibrate_points, calibrate_score
from tracker.training.data.datasets import Sample
from tracker.training.data.scenery import split_negatives
from tracker.training.evaluation.metrics import point_errors
from tracker.training.ferns.boosting import boost_stage
from tracker.training.ferns.shapes import Shapes
from tracker.training.run import Run
from tracker.training.synthetic.examples import Examples

EXAMPLES = 220_000
FERNS = 240
# How far each moving stage looks from the points, in crop units.
REACHES = (8, 7, 6, 5, 4, 3.2, 2.6, 2.1, 1.7, 1.4, 2.6, 2, 1.5, 1.2, 1.2)
# This many stages try to bring back fits that are far off; the rest refine those that are near.
RESCUING = 5
JUDGE_REACH = 3.0
# More than a photo uses, for measuring what more would give.
STORED_STARTS = 20


def train_ferns(
    training: Sequence[Sample],
    validation: Sequence[Sample],
    run: Run,
    negatives: Sequence[Path] = (),
) -> ModelFile:
    """Train the model. `negatives`, pictures with no face, sharpen its `score`."""
    for_training, for_calibration, _ = split_negatives(negatives)
    examples = Examples(training, for_training, run, "training")
    held_out = Examples(validation, for_calibration, run, "validation")
    shapes = Shapes(examples.faces(run.scaled(10_000, least=500))[1])
    starts = shapes.spread(STORED_STARTS, run.rng("starts"))
    cascade = _with_judges(_train_motion(examples, held_out, shapes, run), examples, shapes, run)
    settings = {"seed": run.seed, "effort": run.effort}
    file = ModelFile("ferns", settings, cascade.arrays() | {"starts": starts})
    return calibrate_ferns(file, validation, run, negatives)


def _train_motion(examples: Examples, held_out: Examples, shapes: Shapes, run: Run) -> Cascade:
    crops, truth = examples.faces(run.scaled(EXAMPLES, least=1000))
    checks, check_truth = held_out.faces(run.scaled(2000, least=50), natural=1)
    rng = run.rng("first shapes")
    points, check_points = shapes.starts(len(crops), rng), shapes.starts(len(checks), rng)
    stages: list[Stages] = []
    for stage, reach in enumerate(run.progress(REACHES, "Boosting stages")):
        if stage == TRACKING.start:
            tracked = len(points) // 2
            points[:tracked] = shapes.seeds(truth[:tracked], rng)
        wanted = shapes.wanted_motions(points, truth, cap=2 if stage < RESCUING else 1)
        stages.append(_boost(f"stage {stage + 1}", crops, points, wanted, shapes, reach, run))
        cascade = Cascade(
            shapes.mean, shapes.motions, np.zeros((WIDTH, POINTS), np.float32), _joined(stages)
        )
        _move(cascade, crops, points, stage, stage + 1)
        _move(cascade, checks, check_points, stage, stage + 1)
        error = point_errors(check_points, check_truth).mean()
        run.say(f"stage {stage + 1} of {len(REACHES)}: validation NME {100 * error:.2f}")
    return cascade


def _with_judges(cascade: Cascade, examples: Examples, shapes: Shapes, run: Run) -> Cascade:
    """Add the judges. They learn from where the cascade ends on new crops, lost fits included."""
    rng, count = run.rng("judged fits"), run.scaled(EXAMPLES * 2 // 5, least=1000)
    faces, truth = examples.faces(count)
    crops = np.concatenate([faces, examples.backgrounds(count // 2)])
    points = shapes.starts(len(crops), rng)
    points[: count // 8] = shapes.seeds(truth[: count // 8], rng, wildness=6)
    _move(cascade, crops, points, 0, len(REACHES))
    # A track that is left on the background settles on whatever is most like a face there.
    points[::2] = [cascade.from_seed(*case) for case in zip(crops[::2], points[::2], strict=True)]

    errors = np.full((len(crops), POINTS), np.log(0.3))
    errors[:count] = np.log(point_errors(points[:count], truth).clip(0.02, 0.3))
    errors -= errors.mean()
    basis = np.ascontiguousarray(np.linalg.eigh(errors.T @ errors)[1].T[::-1][:WIDTH], np.float32)
    # Against the face's size, because the eye distance of a profile is next to nothing.
    misses = np.median(np.linalg.norm(points[:count] - truth, axis=-1), axis=1) / FILL
    likeness = np.full(len(crops), -1.0)
    likeness[:count] = np.interp(misses, (0.06, 0.14), (1, -1))
    # `predict_quality` reads the likeness from the first point's place in the errors.
    wanted = np.outer(likeness, basis[:, 0] / (basis[:, 0] @ basis[:, 0]))
    some = slice(count + count // 10)  # few backgrounds, or it would learn little else
    mixes = errors[some] @ basis.T
    judges = [
        _boost("error judge", crops[some], points[some], mixes, shapes, JUDGE_REACH, run),
        _boost("face judge", crops, points, wanted, shapes, JUDGE_REACH, run),
    ]
    return cascade._replace(errors=basis, stages=_joined([cascade.stages, *judges]))


def calibrate_ferns(
    file: ModelFile, validation: Sequence[Sample], run: Run, negatives: Sequence[Path] = ()
) -> ModelFile:
    """`file` with `confidence` and `score` fitted to held-out faces and backgrounds.

    Half are fitted as photos are, and half as video is.
    """
    cascade, starts = Cascade.read(file), file.array("starts", np.float32, None, POINTS, 2)
    held_out = Examples(validation, split_negatives(negatives)[1], run, "calibration")
    count = run.scaled(6000, least=200)
    faces, truth = held_out.faces(count, natural=0.5)
    crops = np.concatenate([faces, held_out.backgrounds(count // 2)])
    points = np.stack(
        [cascade.from_starts(crop, starts[:STARTS]) for crop in run.progress(crops, "Calibrating")]
    )
    points[::2] = [cascade.from_seed(*case) for case in zip(crops[::2], points[::2], strict=True)]
    features = np.stack(
        [predict_quality(cascade, *case) for case in zip(crops, points, strict=True)]
    )
    of_face = features[:, 0, -FACE_FEATURES:]
    calibrations = {
        "confidence": calibrate_points(features[:count], points[:count], truth),
        "score": calibrate_score(of_face[:count], points[:count], truth, of_face[count:]),
    }
    return file.with_arrays(calibrations)


def _boost(
    name: str,
    crops: np.ndarray,
    points: np.ndarray,
    wanted: np.ndarray,
    shapes: Shapes,
    reach: float,
    run: Run,
) -> Stages:
    ferns, rng = run.scaled(FERNS, least=16), run.rng(name)
    return Stages(
        **run.step(
            f"ferns {name}",
            lambda: boost_stage(crops, points, wanted, shapes.mean, reach, ferns, rng)._asdict(),
        )
    )


def _joined(stages: Sequence[Stages]) -> Stages:
    return Stages(*map(np.concatenate, zip(*stages, strict=True)))


def _move(cascade: Cascade, crops: np.ndarray, points: np.ndarray, first: int, last: int) -> None:
    for i, crop in enumerate(crops):
        points[i] = run_stages(cascade, crop, points[i], first, last)
