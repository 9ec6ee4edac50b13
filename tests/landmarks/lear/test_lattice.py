"""Nets of other sizes need no new code: their lattice travels in the model file."""

from dataclasses import replace

import numpy as np
import pytest

from tracker import Landmarker, ModelError
from tracker.landmarks.lear.lattice import Lattice
from tracker.landmarks.lear.learned import space_to_depth
from tracker.model_file import locate, read_model_file
from tracker.training.evaluation.metrics import point_errors

BOX = (172, 165, 352, 335)


@pytest.fixture(scope="module")
def default():
    return read_model_file(locate("default"))


def resized(file, lattice):
    """`file`'s net between two adapters, so that it takes and gives what `lattice` says."""
    onnx = pytest.importorskip("onnx", reason="needs the train extra")
    model = onnx.load_from_string(file.arrays["graph"].tobytes())
    for node in model.graph.node:
        for names in (node.input, node.output):
            names[:] = [f"old_{name}" if name in ("tiles", "local") else name for name in names]
    old, across = Lattice.read(file), lattice.empty_tiles().shape[1]
    shrink, repeat = lattice.crop_size // old.crop_size, lattice.cells // old.cells
    adapters = onnx.parser.parse_graph(f"""
        adapters (float[1, {lattice.tile**2}, {across}, {across}] tiles)
            => (float[1, {lattice.cells}, {lattice.cells}, 128] local)
            <float[4] repeats = {{1, {repeat}, {repeat}, 1}}> {{
            crop = DepthToSpace <blocksize = {lattice.tile}> (tiles)
            small = AveragePool <kernel_shape = [{shrink}, {shrink}],
                                 strides = [{shrink}, {shrink}]> (crop)
            old_tiles = SpaceToDepth <blocksize = {old.tile}> (small)
            local = Resize (old_local, "", repeats)
        }}""")
    graph = onnx.helper.make_graph(
        [*adapters.node[:3], *model.graph.node, adapters.node[3]],
        "resized",
        adapters.input,
        [*adapters.output, model.graph.output[1]],
        [*model.graph.initializer, *adapters.initializer],
    )
    model.graph.CopyFrom(graph)
    # Finer cells share a coarse one's descriptor, and their misses cancel in the mean.
    arrays = {
        "graph": np.frombuffer(model.SerializeToString(), np.uint8),
        "spacings": file.arrays["spacings"] / repeat,
        "weights": file.arrays["weights"] * np.array([repeat, repeat, 1, 1])[:, None],
        "biases": file.arrays["biases"] * np.array([repeat, repeat, 1, 1]),
    }
    return replace(file.with_arrays(arrays), settings=lattice.settings())


@pytest.mark.parametrize("lattice", [Lattice(192, 12, 8), Lattice(96, 24, 4)], ids=str)
def test_a_net_of_another_size_finds_the_same_face(default, portrait, tmp_path, lattice):
    resized(default, lattice).write(tmp_path / "other.npz")
    found, expected = (
        Landmarker(model).fit(portrait, BOX) for model in (tmp_path / "other.npz", "default")
    )
    assert point_errors(found.points, expected.points).mean() < 0.01


def test_a_file_that_names_no_lattice_has_the_first_one(default):
    assert Lattice.read(replace(default, settings={})) == Lattice(96, 12, 4)


@pytest.mark.parametrize(
    "settings",
    [{"crop_size": 192}, {"crop_size": 10**6}, {"cells": 0}, {"cells": 24}, {"tile": "4"}],
    ids=str,
)
def test_a_lattice_that_does_not_fit_the_net_is_refused(default, tmp_path, settings):
    replace(default, settings=settings).write(tmp_path / "wrong.npz")
    with pytest.raises(ModelError, match=r"wrong\.npz"):
        Landmarker(tmp_path / "wrong.npz")


@pytest.mark.parametrize("lattice", [Lattice(), Lattice(192, 12, 8), Lattice(6, 3, 2)], ids=str)
def test_space_to_depth_agrees_with_a_plain_reference(lattice):
    grey = np.random.default_rng(0).random((lattice.crop_size,) * 2, np.float32)
    tile, tiles = lattice.tile, lattice.empty_tiles()
    space_to_depth(grey, tile, tiles)
    padded = np.pad(grey, tile // 2)
    assert np.array_equal(tiles, [padded[y::tile, x::tile] for y, x in np.ndindex(tile, tile)])
