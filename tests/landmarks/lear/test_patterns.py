import numpy as np
import pytest

from tracker.landmarks.lear.patterns import BINS, UNIFORM, Patterns, _histograms


def test_there_are_58_uniform_patterns():
    assert np.bincount(UNIFORM).tolist() == [1] * 58 + [256 - 58]


def test_histograms_match_a_plain_reference():
    layer, weight = np.random.default_rng(0).random((2, 1, 96, 96), np.float32)
    ring = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
    expected = np.zeros(BINS)
    for y, x in np.ndindex(3, 3):
        y, x = y + 30, x + 60
        code = sum(
            int(layer[0, y + v, x + u] > layer[0, y, x]) << bit for bit, (v, u) in enumerate(ring)
        )
        expected[UNIFORM[code]] += weight[0, y, x]
    found = _histograms(layer, weight, np.eye(BINS, dtype=np.float32)[None])[10, 20]
    assert found == pytest.approx(expected)


def test_maps_do_not_depend_on_where_memory_lies():
    """Training repeats to the bit only if they do not."""
    rng = np.random.default_rng(0)
    filters = np.array([(4, 0.0), (7, 1.0)])
    table = rng.normal(size=(3, BINS, 8)).astype(np.float32)
    pictures = rng.integers(0, 256, (8, 96, 96, 1), np.uint8)
    placement = np.eye(2, 3, dtype=np.float32)
    # Spacers, kept alive, shift the addresses of the arrays made after them.
    spaced = [(np.empty(4096 + 16 * n, np.uint8), Patterns(filters, table)) for n in range(24)]
    results = {
        b"".join(patterns.maps(picture, placement).tobytes() for picture in pictures)
        for _, patterns in spaced
    }
    assert len(results) == 1
