"""What `Landmarker` and `Tracker` share: from a picture to fits, and from a fit to a `Face`."""

import math
from collections.abc import Container, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from tracker.details.reader import DetailReader, details_of
from tracker.details.refinement import refined_parts
from tracker.detection.detector import Candidate, Finder, Search
from tracker.detection.face_odds import (
    SAME_FACE_IOU,
    Found,
    logit,
    rated,
    with_second_opinion,
    without_duplicates,
)
from tracker.detection.loading import NAMED, DetectorChoice, load_detector
from tracker.detection.sizes import LEAST_MIN_FACE, PHOTO, checked_min_face, default_min_face
from tracker.face import Box, Face, bounds
from tracker.first_run import compile_ahead
from tracker.geometry import best_iou, is_centred_in, side
from tracker.landmarks.crop import roll_of
from tracker.landmarks.loading import load_model
from tracker.landmarks.model import Fit, Measures
from tracker.landmarks.squeeze import squeeze_of
from tracker.picture import Picture, Stretched
from tracker.pose.camera import Camera, checked_camera
from tracker.pose.head import estimate_head
from tracker.shipped import LANDMARK_MODELS

# A fit is reported in a photo, and starts a track in a video, from these log odds of being a face.
MIN_FACE_ODDS = 1.75
# Between these, a fit gets a second opinion.
SECOND_OPINION_ODDS = (1.0, 3.0)
# A detector's box that has this IoU with a fitted face has nothing new.
KNOWN_FACE = 0.35
# A box with a lower score gets a glance first, and is fitted only if the log odds of the two add
# up to MIN_GLANCE_ODDS.
DOUBTFUL_BOX, MIN_GLANCE_ODDS = 0.8, -2.0
# After an upright fit with this score, a box is not tried at its other rolls.
CERTAIN = 0.98
# Of one box's fits, an inverted one must beat an upright one's score by these log odds.
UPRIGHT_MARGIN = 1.0
# The least scores of a fit that suggests that the picture is squeezed, and of one that confirms it.
MAYBE_SQUEEZED, UNSQUEEZED = 0.2, 0.9
# Faces under this share of the smallest that is sought are left out.
SIZE_SLACK = 0.8
# A fit from a bare box with a lower score is tried again at other rolls.
SURE, OTHER_ROLLS = 0.95, (60, -60, 120, -120, 180)
# One that ends up merely tilted need not be sure, if it has this many times the upright's odds.
TILTED_ODDS = 10


class Fitter:
    """A detector, a landmark model and a camera. Its buffers serve one call at a time."""

    def __init__(
        self,
        model: str | PathLike[str],
        detector: DetectorChoice,
        camera: Camera | None,
        min_face: float | None,
        explain: bool,
        details: bool,
    ) -> None:
        self.min_face, self.camera = checked_min_face(min_face), checked_camera(camera)
        self.explain = explain
        if detector != "default":
            self.finder = load_detector(detector)
        self.model = load_model(model)
        self._details = DetailReader(refined_parts(model)) if details else None
        self._model_name = _anchored(model, LANDMARK_MODELS)
        self._detector_name = _anchored(detector, NAMED)
        if model == "default":  # the other processes load it, which no other model's user asked for
            compile_ahead()

    @cached_property
    def finder(self) -> Finder:
        """The default one loads when it is first needed, which for given boxes is never."""
        return load_detector("default")

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        """Nets cannot be pickled, so the copy loads them again."""
        settings = (self.camera, self.min_face, self.explain, bool(self._details))
        return type(self), (self._model_name, self._detector_name, *settings)

    def twin(self) -> Self:
        """Another with buffers of its own, for another thread."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), model=self.model.clone())
        twin._details = self._details and self._details.clone()
        return twin

    def photo(
        self,
        picture: Picture,
        thorough: bool = False,
        region: Box | None = None,
        max_faces: int | None = None,
    ) -> list[Face]:
        """The faces of a picture that stands alone, the largest first."""
        min_face = self.min_face or default_min_face(PHOTO, picture.size)
        if thorough:
            min_face = max(min_face / 2, LEAST_MIN_FACE)
        candidates = self.finder.find(picture, Search(min_face))
        found = self.verify(picture, candidates, min_face, may_be_turned=True)
        wanted = [fit for fit, *_ in found if is_centred_in(region, fit.points)][:max_faces]
        detailed = (self.detailed(picture, fit) for fit in wanted)
        return [self.face(n, fit, fit.measures, picture) for n, fit in enumerate(detailed)]

    def verify(
        self,
        picture: Picture,
        candidates: Sequence[Candidate],
        min_face: float,
        known: Sequence[Box] = (),
        may_be_turned: bool = False,
    ) -> list[Found]:
        """The candidates that are faces, and none of the `known`, the largest first.

        In a picture that `may_be_turned`, the likeliest face says which way is up.
        """
        fitted = without_duplicates(self._fit_new(picture, candidates, min_face, known))
        if fitted and may_be_turned:
            up = roll_of(fitted[0].fit.points, picture.pixel_aspect)
            fitted = [self.rate(picture, fit, box_score, up) for fit, box_score, _ in fitted]
        faces = []
        for found in fitted:
            if SECOND_OPINION_ODDS[0] < found.odds < SECOND_OPINION_ODDS[1]:
                found = with_second_opinion(found, picture, self.model, self.finder.calibration)
            if found.odds >= MIN_FACE_ODDS:
                faces.append(found)
        return sorted(faces, key=lambda each: -side(bounds(each.fit.points)))

    def _fit_new(
        self,
        picture: Picture,
        candidates: Sequence[Candidate],
        min_face: float,
        known: Sequence[Box],
    ) -> list[Found]:
        """Fits to the candidates, but for those on a face that is known or already fitted."""
        taken = np.array([*known, *(each.box for each in candidates)], np.float32)
        count, least_side = len(known), SIZE_SLACK * min(self.min_face or 0, min_face)
        fitted = []
        for candidate in candidates:
            if best_iou(candidate.box, taken[:count]) > KNOWN_FACE:
                continue
            if not (found := self.fit_candidate(picture, candidate)):
                continue
            box = bounds(found.fit.points)
            if side(box) >= least_side and best_iou(box, taken[: len(known)]) <= SAME_FACE_IOU:
                fitted.append(found)
                if found.odds >= MIN_FACE_ODDS:
                    taken[count], count = box, count + 1
        return fitted

    def fit_candidate(self, picture: Picture, candidate: Candidate) -> Found | None:
        """The likeliest fit to a candidate, unless a glance shows that it is no face."""
        box, score, rolls = candidate
        fits = []
        for roll in rolls:
            if score >= DOUBTFUL_BOX or (
                self.model.glance(picture, box, roll) + logit(score) > MIN_GLANCE_ODDS
            ):
                fits.append(self.model.start(picture, box, roll, self.explain))
                if fits[-1].score > CERTAIN and math.cos(roll) > 0:
                    break
        if not fits:
            return None
        best = max(fits, key=lambda fit: logit(fit.score) + _upright_bonus(fit))
        return self.rate(picture, self._unsqueezed(picture, best), score)

    def rate(self, picture: Picture, fit: Fit, box_score: float, up: float = 0.0) -> Found:
        return rated(fit, box_score, picture.pixel_aspect, self.finder.calibration, up)

    def _unsqueezed(self, picture: Picture, fit: Fit) -> Fit:
        """`fit`; or, if the face looks squeezed, a surer one in the picture made wider."""
        stretch = squeeze_of(fit.points, picture.pixel_aspect)
        if stretch == 1 or fit.score < MAYBE_SQUEEZED:
            return fit
        wider = Stretched(picture, stretch)
        roll = roll_of(fit.points, wider.pixel_aspect)
        again = self.model.start(wider, bounds(fit.points), roll, self.explain)
        return replace(again, stretch=stretch) if again.score > max(fit.score, UNSQUEEZED) else fit

    def fit_box(self, picture: Picture, box: Box) -> Fit:
        """The face in a box, whose roll is not known."""
        upright = self.model.start(picture, box, 0.0, self.explain)
        if upright.score >= SURE:
            return self.detailed(picture, upright)
        turned = (
            self.model.start(picture, box, math.radians(roll), self.explain) for roll in OTHER_ROLLS
        )
        better = (fit for fit in turned if _beats_upright(fit, upright))
        return self.detailed(picture, max(better, key=lambda fit: fit.score, default=upright))

    def follow(self, picture: Picture, previous: Fit, seed: np.ndarray) -> Fit:
        """Fit the face of `previous` again, from where its points are expected."""
        fit = self.model.follow(_as_fitted(picture, previous), previous, seed, self.explain)
        fit.stretch = previous.stretch
        return fit

    def detailed(self, picture: Picture, fit: Fit) -> Fit:
        """`fit`, with the details in its measures if they are wanted. For fits that are kept."""
        if self._details:
            self._details.read(_as_fitted(picture, fit), fit)
        return fit

    def face(
        self, number: int, fit: Fit, measures: Measures, picture: Picture, change: float = math.nan
    ) -> Face:
        """The `Face` of a fit, with `measures` for its own, which may have been smoothed."""
        (points, reading), aspect = measures, picture.pixel_aspect * fit.stretch
        pose, points_3d = estimate_head(points, fit.confidence, self.camera, *picture.size, aspect)
        # The fit's own arrays stay writable: numba would compile anew for read-only ones.
        arrays = points.copy(), fit.reported_confidence.copy(), fit.visibility.copy()
        details: tuple[Any, ...] = ()
        if reading is not None:
            details = details_of(reading, points, aspect, pose, points_3d)
        fields = number, *arrays, fit.score, fit.mode, pose, fit.evidence, points_3d
        return Face(*fields, *details, change=change)  # type: ignore[misc]


def _upright_bonus(fit: Fit) -> float:
    return UPRIGHT_MARGIN / 2 * math.cos(roll_of(fit.points, 1.0))


def _beats_upright(fit: Fit, upright: Fit) -> bool:
    """Whether a fit from a turned start is sure of another roll, or far likelier at a tilt."""
    roll = roll_of(fit.points, 1.0)
    if fit.score > SURE and math.cos(roll - roll_of(upright.points, 1.0)) < 0.95:
        return True
    is_likelier = fit.score * (1 - upright.score) > TILTED_ODDS * upright.score * (1 - fit.score)
    return is_likelier and fit.score > 0.5 and math.cos(roll) > 0.5


def _as_fitted(picture: Picture, fit: Fit) -> Picture:
    return picture if fit.stretch == 1 else Stretched(picture, fit.stretch)


def _anchored(choice: Any, names: Container[str]) -> Any:
    """`choice`, still good after a change of the working folder."""
    is_path = isinstance(choice, PathLike) or (isinstance(choice, str) and choice not in names)
    return Path(choice).absolute() if is_path else choice
