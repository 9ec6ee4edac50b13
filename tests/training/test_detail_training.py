"""The trainers of the nets for details, on two photos with made-up teachers."""

from collections import defaultdict

import cv2
import numpy as np
import pytest

from tracker import Landmarker
from tracker.details.crops import SIDES
from tracker.details.expression import ExpressionNet
from tracker.details.eyes import EyeNet
from tracker.details.lips import LipCalibration, compare_lips
from tracker.details.mouth import MouthNet
from tracker.details.reading import BLINK, FIRST_LEARNT, FIRST_MOUTH, ROWS
from tracker.details.shapes import LEARNT, MOUTH
from tracker.landmarks.loading import load_model
from tracker.picture import as_picture
from tracker.training.data.fairface import Portraits
from tracker.training.details.corpus import Entry, Example
from tracker.training.details.expression_labels import ACTION_UNITS
from tracker.training.run import Run

torch = pytest.importorskip("torch")


def test_the_shipped_form_of_each_net_says_what_it_was_taught(
    portrait, astronaut, tmp_path, monkeypatch
):
    from tracker.training.details import expression, eyes

    examples, landmarker = [], Landmarker()
    for taught, image in enumerate((portrait, astronaut)):
        face, file = landmarker.detect(image)[0], tmp_path / f"{taught}.png"
        cv2.imwrite(str(file), image)
        labels = {f"AU{unit}": str(taught) for unit in ACTION_UNITS.values()}
        labels["shows"] = "shut_eyes" if taught else ""
        points = face.points.copy()
        teacher = np.column_stack([points, np.zeros(68)]), face.irises, points[SIDES[:, 36:42]]
        for held_out in (False, True):
            entry = Entry("action_units", file, held_out, labels=labels)
            shapes = defaultdict(lambda value=0.8 * taught: value, jawOpen=0.8 * taught)
            examples.append(Example(entry, points, np.ones(68), *teacher, shapes))

    monkeypatch.setattr(eyes, "BATCH", 32)
    monkeypatch.setattr(expression, "BATCH", 24)
    run, textures = Run(effort=0.012), torch.randint(256, (4, 176, 176), dtype=torch.uint8)
    eye_net = EyeNet(eyes.train_eyes(examples, textures, run))
    nets = eye_net, ExpressionNet(expression.train_expression(examples, eye_net, textures, run))
    readings = np.zeros((2, ROWS, 2), np.float32)
    for reading, image, example in zip(readings, (portrait, astronaut), examples[::2], strict=True):
        for net in nets:
            net.read(as_picture(image).pixels, 1.0, example.points.copy(), reading)
    rows = [BLINK, FIRST_LEARNT + LEARNT.index("mouthSmile")]
    assert (readings[1, rows] > readings[0, rows] + 0.3).all()


def test_the_mouth_net_learns_from_portraits_alone(portrait, astronaut, tmp_path, monkeypatch):
    from tracker.training.details import mouth, mouth_labels

    images, landmarker = (portrait, astronaut), Landmarker()
    files = [tmp_path / f"{number}.png" for number in range(1, 5)]
    for file, image in zip(files, 2 * images, strict=True):
        cv2.imwrite(str(file), image)
    points = np.array([landmarker.detect(image)[0].points for image in images])
    values = dict.fromkeys(MOUTH, np.array([0.0, 0.9]))
    monkeypatch.setattr(
        mouth_labels, "labelled_portraits", lambda s, *_: Portraits(s, points, values)
    )
    monkeypatch.setattr(mouth, "CHUNK", 2)
    monkeypatch.setattr(mouth, "BATCH", 24)

    sources = mouth_labels.Sources(files, tmp_path, to_68=np.eye(68))
    file = mouth.train_mouth(sources, [load_model("default")], Run(effort=0.03))
    net, readings = MouthNet(file), np.zeros((2, ROWS, 2), np.float32)
    for reading, image, taught in zip(readings, images, points, strict=True):
        outputs, placement = net.read(as_picture(image), taught, reading)
        moves, _ = compare_lips(outputs, placement, taught, *np.ones((2, 68), np.float32))
        assert np.linalg.norm(moves, axis=1).mean() < 1.5
    assert (readings[1, FIRST_MOUTH:] > readings[0, FIRST_MOUTH:] + 0.3).all()
    assert LipCalibration.read(file).share.any()
