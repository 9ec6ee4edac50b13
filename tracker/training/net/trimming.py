"""Takes out the net's two steady errors, as measured on the plain training photos."""

from collections.abc import Sequence

import numpy as np

from tracker.geometry import inverse, transform
from tracker.landmarks.crop import place_on_points
from tracker.landmarks.lear.lattice import Lattice
from tracker.landmarks.lear.learned import LearnedDescriptor
from tracker.markup import LOWER_LIP, UPPER_LIP
from tracker.model_file import ModelFile
from tracker.picture import ArrayPicture
from tracker.training.data.datasets import Sample
from tracker.training.lear.rating import uncalibrated
from tracker.training.run import Run

MOST_GAIN = 1.2


def trimmed(file: ModelFile, training: Sequence[Sample], run: Run) -> ModelFile:
    """`file` with its regressors corrected."""
    model, pairs = uncalibrated(file, LearnedDescriptor), []
    for face in run.progress(training, "Trimming"):
        placement = place_on_points(face.points, 1.0)
        fit = model.fit_crop(ArrayPicture(face.image()), placement)
        pairs.append([transform(inverse(placement), shape) for shape in (face.points, fit.points)])
    truth, found = np.stack(pairs, axis=1)

    # A net trained on blurred and covered mouths hedges, and opens clear ones too little.
    wanted, given = (shapes[:, LOWER_LIP, 1] - shapes[:, UPPER_LIP, 1] for shapes in (truth, found))
    gain = float(np.clip((wanted * given).sum() / (np.square(given).sum() + 1e-6), 1, MOST_GAIN))
    weights, biases = file.arrays["weights"].astype(np.float32), file.arrays["biases"].copy()
    for heights in (weights[:, :, 1], biases[:, :, 1], found[:, :, 1]):
        widening = (heights[:, LOWER_LIP] - heights[:, UPPER_LIP]) * (gain - 1) / 2
        heights[:, LOWER_LIP] += widening
        heights[:, UPPER_LIP] -= widening

    # Labels lean a little to one side, which a net that also sees mirror images cannot learn.
    biases[..., :2] += np.median(truth - found, axis=0) / Lattice.read(file).cell
    return file.with_arrays({"weights": weights.astype(np.float16), "biases": biases})
