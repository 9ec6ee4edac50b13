import cv2
import pytest


@pytest.fixture
def head(portrait):
    return cv2.resize(portrait[80:400, 100:420], (160, 160), interpolation=cv2.INTER_AREA)


@pytest.fixture
def stranger(astronaut):
    return astronaut[25:215, 130:320]
