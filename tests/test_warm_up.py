"""After `warm_up`, no frame waits for a kernel, however its array was made."""

import subprocess
import sys

import numpy as np
import pytest

from tracker.shipped import LANDMARK_MODELS

PROGRAM = """
import sys
from fractions import Fraction
import numpy as np
from numba.core.dispatcher import Dispatcher
from tracker import Landmarker, Tracker, head_pose

model, file = sys.argv[1:]
tracker, landmarker = Tracker(model), Landmarker(model)
tracker.warm_up()
Dispatcher.compile = lambda self, signature: sys.exit(f"{self} loads only now, for {signature}")

image = np.load(file)
grey = image[..., 1].copy()
forms = [
    image,
    np.frombuffer(image.tobytes(), np.uint8).reshape(image.shape),
    np.load(file, mmap_mode="r"),
    np.asfortranarray(image),
    image[..., ::-1],
    grey,
    np.broadcast_to(grey, grey.shape),
    np.broadcast_to(grey[..., None], image.shape),
]
for number, form in enumerate(forms * 2):
    faces = tracker.update(form, (float, np.float32, Fraction)[number % 3](number / 32))
    face = landmarker.fit(form, np.array([172, 165, 352, 335]))
head_pose(faces[0].points, (512, 600), faces[0].confidence)
assert image.flags.writeable
"""


@pytest.mark.parametrize("model", LANDMARK_MODELS)
def test_no_kind_of_array_loads_a_kernel_in_mid_stream(portrait, tmp_path, model):
    np.save(tmp_path / "portrait.npy", portrait)
    command = [sys.executable, "-c", PROGRAM, model, tmp_path / "portrait.npy"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
