import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.face import Box
from tracker.geometry import inverse, similarity, transform
from tracker.landmarks import crop
from tracker.picture import as_picture


def cut(image, placement):
    found = np.empty((crop.SIZE, crop.SIZE), np.float32)
    crop.cut(image.reshape(*image.shape[:2], -1), placement, found)
    return found


@given(size=st.floats(30, 500), roll=st.floats(-3.2, 3.2), channels=st.sampled_from((1, 3, 4)))
def test_a_crop_lies_where_opencv_puts_it(size, roll, channels):
    y, x = np.mgrid[:1000, :1000] / size
    waves = (128 + 60 * np.sin(9 * x) + 60 * np.cos(7 * y)).round().astype(np.uint8)
    placement = crop.place_on_box(Box(*[500 - size / 2] * 2, *[500 + size / 2] * 2), roll, 1.0)
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    expected = cv2.warpAffine(waves.astype(np.float32), placement, (96, 96), flags=flags)
    assert np.abs(cut(np.dstack([waves] * channels), placement) - expected).mean() < 0.6


def test_a_large_face_is_averaged_rather_than_sampled():
    noise = np.random.default_rng(0).integers(256, size=(900, 900), dtype=np.uint8)
    assert cut(noise, crop.place_on_box(Box(200, 200, 700, 700), 0.1, 1.0)).std() < noise.std() / 4


@given(
    matrix=st.lists(st.floats(width=32), min_size=6, max_size=6),
    shape=st.tuples(st.integers(1, 40), st.integers(1, 40), st.sampled_from((1, 3, 4))),
)
def test_no_placement_reads_outside_the_picture(matrix, shape):
    surrounded = np.zeros((3, *shape), np.uint8)
    surrounded[1] = 200
    assert cut(surrounded[1], np.array(matrix, np.float32).reshape(2, 3)) == pytest.approx(
        200, abs=0.01
    )


@given(seed=st.integers(0, 2**32), roll=st.floats(-3, 3))
def test_a_similarity_is_recovered_and_undone(seed, roll):
    points = np.random.default_rng(seed).uniform(0, 96, (10, 2)).astype(np.float32)
    matrix = crop.place_on_box(Box(10, 20, 150, 200), roll, 1.0)
    moved = transform(matrix, points)
    assert similarity(points, moved) == pytest.approx(matrix, abs=1e-2)
    assert transform(inverse(matrix), moved) == pytest.approx(points, abs=1e-2)


@pytest.mark.parametrize("size", [48, 192])
def test_a_rescaled_crop_shows_the_same(size):
    placement = crop.place_on_box(Box(172, 165, 352, 335), 0.5, 1.0)
    corners = np.array([(0, 0), (1, 0), (0, 1)], np.float32)
    assert transform(crop.rescaled(placement, size), corners * size - 0.5) == pytest.approx(
        transform(placement, corners * crop.SIZE - 0.5), abs=1e-3
    )


def test_a_narrow_crop_is_the_middle_of_a_square_one(portrait):
    pixels, placement = as_picture(portrait).pixels, np.array([[2, 0.3, 150], [-0.3, 2, 150]], "f4")
    square, narrow = np.empty((72, 72), np.float32), np.empty((72, 52), np.float32)
    crop.cut(pixels, placement, square)
    placement[:, 2] += 10 * placement[:, 0]
    crop.cut(pixels, placement, narrow)
    crop.normalise(square)
    crop.normalise(narrow)
    assert np.allclose(narrow, square[:, 10:62], atol=1e-2)


@given(colour=st.tuples(*[st.sampled_from((0, 1, 128, 255))] * 4), size=st.floats(30, 400))
def test_channels_are_mixed_without_spilling_into_each_other(colour, size):
    placement, (blue, green, red, _) = crop.place_on_box(Box(0, 0, size, size), 0.3, 1.0), colour
    mixed = (2 * blue + 9 * green + 5 * red) / 16
    for channels, grey in ((1, blue), (3, mixed), (4, mixed)):
        found = cut(np.full((200, 200, channels), colour[:channels], np.uint8), placement)
        assert np.abs(found - grey).max() < 1e-3
