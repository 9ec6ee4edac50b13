"""The descriptor nets: their sizes, their labels, and fine-tuning."""

# ruff: noqa: E402
from dataclasses import replace

import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from tests.training.test_training import train
from tracker import InputError, Landmarker, ModelError
from tracker.face import bounds
from tracker.landmarks.crop import place_on_points
from tracker.landmarks.loading import load_model
from tracker.markup import LEFT_BROW, RIGHT_BROW, lid_opening
from tracker.model_file import locate, read_model_file
from tracker.picture import as_pixels
from tracker.training.data.datasets import Sample, read_dataset
from tracker.training.data.labels import BoxedFace
from tracker.training.data.views import CANVAS, stacked
from tracker.training.evaluation.metrics import point_errors
from tracker.training.net import covering, tuning
from tracker.training.net.export import export
from tracker.training.net.labelling import model_labels
from tracker.training.net.lips import lighten_lips
from tracker.training.net.network import Descriptors, Voter
from tracker.training.net.recipe import AUGMENTATION
from tracker.training.net.rehearsal import drift, rehearsal_bank
from tracker.training.net.restore import restored
from tracker.training.net.sizes import SIZES
from tracker.training.net.validation import centre_crops
from tracker.training.neural.weights import has_weights
from tracker.training.run import Run


def likeness(model, voter, view):
    """How well the engine's descriptors of a face correlate with the trained net's."""
    appearance, _ = load_model(model).descriptor.describe(
        as_pixels(view.picture), place_on_points(view.points, 1.0)
    )
    crops = centre_crops(view.picture[None], voter.lattice.crop_size).cpu()
    expected = voter.cpu().descriptors(crops)[0][0].detach().numpy()
    found, expected = (x - x.mean(axis=(0, 1)) for x in (appearance.descriptors, expected))
    return np.corrcoef(found.ravel(), expected.ravel())[0, 1]


def test_a_large_net_runs_in_the_engine_and_is_restored_as_it_was(view, tmp_path):
    torch.manual_seed(0)
    size = SIZES["large"]
    voter = Voter(Descriptors(size), size.lattice, size.local, size.whole, 5)
    torch.nn.init.normal_(voter.corrections)
    crops = centre_crops(view.picture[None], size.lattice.crop_size).cpu()
    voter.descriptors(torch.randn(4, *crops.shape[1:]))  # the exporter merges identical biases
    exported = export(voter, crops.numpy())
    shapes_and_ratings = read_model_file(locate("default")).arrays
    replace(exported, arrays={**shapes_and_ratings, **exported.arrays}).write(tmp_path / "a.npz")

    assert likeness(tmp_path / "a.npz", voter, view) > 0.9
    assert (tmp_path / "a.npz").stat().st_size < 10e6
    again = restored(read_model_file(tmp_path / "a.npz", whole=True)).cpu()
    assert torch.allclose(again.regressors(), voter.regressors(), atol=0.01)
    assert torch.allclose(again.descriptors(crops)[0], voter.descriptors(crops)[0], atol=0.01)


@pytest.mark.parametrize("whole", [True, False])
def test_the_shipped_net_is_restored_from_its_float_weights_or_from_8_bits(view, whole):
    file = read_model_file(locate("default"), whole)
    assert has_weights(file) == whole
    assert likeness("default", restored(file), view) > 0.97


def test_fine_tuning_learns_corrections_and_keeps_the_calibration(labelled, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "REHEARSAL", 0.3)  # or it would take more than these few steps
    brows = [*RIGHT_BROW, *LEFT_BROW]
    for face in read_dataset([labelled]):
        face.points[brows, 1] -= 3
        np.savetxt(face.picture.with_suffix(".pts"), face.points + 1)

    def brow_error(model):
        landmarker, faces = Landmarker(model, details=False), read_dataset([labelled])
        fits = [landmarker.fit(face.image(), bounds(face.points)).points for face in faces]
        return point_errors(np.array(fits), np.array([f.points for f in faces]))[:, brows].mean()

    assert (
        train(labelled, "--from", "default", "--effort", 0.05, "-o", tmp_path / "a").exit_code == 0
    )
    assert brow_error(tmp_path / "a") < 0.9 * brow_error("default")
    tuned, shipped = (read_model_file(f, whole=True) for f in (tmp_path / "a", locate("default")))
    assert has_weights(tuned)
    assert np.array_equal(tuned.arrays["confidence"], shipped.arrays["confidence"])


def test_fine_tuning_on_many_faces_calibrates_anew(labelled, view, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "ENOUGH_HELD_OUT", 1)
    train(
        labelled,
        "--from",
        "default",
        "--portraits",
        labelled,
        "--effort",
        0.01,
        "-o",
        tmp_path / "a",
    )
    face = Landmarker(tmp_path / "a").fit(view.picture, bounds(view.points))
    assert point_errors(face.points, view.points).mean() < 0.03
    tuned, shipped = (read_model_file(f) for f in (tmp_path / "a", locate("default")))
    assert not np.array_equal(tuned.arrays["confidence"], shipped.arrays["confidence"])


def test_rehearsal_pulls_a_changed_net_back():
    torch.manual_seed(0)
    start, voter = (restored(read_model_file(locate("default"))) for _ in range(2))
    scenery = np.random.default_rng(0).integers(256, size=(4, CANVAS, CANVAS), dtype=np.uint8)
    batch = rehearsal_bank(scenery, Run(effort=0.01)).batch(4, 96, AUGMENTATION)
    assert drift(voter, start, batch) < 0.1
    voter.shared.data[:, 0, -1] += 0.2
    drift(voter, start, batch).backward()
    assert (voter.shared.grad[:, 0, -1] > 0).all()


@pytest.mark.parametrize("model", ["lgbp", "ferns"])
def test_only_a_net_can_be_fine_tuned(labelled, tmp_path, model):
    with pytest.raises(ModelError, match="only a net"):
        train(labelled, "--from", model, "-o", tmp_path / "a")


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [("--model", "large", "keeps a net's size"), ("--boxes", "boxes.csv", "too few faces")],
)
def test_fine_tuning_refuses_what_it_cannot_do(labelled, tmp_path, option, value, words):
    with pytest.raises(InputError, match=words):
        train(labelled, "--from", "default", option, value, "-o", tmp_path / "a")


def test_a_net_labels_boxed_faces_and_heeds_what_they_show(view, tmp_path):
    cv2.imwrite(str(tmp_path / "face.png"), view.picture)
    box = bounds(view.points)._replace(top=15)
    faces = [BoxedFace(tmp_path / "face.png", box, shows=s) for s in ("", "shut_eyes", "masks")]
    voter = restored(read_model_file(locate("default")))
    labels = model_labels(faces, voter, stacked([view]), Run())
    plain, shut, _ = labels["points"]
    assert point_errors(plain, view.points).mean() < 0.03
    assert lid_opening(shut) < 0.2 * lid_opening(plain)
    assert labels["visible"][:, 48:].mean(axis=1) == pytest.approx([1, 1, 0], abs=0.1)


def test_eyes_behind_dark_glasses_are_labelled_covered(view, tmp_path):
    shaded = view.picture.copy()
    for eye in (view.points[36:42], view.points[42:48]):
        cv2.circle(shaded, eye.mean(axis=0).round().astype(int), 16, 15, -1)
    faces = [Sample(tmp_path / f"{name}.png", view.points) for name in ("plain", "shaded")]
    for face, picture in zip(faces, (view.picture, shaded), strict=True):
        cv2.imwrite(str(face.picture), picture)
    visible = covering.visible_points(faces, ["", ""], "", Run())
    assert [np.flatnonzero(row < 0.5).tolist() for row in visible] == [[], list(range(36, 48))]


def test_a_patch_of_what_lies_beside_faces_is_found_on_one(view):
    rng, count = np.random.default_rng(0), 300
    shape = (view.points - CANVAS / 2) * 1.2 + covering.SIZE / 2
    shapes = (shape + rng.normal(0, 0.5, (count, 68, 2))).astype(np.float32)
    tokens = rng.normal(0, 0.3, (count, covering.CELLS, covering.CELLS, 4))
    tokens[..., 0] += 3 * ~covering._regions(shapes[0])[1]
    tokens[0, 7:, :, 0] -= 3
    visible = covering._uncovered(tokens, shapes, rng)
    assert visible[0, 48:].max() < 0.1 < 0.8 < visible[0, 36:48].mean()
    assert visible[1:].mean() > 0.9


def test_lightening_lips_brightens_the_lower_one_and_leaves_the_eyes(view):
    torch.manual_seed(0)
    pictures = torch.full((64, CANVAS, CANVAS), 0.3)
    points = torch.tensor(view.points).expand(64, -1, -1)
    change = (lighten_lips(pictures, points, 0.35) - pictures).mean(0)
    lip, eye = (view.points[pair].mean(axis=0).round().astype(int) for pair in ([57, 66], [36, 39]))
    assert change[lip[1], lip[0]] > 0.01 and abs(change[eye[1], eye[0]]) < 1e-4
