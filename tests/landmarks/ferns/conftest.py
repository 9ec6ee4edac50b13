import pytest

from tracker.landmarks.ferns.model import FernModel
from tracker.model_file import locate, read_model_file


@pytest.fixture(scope="session")
def fern_file():
    return read_model_file(locate("ferns"))


@pytest.fixture(scope="session")
def ferns(fern_file):
    return FernModel(fern_file)
