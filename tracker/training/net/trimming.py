"""Takes out the net's two steady errors, as measured on the plain training photos."""

from collections.abc import Sequence

import numpy as np

from tracker.geometry import inverse, transform
from tracker.landmarks.crop import place_on_points
from tracker.landmarks.lear.lattice import CELL
from tracker.landmarks.lear.learned import LearnedDescriptor
from tracker.markup import LOWER_LIP, UPPER_LIP
from tracker.picture import ArrayPicture
from tracker.training.data.datasets import Sample
from tracker.training.lear.rating import uncalibrated
from tracker.training.run import Arrays, Run

MOST_GAIN = 1.2


def trimmed(arrays: Arrays, training: Sequence[Sample], run: Run) -> dict[str, np.ndarray]:
    """The regressors' `weights` and `biases`, corrected."""
    model, pairs = uncalibrated(LearnedDescriptor, arrays), []
    for face in run.progress(training, "Trimming"):
        placement = place_on_points(face.points, 1.0)
        fit = model.fit_crop(ArrayPicture(face.image()), placement, None, face.points)
        pairs.append([transform(inverse(placement), shape) for shape in (face.points, fit.points)])
    truth, found = np.stack(pairs, axis=1)

    # A net trained on blurred and covered mouths hedges, and opens clear ones too little.
    wanted, given = (shapes[:, LOWER_LIP, 1] - shapes[:, UPPER_LIP, 1] for shapes in (truth, found))
    gain = float(np.clip((wanted * given).sum() / (np.square(given).sum() + 1e-6), 1, MOST_GAIN))
    weights, biases = arrays["weights"].astype(np.float32), arrays["biases"].copy()
    for heights in (weights[:, :, 1], biases[:, :, 1], found[:, :, 1]):
        widening = (heights[:, LOWER_LIP] - heights[:, UPPER_LIP]) * (gain - 1) / 2
        heights[:, LOWER_LIP] += widening
        heights[:, UPPER_LIP] -= widening

    # Labels lean a little to one side, which a net that also sees mirror images cannot learn.
    biases[..., :2] += np.median(truth - found, axis=0) / CELL
    return {"weights": weights.astype(np.float16), "biases": biases}
