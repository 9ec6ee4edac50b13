"""A damaged model file is refused by name. The single cases are what fuzzing found."""

import contextlib
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.errors import ModelError
from tracker.model_file import ModelFile, read_model_file

WEIGHTS = np.arange(6, dtype=np.float32)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "clean.npz"
    ModelFile("ferns", {}, {"weights": WEIGHTS}).write(path)
    return path


@given(at=st.integers(0, 500), length=st.integers(0, 500), junk=st.binary(max_size=4))
def test_damaged_bytes_are_refused_or_change_nothing(clean, at, length, junk):
    data, path = clean.read_bytes(), clean.with_name("damaged.npz")
    path.write_bytes(data[:at] + junk + data[at + length :])
    with contextlib.suppress(ModelError):
        assert np.array_equal(read_model_file(path).array("weights", np.float32, 6), WEIGHTS)


def test_a_pickle_is_not_run(tmp_path):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    ModelFile("ferns", {}, {"weights": np.array([Marker()])}).write(tmp_path / "a.npz")
    with pytest.raises(ModelError, match=r"a\.npz"):
        read_model_file(tmp_path / "a.npz")
    assert not (tmp_path / "ran").exists()


def test_a_member_that_is_no_array_is_refused(clean, tmp_path):
    path = tmp_path / "a.npz"
    path.write_bytes(clean.read_bytes())
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("bias.npy", "text")
    with pytest.raises(ModelError):
        read_model_file(path).array("bias", np.float32, 4)


def test_values_that_overflow_their_type_are_refused():
    with pytest.raises(ModelError):
        ModelFile("ferns", {}, {"weights": np.array([1e300])}).array("weights", np.float32, 1)


def test_a_name_too_long_for_the_system_is_refused():
    with pytest.raises(ModelError):
        read_model_file(Path("a" * 5000))
