"""What `lear train` is given to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tracker.training.data.datasets import Sample
from tracker.training.data.labels import BoxedFace

# With this many faces held out, a fine-tuned net's calibration can be made anew.
ENOUGH_HELD_OUT = 100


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
