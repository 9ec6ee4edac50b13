"""From a model's name or file to the model."""

from os import PathLike

from tracker.errors import ModelError
from tracker.landmarks.model import Model
from tracker.model_file import ModelFile, locate, read_model_file


def load_model(name: str | PathLike[str]) -> Model:
    path = locate(name)
    file = read_model_file(path)
    try:
        return _build(file)
    except ModelError as error:
        raise ModelError(f"{path}: not a usable landmark model: {error}") from error


def _build(file: ModelFile) -> Model:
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
