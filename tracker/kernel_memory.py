"""Ways to lay out and read arrays that make kernels quicker."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

CACHE_LINE = 64


def aligned(array: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line, so that no vector of it straddles two."""
    room = np.empty(array.nbytes + CACHE_LINE, np.uint8)
    copy = np.ndarray(array.shape, array.dtype, room, -room.ctypes.data % CACHE_LINE)
    copy[...] = array
    return copy


def _word_at(_: Any, array: Any, index: Any) -> Any:
    """The 8 bytes from `array[index]` on, as one uint64 with that item lowest. All must exist."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.gep(data, [arguments[1]])
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(array, types.intp), generate


# Callers leave out the first argument, which is numba's.
word_at = cast(Callable[[np.ndarray, Any], Any], intrinsic(_word_at))
