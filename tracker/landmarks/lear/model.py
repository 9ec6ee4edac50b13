"""A LEAR model as a whole: placing crops, on a new face or on a tracked one."""

import copy
import math
from typing import ClassVar, Protocol, Self

import numpy as np

from tracker.face import Box, Evidence, Mode
from tracker.geometry import transform
from tracker.landmarks.crop import misalignment, place_on_box, place_on_points
from tracker.landmarks.lear import evidence
from tracker.landmarks.lear.engine import Crop, CropFit, Seed, read_engine, run_engine
from tracker.landmarks.model import Fit
from tracker.markup import POINTS
from tracker.model_file import ModelFile
from tracker.picture import Picture

# Misalignments, in crop units. A crop that followed every twitch of its own points would add
# to their jitter, so a tracked one stays where it is until it is STEADY off.
STEADY = 1.5
REGISTERED = 2.5
OUTRUN = 9.0
MOST_CROPS = 4
# Below this score there is no face to register.
HOPELESS = 0.02

_NOWHERE = np.zeros((POINTS, 2), np.float32)
_NEW_FACE = Seed(np.full(4, -1), _NOWHERE, _NOWHERE, np.zeros(POINTS, np.float32))


class Descriptor(Protocol):
    resolves_lips: ClassVar[bool]
    """Whether the whole face's descriptor shows enough of the lips to choose their mode."""

    def __init__(self, file: ModelFile, variants: int, whole: int) -> None:
        """Check that `file` has that many variants, and a face descriptor of that length."""

    def clone(self) -> Self:
        """A descriptor with the same weights, and buffers of its own."""

    def describe(
        self, pixels: np.ndarray, placement: np.ndarray
    ) -> tuple[evidence.Appearance, np.ndarray]:
        """A crop's local appearance and its whole-face descriptor, valid until the next call."""


class LearModel:
    def __init__(self, file: ModelFile, descriptor: type[Descriptor]) -> None:
        self.engine = read_engine(file, mouth_by_shape=not descriptor.resolves_lips)
        poses, _, weights = self.engine.svms.shape
        self.descriptor = descriptor(file, 2 * poses, weights - 1)
        most = 2 * POINTS * self.engine.sampling.most_votes()  # an outlier is sought twice
        self._votes = np.empty((most, evidence.VOTE), np.float32)

    def clone(self) -> Self:
        twin = copy.copy(self)
        twin.descriptor, twin._votes = self.descriptor.clone(), np.empty_like(self._votes)
        return twin

    def glance(self, picture: Picture, box: Box, roll: float) -> float:
        _, whole = self.descriptor.describe(
            picture.pixels, place_on_box(box, roll, picture.pixel_aspect)
        )
        return float(whole @ self.engine.is_face[:-1] + self.engine.is_face[-1])

    def start(self, picture: Picture, box: Box, roll: float = 0.0, explain: bool = False) -> Fit:
        placement, tested = place_on_box(box, roll, picture.pixel_aspect), 0
        seed = _NEW_FACE
        for crops in range(1, MOST_CROPS + 1):
            fit = self.fit_crop(picture, placement, seed, explain)
            fit.tested = tested = tested + fit.tested
            if crops > 1 and (
                misalignment(placement, fit.memory.wanted) < REGISTERED or fit.score < HOPELESS
            ):
                break
            placement, seed = fit.memory.wanted, _NEW_FACE._replace(points=fit.points)
        return fit

    def follow(
        self, picture: Picture, previous: Fit, seed: np.ndarray, explain: bool = False
    ) -> Fit:
        seed = np.ascontiguousarray(seed, np.float32)
        placement = place_on_points(seed, picture.pixel_aspect)
        if misalignment(previous.memory.placement, placement) < STEADY:
            placement = previous.memory.placement
        fit = self.fit_crop(picture, placement, _seed_from(previous, seed), explain)
        if misalignment(placement, fit.memory.wanted) > OUTRUN:
            tested = fit.tested
            fit = self.fit_crop(picture, fit.memory.wanted, _seed_from(fit, fit.points), explain)
            fit.tested += tested
        return fit

    def fit_crop(
        self, picture: Picture, placement: np.ndarray, seed: Seed = _NEW_FACE, explain: bool = False
    ) -> Fit:
        pixels, placement = picture.pixels, np.ascontiguousarray(placement, np.float32)
        appearance, whole = self.descriptor.describe(pixels, placement)
        crop = Crop(placement, pixels.shape[1], pixels.shape[0], float(picture.pixel_aspect))
        found = run_engine(self.engine, appearance, whole, crop, seed, self._votes)
        return Fit(
            found.points,
            found.confidence,
            found.visibility,
            found.score,
            Mode(*found.modes.tolist()),
            found.tested,
            self._evidence(found) if explain else None,
            found,
        )

    def _evidence(self, found: CropFit) -> Evidence:
        def in_picture(places: np.ndarray) -> np.ndarray:
            return transform(found.placement, np.ascontiguousarray(places))

        votes, scale = self._votes[: found.tested], math.hypot(*found.placement[1, :2])
        return Evidence(
            regions=np.column_stack(
                [in_picture(found.regions[:, :2]), found.regions[:, 2] * scale]
            ),
            point=votes[:, evidence.POINT].astype(int),
            locations=in_picture(votes[:, [evidence.AT_X, evidence.AT_Y]]),
            votes=in_picture(votes[:, [evidence.FOR_X, evidence.FOR_Y]]),
            weights=votes[:, evidence.WEIGHT].copy(),
        )


def _seed_from(previous: Fit, expected: np.ndarray) -> Seed:
    return Seed(previous.memory.modes, expected, previous.points, previous.memory.errors)
