import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.model_file import locate, read_model_file
from tracker.training.augmentation.backend import NumpyBackend
from tracker.training.augmentation.occluders import occlude
from tracker.training.augmentation.pipeline import Augmentation, augmented
from tracker.training.data.views import CANVAS, MIDDLE, ZOOM

COUNT = 16
FACE = (read_model_file(locate("ferns")).arrays["mean"] - 47.5) * ZOOM + MIDDLE
POINTS = np.stack([FACE] * COUNT).astype(np.float32)
EVERYTHING = Augmentation(dark_skin=0.7, bright_eyes=0.7, occluded=0.9, spotlight=0.3, shadow=0.5)


def test_numpy_and_pytorch_make_the_same_pictures_from_the_same_numbers(portrait):
    torch = pytest.importorskip("torch", reason="needs the train extra")
    from tracker.training.net.draws import Draws

    rng = np.random.default_rng(0)

    class Replaying(Draws):
        def _numpy(self):
            return NumpyBackend(np.empty((self.count, 1)), rng)

        def uniform(self, *arguments):
            return torch.tensor(self._numpy().uniform(*arguments))

        def normal(self, *arguments):
            return torch.tensor(self._numpy().normal(*arguments))

        def chance(self, *arguments):
            return torch.tensor(self._numpy().chance(*arguments))

    pictures = np.stack([portrait[80:432:2, 86:438:2, 1]] * COUNT) / np.float32(255)
    arrays = pictures, POINTS, pictures[:, ::-1].copy()
    expected = augmented(NumpyBackend(pictures, np.random.default_rng(0)), *arrays, EVERYTHING)
    tensors = [torch.tensor(array) for array in arrays]
    found = augmented(Replaying(tensors[0]), *tensors, EVERYTHING)
    assert expected[0].dtype == np.float32 and np.abs(expected[0] - pictures).mean() > 0.05
    assert np.abs(found[0].numpy() - expected[0]).mean() < 1e-4
    assert np.array_equal(found[1].numpy(), expected[1])


@given(seed=st.integers(0, 2**32), size=st.sampled_from((CANVAS // 2, CANVAS)))
def test_a_point_is_hidden_only_under_paint_at_any_resolution(seed, size):
    pictures = np.full((4, size, size), 2, np.float32)  # brighter than any paint
    backend = NumpyBackend(pictures, np.random.default_rng(seed), CANVAS / size)
    covered, shown = occlude(backend, pictures, POINTS[:4], np.zeros_like(pictures))
    x, y = ((FACE + 0.5) * size / CANVAS).astype(int).T
    assert (covered[:, y, x][~shown] <= 1.5).all() and (covered[:, y, x][shown] > 1).all()


def test_lgbp_and_ferns_train_without_pytorch():
    program = (
        "import sys, tracker.training.job, tracker.training.ferns.trainer, "
        "tracker.training.lgbp.trainer; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
