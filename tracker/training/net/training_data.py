"""What a net learns from: labelled faces, those that its teacher labels, and scenery."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tracker.training.data.datasets import Sample
from tracker.training.data.labels import BoxedFaces
from tracker.training.data.scenery import scenery
from tracker.training.data.views import View, view_of
from tracker.training.lear.modes import learn_modes
from tracker.training.net import teacher
from tracker.training.net.bank import Bank
from tracker.training.run import Arrays, Run
from tracker.training.synthetic.variations import with_variations

POSES = 5
UNLABELLED_SHARE = 0.45


@dataclass
class TrainingData:
    """A part is made only when a step with no checkpoint needs it."""

    training: Sequence[Sample]
    validation: View
    negatives: Sequence[Path]
    unlabelled: BoxedFaces
    pretrained: str
    run: Run

    @functools.cached_property
    def scenery(self) -> np.ndarray:
        count = 4 * len(self.training)
        return scenery(self.negatives, self.training, count, self.run.rng("scenery"))

    @functools.cached_property
    def labelled(self) -> dict[str, list[View]]:
        photos = [view_of(face.image(), face.points) for face in self.training]
        return self._varied(photos)

    @functools.cached_property
    def bank(self) -> Bank:
        sets = [(1 - UNLABELLED_SHARE, self.labelled)]
        if self.unlabelled:
            photos = teacher.labelled_views(self.unlabelled, self.run.step("labels", self._labels))
            sets.append((UNLABELLED_SHARE, self._varied(photos)))
        bank = Bank(sets, self.scenery)
        rng = self.run.rng("modes")
        shapes = bank.shapes[bank.draw(20000, rng)]
        bank.label_modes(self.run.step("modes", lambda: learn_modes(shapes, POSES, rng)))
        return bank

    def _varied(self, photos: Sequence[View]) -> dict[str, list[View]]:
        return with_variations(photos, self.scenery, self.run.rng("variations"), self.run, plenty=4)

    def _labels(self) -> Arrays:
        # A pretrained net has seen enough people already.
        views = {kind: made for kind, made in self.labelled.items() if kind != "blend"}
        bank = Bank([(1.0, views)], self.scenery)
        return teacher.model_labels(
            self.unlabelled, self.pretrained, bank, self.validation, self.run
        )
