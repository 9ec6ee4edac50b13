"""A template writes what Python's `%` would."""

import numpy as np
import pytest

from tracker.tables.template import Template


@pytest.mark.parametrize("decimals", range(7))
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_numbers_are_written_as_python_writes_them(decimals, dtype):
    rng = np.random.default_rng(decimals)
    edges = [0, -0.0, 0.5, 1.5, 2.5, -0.0004, 0.0625, 9.9999999, 10, 999.9999999, 1e9]
    drawn = rng.normal(size=2000) * 10 ** rng.uniform(-7, 6, 2000)
    numbers = np.concatenate([edges, drawn]).astype(dtype).astype(float)
    text = "[" + ", ".join([f"%.{decimals}f"] * len(numbers)) + "]\n"
    assert Template(text).filled(numbers) == text % tuple(numbers)


def test_what_is_no_number_is_missing():
    numbers = np.array([np.nan, 1, -np.inf, 1e300])
    assert Template("%.1f,%.0f,%.2f,%.3f", "null").filled(numbers) == "null,1,null,null"
    assert Template("%.1f,%.0f,%.2f,%.3f").filled(numbers) == ",1,,"


def test_the_wrong_count_of_numbers_is_refused():
    with pytest.raises(ValueError, match="2 numbers"):
        Template("%.1f %.1f").filled(np.zeros(3))
