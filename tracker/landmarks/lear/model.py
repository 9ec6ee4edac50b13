"""A LEAR model as a whole: placing crops, on a new face or on a tracked one."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from tracker.face import Box, Evidence, Mode
from tracker.geometry import transform
from tracker.landmarks.crop import misalignment, place_on_box, place_on_points
from tracker.landmarks.lear import evidence
from tracker.landmarks.lear.engine import read_engine, run_engine
from tracker.landmarks.lear.modes import margin_of
from tracker.landmarks.model import Fit
from tracker.markup import POINTS
from tracker.model_file import ModelFile
from tracker.picture import Picture

# Misalignments, in crop pixels. A crop that followed every twitch of its own points would add
# to their jitter, so a tracked one stays where it is until it is STEADY off.
STEADY = 1.5
REGISTERED = 2.5
OUTRUN = 9.0
MOST_CROPS = 4
# Below this score there is no face to register.
HOPELESS = 0.02

_NOWHERE = np.zeros((POINTS, 2), np.float32)
_NO_DOUBTS = np.zeros(POINTS, np.float32)


class Descriptor(Protocol):
    def __init__(self, file: ModelFile, variants: int, whole: int) -> None:
        """Check that `file` has that many variants, and a face descriptor of that length."""

    def describe(
        self, pixels: np.ndarray, placement: np.ndarray
    ) -> tuple[evidence.Appearance, np.ndarray]:
        """A crop's local appearance and its whole-face descriptor, valid until the next call."""


class Memory(NamedTuple):
    """What a fit leaves for the next frame, for the LEAR view and for calibration."""

    placement: np.ndarray
    doubts: np.ndarray
    wanted: np.ndarray
    """The placement that the fitted points call for."""
    regions: np.ndarray
    point_features: np.ndarray
    face_features: np.ndarray


class LearModel:
    def __init__(self, file: ModelFile, descriptor: type[Descriptor]) -> None:
        self.engine = read_engine(file)
        poses, _, weights = self.engine.svms.shape
        self.descriptor = descriptor(file, 2 * poses, weights - 1)
        most = 2 * POINTS * self.engine.sampling.most_votes()  # an offender is sought twice
        self._votes = np.empty((most, evidence.VOTE), np.float32)

    def may_be_face(self, picture: Picture, box: Box, roll: float) -> bool:
        _, whole = self.descriptor.describe(
            picture.pixels, place_on_box(box, roll, picture.pixel_aspect)
        )
        return bool(margin_of(self.engine.is_face, whole) > 0)

    def start(self, picture: Picture, box: Box, roll: float = 0.0, explain: bool = False) -> Fit:
        placement, tested = place_on_box(box, roll, picture.pixel_aspect), 0
        for crops in range(1, MOST_CROPS + 1):
            fit = self.fit_crop(picture, placement, None, _NOWHERE, explain)
            fit.tested = tested = tested + fit.tested
            if crops > 1 and (
                misalignment(placement, fit.memory.wanted) < REGISTERED or fit.score < HOPELESS
            ):
                break
            placement = fit.memory.wanted
        return fit

    def follow(
        self, picture: Picture, previous: Fit, seed: np.ndarray, explain: bool = False
    ) -> Fit:
        placement = place_on_points(seed, picture.pixel_aspect)
        if misalignment(previous.memory.placement, placement) < STEADY:
            placement = previous.memory.placement
        fit = self.fit_crop(picture, placement, previous, seed, explain)
        if misalignment(placement, fit.memory.wanted) > OUTRUN:
            tested, fit = (
                fit.tested,
                self.fit_crop(picture, fit.memory.wanted, fit, fit.points, explain),
            )
            fit.tested += tested
        return fit

    def fit_crop(
        self,
        picture: Picture,
        placement: np.ndarray,
        previous: Fit | None,
        seed: np.ndarray,
        explain: bool = False,
    ) -> Fit:
        """One crop: from the modes' priors, or from `seed` with the modes of `previous`."""
        pixels = picture.pixels
        appearance, whole = self.descriptor.describe(pixels, placement)
        frame = (pixels.shape[1], pixels.shape[0], float(picture.pixel_aspect))
        if previous is None:
            modes, before, doubts = np.full(4, -1), seed, _NO_DOUBTS
        else:
            modes, before, doubts = np.array(previous.mode), previous.points, previous.memory.doubts
        points, confidence, visibility, score, tested, notes = run_engine(
            self.engine,
            appearance,
            whole,
            placement,
            frame,
            modes,
            seed,
            before,
            doubts,
            self._votes,
        )
        memory = Memory(placement, *notes)
        shown = self._evidence(memory, tested) if explain else None
        return Fit(
            points, confidence, visibility, score, Mode(*modes.tolist()), tested, shown, memory
        )

    def _evidence(self, memory: Memory, tested: int) -> Evidence:
        def in_picture(places: np.ndarray) -> np.ndarray:
            return transform(memory.placement, np.ascontiguousarray(places))

        votes, scale = self._votes[:tested], math.hypot(*memory.placement[1, :2])
        return Evidence(
            regions=np.column_stack(
                [in_picture(memory.regions[:, :2]), memory.regions[:, 2] * scale]
            ),
            point=votes[:, evidence.POINT].astype(int),
            locations=in_picture(votes[:, [evidence.AT_X, evidence.AT_Y]]),
            votes=in_picture(votes[:, [evidence.FOR_X, evidence.FOR_Y]]),
            weights=votes[:, evidence.WEIGHT].copy(),
        )
