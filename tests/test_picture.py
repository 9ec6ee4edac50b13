import numpy as np
import pytest

from tests.clips import SCENE
from tracker import draw
from tracker.picture import as_picture


def with_alpha(left, right):
    return np.dstack([SCENE, np.tile(np.repeat(np.uint8([left, right]), 128), (200, 1))])


@pytest.mark.parametrize("alpha", [0, 255])
def test_an_unused_alpha_hides_nothing_and_costs_no_copy(alpha):
    array = with_alpha(alpha, alpha)
    assert as_picture(array).image is array
    assert np.array_equal(draw(array, [], labels=False), SCENE)


def test_what_alpha_erases_is_neither_read_nor_drawn():
    array, shown = with_alpha(255, 0), SCENE.copy()
    shown[:, 128:] = 255
    assert np.array_equal(as_picture(array).pixels, shown)
    assert np.array_equal(draw(array, [], labels=False), shown)
    assert np.array_equal(array, with_alpha(255, 0))
