"""Trains `lgbp`: descriptors, modes and their SVMs, then regressors and shapes for each mode."""

import functools
import warnings
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from tracker.landmarks.lear.lgbp import GaborDescriptor
from tracker.landmarks.lear.modes import PARTS, chosen_modes, variants_of
from tracker.landmarks.lear.patterns import Patterns
from tracker.markup import POINTS
from tracker.model_file import ModelFile
from tracker.training.data.datasets import Sample
from tracker.training.data.scenery import split_negatives
from tracker.training.data.views import registered
from tracker.training.lear.modes import assign_modes, learn_modes
from tracker.training.lear.rating import calibrated
from tracker.training.lear.shapes import fit_shapes
from tracker.training.lgbp import crops as described
from tracker.training.lgbp.regressors import STAGES, train_point
from tracker.training.run import Arrays, Run
from tracker.training.synthetic.examples import Examples

POSES = 3
# Two wavelengths, in six and in four directions.
GABOR = np.array([(wave, k * np.pi / ways) for wave, ways in ((4, 6), (7, 4)) for k in range(ways)])
CROPS_PER_FACE, MOST_CROPS = 12, 36000
FEWEST_CROPS = 200
# Linear regressors cannot afford as many hard examples as ferns can.
DIFFICULTY, NATURAL = 0.4, 0.5
CHECKPOINTS = [range(first, first + 17) for first in range(0, POINTS, 17)]
# Equation 1's variance, a vote's deviation, the threshold of equation 5, memory, and retries.
AGGREGATION = np.array([0.5, 3.0, 0.05, 0.05, 1])


def train_lgbp(
    training: Sequence[Sample],
    validation: Sequence[Sample],
    run: Run,
    negatives: Sequence[Path] = (),
    filters: np.ndarray = GABOR,
    with_modes: bool = True,
) -> ModelFile:
    """With no `filters` the descriptor is plain LBP. That and `with_modes` serve the ablation."""
    to_learn = split_negatives(negatives)[0]
    count = max(run.scaled(min(CROPS_PER_FACE * len(training), MOST_CROPS)), FEWEST_CROPS)

    @functools.cache
    def training_data() -> tuple[np.ndarray, described.Crops, np.ndarray]:
        """The table, and the descriptors of faces and of backgrounds."""
        examples = Examples(training, to_learn, run, "training", DIFFICULTY)
        faces, points = examples.faces(count, NATURAL)
        backgrounds = examples.backgrounds(count // 8)
        del examples
        table = described.learn_table(filters, faces[:100])
        maps, empty = (
            described.describe(Patterns(filters, table), c, run) for c in (faces, backgrounds)
        )
        return table, described.Crops(maps, points), empty

    arrays = dict(run.step("modes", lambda: _train_modes(*training_data(), with_modes, run)))
    whole, variants = arrays.pop("whole"), variants_of(arrays.pop("modes"))

    def regressors(points: range) -> Arrays:
        crops = training_data()[1]
        jobs = (
            delayed(train_point)(crops, whole, variants[:, p], 2 * POSES, p, run.rng(f"point {p}"))
            for p in run.progress(points, f"Points {points.start} to {points[-1]}")
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            trained = Parallel(2, prefer="threads", pre_dispatch=2)(jobs)
        return {"regressors": np.stack(trained, axis=2).astype(np.float16)}

    parts = [
        run.step(f"regressors-{part.start}", functools.partial(regressors, part))
        for part in CHECKPOINTS
    ]
    arrays |= {
        "filters": filters,
        "regressors": np.concatenate([part["regressors"] for part in parts], axis=2),
        "layouts": np.stack([stage.layout for stage in STAGES]),
        "radii": np.array([stage.radius for stage in STAGES]),
        "spacings": np.array([stage.spacing for stage in STAGES]),
        "aggregation": AGGREGATION,
    }
    return calibrate_lgbp(ModelFile("lgbp", {}, arrays), validation, run, negatives)


def calibrate_lgbp(
    file: ModelFile, validation: Sequence[Sample], run: Run, negatives: Sequence[Path] = ()
) -> ModelFile:
    """`file` with `confidence` and `score` fitted to held-out faces, as they are and made hard."""
    unseen = Examples(validation, split_negatives(negatives)[1], run, "validation", DIFFICULTY)
    hard = zip(*unseen.faces(max(run.scaled(5 * len(validation)), 20)), strict=True)
    faces = chain(((face.image(), face.points) for face in 2 * list(validation)), hard)
    return calibrated(file, GaborDescriptor, faces, unseen.scenery, run)


def _train_modes(
    table: np.ndarray, crops: described.Crops, empty: np.ndarray, with_modes: bool, run: Run
) -> Arrays:
    """The SVMs, their choices for the crops, and the shape models of the partition they make."""
    histograms = described.whole_faces(crops.maps)
    to_whole = described.learn_whole(histograms).astype(np.float16)
    whole = histograms @ to_whole.T
    shapes = np.stack([registered(points) for points in crops.points])
    clusters = assign_modes(shapes, learn_modes(shapes, POSES, run.rng("modes"))) * with_modes
    svms = np.empty((POSES, 1 + PARTS, whole.shape[1] + 1), np.float32)
    for pose in range(POSES):
        own = clusters[:, 0] == pose
        svms[pose] = [
            _svm(whole, own),
            *(_svm(whole[own], part > 0) for part in clusters[own, 1:].T),
        ]
    modes = chosen_modes(svms, whole)
    both = np.concatenate([whole, described.whole_faces(empty) @ to_whole.T])
    is_face = _svm(both, np.arange(len(both)) < len(whole))
    classifiers = {"table": table, "to_whole": to_whole, "svms": svms, "is_face": is_face}
    return classifiers | {"whole": whole, "modes": modes} | fit_shapes(shapes, modes, POSES)


def _svm(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A linear SVM's weights and bias; a constant one if the labels are all alike."""
    if labels.all() or not labels.any():
        return np.append(np.zeros(features.shape[1]), 1 if labels.any() else -1).astype(np.float32)
    svm = LinearSVC(C=0.05, dual=False).fit(features, labels)
    return np.append(svm.coef_[0], svm.intercept_).astype(np.float32)
