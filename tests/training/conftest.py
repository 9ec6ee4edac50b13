import cv2
import numpy as np
import pytest

from tracker import Landmarker
from tracker.training.data.views import view_of
from tracker.training.synthetic.turning import Head


@pytest.fixture
def view(portrait):
    return view_of(portrait, Landmarker().detect(portrait)[0].points)


@pytest.fixture
def labelled(view, tmp_path):
    rng, folder = np.random.default_rng(0), tmp_path / "faces"
    folder.mkdir()
    for number in range(16):
        face = Head(view.points).turned(
            view, rng.uniform(-20, 20), rng.uniform(-10, 10), view.picture
        )
        cv2.imwrite(str(folder / f"{number}.png"), face.picture)
        np.savetxt(folder / f"{number}.pts", face.points + 1)
    return folder
