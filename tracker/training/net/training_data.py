"""What a net learns from: labelled faces, model-labelled ones, and scenery."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tracker.markup import POINTS
from tracker.training.data.datasets import Sample
from tracker.training.data.scenery import scenery, split_negatives
from tracker.training.data.sources import Sources
from tracker.training.data.views import View, stacked, view_of
from tracker.training.lear.modes import learn_modes
from tracker.training.net.bank import Bank
from tracker.training.net.covering import visible_points
from tracker.training.net.labelling import model_labels
from tracker.training.net.network import Voter
from tracker.training.net.teacher import train_teacher
from tracker.training.neural.device import DEVICE
from tracker.training.run import Run
from tracker.training.synthetic.variations import with_variations

POSES = 5
UNLABELLED_SHARE = 0.55
# Of each set, about as many faces are varied as training has the time to meet.
VARIED = 12000 if DEVICE.type == "cuda" else 2000
MOST_PLENTY = 6
TYPICAL = 300


@dataclass
class TrainingData:
    """A part is made only when a step with no checkpoint needs it."""

    sources: Sources
    run: Run
    start: Voter | None = None
    """The net that is fine-tuned, as it was. It labels better than a teacher tuned on a CPU."""
    centres: Mapping[str, np.ndarray] | None = None
    """The modes of `start`."""

    @functools.cached_property
    def validation(self) -> View:
        return stacked(_views(self.sources.validation))

    @functools.cached_property
    def typical(self) -> View:
        """A stack of some labelled faces."""
        faces = self.sources.training
        return stacked(_views(faces[:: -(-len(faces) // TYPICAL)]))

    @functools.cached_property
    def scenery(self) -> np.ndarray:
        negatives, faces = split_negatives(self.sources.negatives)[0], self.sources.training
        return scenery(negatives, faces, min(4 * len(faces), 2 * VARIED), self.run.rng("scenery"))

    @functools.cached_property
    def bank(self) -> Bank:
        sets = self._photos()
        # A large set counts for more than a small one, though not in proportion.
        weights = np.sqrt([len(photos) for photos in sets[1:]])
        shares = [1 - UNLABELLED_SHARE, *(UNLABELLED_SHARE * weights / weights.sum())]
        bank = Bank(list(zip(shares, map(self._varied, sets), strict=True)), self.scenery)
        rng = self.run.rng("modes")
        shapes = bank.shapes[bank.draw(20000, rng)]
        bank.label_modes(
            self.centres or self.run.step("modes", lambda: learn_modes(shapes, POSES, rng))
        )
        return bank

    def _photos(self) -> list[list[View]]:
        """The labelled faces, and then each set of model-labelled ones."""
        sets, hints = [list(self.sources.training)], [""] * len(self.sources.training)
        seen = [np.ones((len(hints), POINTS), np.float32)]
        for number, faces in enumerate(self.sources.unlabelled):
            labels = self.run.step(f"labels-{number}", functools.partial(self._labels, number))
            rows = zip(labels["index"], labels["points"], strict=True)
            sets.append([Sample(faces[index].picture, points) for index, points in rows])
            hints += [faces[index].shows for index in labels["index"]]
            seen.append(labels["visible"])
        everyone = [face for faces in sets for face in faces]

        def uncovered() -> dict[str, np.ndarray]:
            found = visible_points(everyone, hints, self.sources.teacher, self.run)
            return {"visible": found * np.concatenate(seen)}

        visible = iter(self.run.step("covering", uncovered)["visible"])
        return [[view_of(f.image(), f.points, next(visible)) for f in faces] for faces in sets]

    def _labels(self, number: int) -> Mapping[str, np.ndarray]:
        return model_labels(self.sources.unlabelled[number], self._labeller, self.typical, self.run)

    @functools.cached_property
    def _labeller(self) -> Voter:
        if self.start:
            return self.start
        views = self._varied(_views(self.sources.training))
        views.pop("blend", None)  # a pretrained net has seen enough people already
        bank = Bank([(1.0, views)], self.scenery)
        return train_teacher(self.sources.teacher, bank, self.validation, self.run)

    def _varied(self, photos: Sequence[View]) -> dict[str, list[View]]:
        rng = self.run.rng("variations")
        some = [photos[index] for index in rng.permutation(len(photos))[:VARIED]]
        plenty = min(VARIED // len(some), MOST_PLENTY)
        return with_variations(some, self.scenery, rng, self.run, plenty) | {"photo": list(photos)}


def _views(faces: Sequence[Sample]) -> list[View]:
    return [view_of(face.image(), face.points) for face in faces]
