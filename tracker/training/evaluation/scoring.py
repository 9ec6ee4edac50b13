"""Scores a model on labelled faces, each fitted from its true bounds, a little disturbed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tracker.face import Face
from tracker.landmarker import Landmarker
from tracker.markup import INNER
from tracker.training.data.datasets import Sample
from tracker.training.evaluation import metrics
from tracker.training.run import Run


@dataclass(frozen=True)
class Evaluation:
    samples: Sequence[Sample]
    faces: Sequence[Face]
    errors: np.ndarray
    """(n, 68), in outer eye-corner distances."""
    right: np.ndarray
    """(n, 68): whether each point lies within the tolerance that its `confidence` speaks of."""

    @classmethod
    def of(cls, landmarker: Landmarker, samples: Sequence[Sample], run: Run) -> Self:
        rng = run.rng("boxes")
        faces = [
            landmarker.fit(sample.image(), metrics.starting_box(sample.points, rng))
            for sample in run.progress(samples, "Fitting")
        ]
        points, truth = (np.stack([each.points for each in side]) for side in (faces, samples))
        errors = metrics.point_errors(points, truth)
        return cls(samples, faces, errors, metrics.within_tolerance(points, truth))

    @property
    def face_errors(self) -> dict[int, np.ndarray]:
        """Each face's mean error on all 68 points, and on the 51 inner ones."""
        return {part.shape[1]: part.mean(axis=1) for part in (self.errors, self.errors[:, INNER])}

    @property
    def reliability(self) -> metrics.Reliability:
        confidence = np.stack([face.confidence for face in self.faces])
        return metrics.reliability(confidence, self.right)

    def figures(self) -> dict[str, Any]:
        """Everything measured, for JSON."""
        errors, bins = self.face_errors, self.reliability
        summaries = {count: metrics.summarise(errors[count])._asdict() for count in errors}
        return {
            "faces": len(self.faces),
            "normaliser": metrics.NORMALISER,
            "unit": "percent",
            "failure_threshold": 100 * metrics.FAILURE,
            **{f"{name}_{n}": value for n in summaries for name, value in summaries[n].items()},
            "calibration": {
                "error": 100 * bins.error,
                "stated": (100 * bins.stated).tolist(),
                "observed": (100 * bins.observed).tolist(),
                "points": bins.cases.tolist(),
            },
            "per_face": [
                {
                    "picture": str(sample.picture),
                    **{f"nme_{count}": 100 * float(errors[count][i]) for count in errors},
                    "score": float(face.score),
                }
                for i, (sample, face) in enumerate(zip(self.samples, self.faces, strict=True))
            ],
        }
