"""From a model's name or file to the model."""

from os import PathLike

import numpy as np

from tracker.errors import ModelError
from tracker.face import Box
from tracker.landmarks.model import Model
from tracker.model_file import ModelFile, locate, read_model_file
from tracker.picture import ArrayPicture
from tracker.shipped import LANDMARK_MODELS


def load_model(name: str | PathLike[str]) -> Model:
    path = locate(name)
    file = read_model_file(path)
    try:
        model = build_model(file)
        if name not in LANDMARK_MODELS:
            _try_out(model)
    except ModelError as error:
        raise ModelError(f"{path}: not a usable landmark model: {error}") from error
    return model


def _try_out(model: Model) -> None:
    """Refuse a model whose weights, though finite, overflow: it might quietly find no face."""
    noise = np.random.default_rng(0).integers(256, size=(128, 128), dtype=np.uint8)
    with np.errstate(all="ignore"):
        fit = model.start(ArrayPicture(noise), Box(24, 24, 104, 104), explain=True)
    if not all(np.isfinite(values).all() for values in (fit.confidence, *(fit.evidence or ()))):
        raise ModelError("it gives values that are not finite")


def build_model(file: ModelFile) -> Model:
    """Each method is imported only when it is needed: start-up time counts."""
    if file.method == "ferns":
        from tracker.landmarks.ferns.model import FernModel

        return FernModel(file)
    from tracker.landmarks.lear.model import LearModel

    if file.method == "learned":
        from tracker.landmarks.lear.learned import LearnedDescriptor

        return LearModel(file, LearnedDescriptor)
    if file.method == "lgbp":
        from tracker.landmarks.lear.lgbp import GaborDescriptor

        return LearModel(file, GaborDescriptor)
    raise ModelError(f"this release has no method {file.method!r}")
