import numba
import numpy as np

from tracker.kernel_memory import CACHE_LINE, aligned, word_at


def test_an_aligned_copy_holds_the_same():
    arrays = [np.arange(2 * n, dtype=np.float32).reshape(2, n).T for n in range(1, 9)]
    for array, copy in zip(arrays, list(map(aligned, arrays)), strict=True):
        assert copy.ctypes.data % CACHE_LINE == 0
        assert copy.flags.c_contiguous and np.array_equal(copy, array)


def test_a_word_starts_at_any_item():
    read = numba.njit(lambda array, index: word_at(array, index))
    assert read(np.arange(8, dtype=np.uint16), 3) == 0x0006_0005_0004_0003
