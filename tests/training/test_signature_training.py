"""The signature's trainer, with a made-up teacher and made-up labels."""

import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from tracker import Landmarker  # noqa: E402
from tracker.tracking.signature import SignatureNet  # noqa: E402
from tracker.training.run import Run  # noqa: E402
from tracker.training.signature import faces, views  # noqa: E402
from tracker.training.signature.people import as_they_are, morphed  # noqa: E402
from tracker.training.signature.teacher import Teacher  # noqa: E402
from tracker.training.signature.trainer import train_signature  # noqa: E402

KERNELS = np.random.default_rng(0).normal(0, 1e-3, (256, 3, 32, 32)).astype(np.float16)
TEACHER = f"""<net><layers>
<layer id="0" type="Parameter"/>
<layer id="1" type="Const"><data shape="256,3,32,32" offset="0" size="{KERNELS.nbytes}"/></layer>
<layer id="2" type="Convolution"><data strides="32,32" pads_begin="0,0"/></layer>
<layer id="3" type="AvgPool"><data kernel="4,4"/></layer>
<layer id="4" type="Result"/>
</layers><edges>
<edge from-layer="1" to-layer="2" to-port="1"/><edge from-layer="0" to-layer="2" to-port="0"/>
<edge from-layer="2" to-layer="3" to-port="0"/><edge from-layer="3" to-layer="4" to-port="0"/>
</edges></net>"""


@pytest.fixture
def teacher(tmp_path):
    (tmp_path / "teacher.bin").write_bytes(KERNELS.tobytes())
    (tmp_path / "teacher.xml").write_text(TEACHER)
    return tmp_path / "teacher.xml"


@pytest.fixture
def portraits(portrait, astronaut, tmp_path, monkeypatch):
    """Our own model stands in for MediaPipe."""

    class Labelled:
        def __init__(self, files, *_):
            self.files = files
            self.points = np.array([shapes[int(file.stem) % 2] for file in files])

    shapes = [Landmarker().detect(image)[0].points for image in (portrait, astronaut)]
    files = [tmp_path / f"{number}.jpg" for number in range(1, 41)]
    for number, file in enumerate(files, 1):
        cv2.imwrite(str(file), (portrait, astronaut)[number % 2])
    monkeypatch.setattr(faces, "labelled_portraits", Labelled)
    return files


def test_the_teacher_computes_what_its_file_says(teacher):
    pictures = 255 * torch.rand(2, 3, 128, 128, generator=torch.manual_seed(0))
    tiles = pictures.numpy().reshape(2, 3, 4, 32, 4, 32).mean((2, 4)).reshape(2, -1)
    expected = tiles @ KERNELS.reshape(256, -1).T
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    assert Teacher(teacher)(pictures).numpy() == pytest.approx(expected, abs=1e-3)


def test_training_sees_the_crop_that_tracking_cuts(portraits, astronaut, monkeypatch):
    from tracker.picture import as_picture
    from tracker.tracking.signature import signature_of

    shown = []
    monkeypatch.setattr(SignatureNet, "read", lambda _, crop: shown.append(crop))
    signature_of(as_picture(astronaut), Landmarker().detect(astronaut)[0].points.copy())
    stored, first = faces.aligned_faces(portraits[:1], None, Run()), torch.tensor([0])
    for people in (as_they_are(stored, first), morphed(stored, first, torch.zeros(1))):
        assert np.corrcoef(views.clean(people).ravel(), shown[0].ravel())[0, 1] > 0.97


def test_a_brief_training_gives_a_net_that_runs(portraits, teacher):
    file = train_signature(portraits, None, teacher, Run(effort=0.0005))
    signature = SignatureNet(file.arrays["graph"]).read(np.ones((1, 3, 64, 64), np.float32))
    assert np.linalg.norm(signature.embedding) == pytest.approx(1, abs=1e-3)
    assert np.isfinite(file.arrays["calibration"]).all()
