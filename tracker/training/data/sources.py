"""What `lear train` is given to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tracker.training.data.datasets import Sample
from tracker.training.data.labels import BoxedFace


@dataclass(frozen=True)
class Sources:
    training: Sequence[Sample]
    validation: Sequence[Sample]
    negatives: Sequence[Path] = ()
    """Pictures with no face."""
    unlabelled: Sequence[Sequence[BoxedFace]] = ()
    """Sets of faces that have only a box."""
    teacher: str = ""
    """The name or folder of a pretrained DINOv2."""
