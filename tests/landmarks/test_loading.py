"""The registry of shipped models, and the models that must be refused."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tracker.errors import ModelError
from tracker.face import Box
from tracker.graph_weights import float_weights
from tracker.landmarks.loading import load_model
from tracker.model_file import locate, read_model_file, shipped_file
from tracker.picture import ArrayPicture
from tracker.shipped import LANDMARK_MODELS, OTHER_MODELS, TRAINING_MODELS


def test_the_registry_names_every_shipped_file_and_their_nets_are_finite():
    files = list(shipped_file("").glob("*.npz"))
    assert sorted(file.stem for file in files) == sorted(
        LANDMARK_MODELS + OTHER_MODELS + TRAINING_MODELS
    )
    for file in files:
        read_model_file(file).check_graphs()


def refusal(file, arrays, folder):
    file.with_arrays(arrays).write(folder / "bad.npz")
    with pytest.raises(ModelError, match=r"^.*bad\.npz: .*not finite$"):
        load_model(folder / "bad.npz")


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("size", [1, 128], ids=["an activation's scale", "a kernel's scales"])
def test_a_net_with_a_weight_that_is_not_finite_is_refused(tmp_path, value, size):
    file = read_model_file(locate("default"))
    graph = file.arrays["graph"].tobytes()
    weights = next(w for w in float_weights(graph) if w.size == size)
    spoilt = graph.replace(weights[0].tobytes(), np.float32(value).tobytes(), 1)
    refusal(file, {"graph": np.frombuffer(spoilt, np.uint8)}, tmp_path)


@pytest.mark.parametrize("value", [np.nan, 3e38], ids=["NaN", "overflowing"])
@pytest.mark.parametrize(
    ("model", "name"), [("default", "weights"), ("lgbp", "table"), ("ferns", "units")]
)
def test_a_model_that_holds_or_gives_nan_is_refused(tmp_path, model, name, value):
    file = read_model_file(locate(model))
    refusal(file, {name: np.full(file.arrays[name].shape, value, np.float32)}, tmp_path)


@pytest.mark.parametrize("name", LANDMARK_MODELS)
def test_clones_fit_side_by_side_as_their_model_does_alone(portrait, name):
    def fits(model, shift):
        picture, box = ArrayPicture(portrait[shift:]), Box(172, 165 - shift, 352, 335)
        return [model.start(picture, box).points for _ in range(8)]

    model, shifts = load_model(name), (0, 20, 40)
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(fits, [model, model.clone(), model.clone()], shifts))
    assert np.array_equal(together, [fits(model, shift) for shift in shifts])
