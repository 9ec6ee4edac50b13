"""The cascade on one crop: stages that move a shape, then two that judge where it ended."""

from typing import NamedTuple, Self

import numpy as np

from tracker.errors import ModelError
from tracker.geometry import inverse, similarity, transform
from tracker.kernel import kernel
from tracker.landmarks.ferns.stages import WIDTH, Stages, stage_output
from tracker.markup import POINTS
from tracker.model_file import ModelFile

# How many starts a photo gets.
STARTS = 10
# The stages that video runs. Earlier ones find the pose, which a tracked face has already; later
# ones add a little accuracy, for photos.
TRACKING = range(3, 10)
# A start keeps only this many motions. The stages see the finer ones too faintly to undo their
# own mistakes in them, which would then build up from frame to frame.
KEPT = 12
JUDGES = 2
# What `predict_quality` gives for each point: its own log error, then two for the whole face.
FEATURES = 3
FACE_FEATURES = 2


class Cascade(NamedTuple):
    """Shapes are float32 (68, 2), in a crop's pixels."""

    mean: np.ndarray
    motions: np.ndarray
    """(WIDTH, 136): the orthonormal motions of the mean shape that an answer mixes."""
    errors: np.ndarray
    """(WIDTH, 68): the same for the first judge, whose answers mix the points' log errors."""
    stages: Stages

    @classmethod
    def read(cls, file: ModelFile) -> Self:
        stages = Stages.read(file)
        if len(stages.anchors) < TRACKING.stop + JUDGES:
            raise ModelError("it has too few stages")
        return cls(
            file.array("mean", np.float32, POINTS, 2),
            file.array("motions", np.float32, WIDTH, 2 * POINTS),
            file.array("errors", np.float32, WIDTH, POINTS),
            stages,
        )

    def arrays(self) -> dict[str, np.ndarray]:
        """What `read` reads."""
        own = {"mean": self.mean, "motions": self.motions, "errors": self.errors}
        return own | self.stages._asdict()

    def from_starts(self, crop: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """The mean end of `starts` (n, 68, 2). An end judged twice as wrong counts 1/64."""
        ends = [run_stages(self, crop, start, 0, self.length) for start in starts]
        log_errors = np.array([predict_quality(self, crop, end)[0, 1] for end in ends])
        return np.average(ends, axis=0, weights=np.exp(-6 * (log_errors - log_errors.min())))

    def from_seed(self, crop: np.ndarray, seed: np.ndarray) -> np.ndarray:
        return run_stages(
            self,
            crop,
            project_to_subspace(self.mean, self.motions, seed),
            TRACKING.start,
            TRACKING.stop,
        )

    @property
    def length(self) -> int:
        """How many stages move the shape."""
        return len(self.stages.anchors) - JUDGES


@kernel
def run_stages(
    cascade: Cascade, crop: np.ndarray, start: np.ndarray, first: int, last: int
) -> np.ndarray:
    """Cascaded regression: `start` (68, 2) moved by stages `first` to `last` - 1."""
    points = start.copy()
    for stage in range(first, last):
        from_mean = similarity(cascade.mean, points)
        motion = stage_output(crop, points, from_mean, cascade.stages, stage, cascade.motions)
        for i in range(POINTS):
            u, v = motion[2 * i], motion[2 * i + 1]
            points[i, 0] += from_mean[0, 0] * u + from_mean[0, 1] * v
            points[i, 1] += from_mean[1, 0] * u + from_mean[1, 1] * v
    return points


@kernel
def predict_quality(cascade: Cascade, crop: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(68, FEATURES): each point's estimated log error, their mean, and the likeness to a face."""
    from_mean, stages = similarity(cascade.mean, points), cascade.stages
    last = len(stages.anchors) - 1
    errors = stage_output(crop, points, from_mean, stages, last - 1, cascade.errors)
    likeness = stage_output(crop, points, from_mean, stages, last, cascade.errors)[0]
    total = 0.0
    for i in range(POINTS):
        total += errors[i]
    features = np.empty((POINTS, FEATURES), np.float32)
    for i in range(POINTS):
        features[i, 0], features[i, 1], features[i, 2] = errors[i], total / POINTS, likeness
    return features


@kernel
def project_to_subspace(mean: np.ndarray, motions: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The nearest shape to `points` that the first `KEPT` motions reach from the mean."""
    from_mean = similarity(mean, points)
    upright, spanned = transform(inverse(from_mean), points), mean.copy()
    for k in range(KEPT):
        weight = np.float32(0)
        for i in range(2 * POINTS):
            weight += motions[k, i] * (upright.flat[i] - mean.flat[i])
        for i in range(2 * POINTS):
            spanned.flat[i] += weight * motions[k, i]
    return transform(from_mean, spanned)
