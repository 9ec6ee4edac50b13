import pytest

from tracker import Landmarker
from tracker.training.data.views import view_of


@pytest.fixture(scope="module")
def landmarker():
    return Landmarker()


@pytest.fixture
def smiling(astronaut, landmarker):
    return view_of(astronaut, landmarker.detect(astronaut)[0].points)


@pytest.fixture
def neutral(portrait, landmarker):
    return view_of(portrait, landmarker.detect(portrait)[0].points)
