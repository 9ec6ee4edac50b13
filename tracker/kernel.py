"""The one way that this package compiles code."""

import contextlib
import inspect
import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from tracker.kernel_cache import load_quickly, remove_stale, source_stamp
from tracker.kernel_compiler import Compiler

Function = TypeVar("Function", bound=Callable[..., Any])

# A float32 in a kernel, where Python's own numbers would widen it; a plain float to type checkers.
single = cast(Callable[[Any], float], np.float32)

# Fast arithmetic, but NaN and infinity keep their meaning.
OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": Compiler,
}
# Code that makes no array needs no reference counts, which would cost more than its arithmetic.
IN_PLACE: Any = {**OPTIONS, "_nrt": False}

# The stamped name of every kernel defined so far.
_NAMES: list[str] = []


def kernel(function: Function) -> Function:
    """Compile `function` on first use and cache it on disk. It runs without the GIL."""
    return _cached(function, [Path(inspect.getfile(function))])


def generic_kernel(function: Function) -> Function:
    """A `kernel` whose arguments bring code of their own, from other modules of its folder."""
    return _cached(function, Path(inspect.getfile(function)).parent.glob("[!._]*.py"))


def _cached(function: Function, sources: Iterable[Path]) -> Function:
    function.__qualname__ += f"_{source_stamp(sources)}"
    _NAMES.append(function.__qualname__)
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # if neither the install nor the home is writable
        compiled.enable_caching()
        load_quickly(compiled)
    return cast(Function, compiled)


def subkernel(function: Function) -> Function:
    """Like `kernel`, for code that only kernels call: with no Python entry it compiles faster."""
    return cast(Function, numba.extending.register_jitable(**OPTIONS, _nrt=True)(function))


def inner(function: Function) -> Function:
    """A `subkernel` that makes no array, and neither returns one nor gets one from a call."""
    return cast(Function, numba.extending.register_jitable(**IN_PLACE)(function))


def inner_in_order(function: Function) -> Function:
    """An `inner` whose sums keep their order, and so stay scalar: quicker over a few terms."""
    options = {**IN_PLACE, "fastmath": OPTIONS["fastmath"] - {"reassoc"}}
    return cast(Function, numba.extending.register_jitable(**options)(function))


def with_fixed_types(compiled: Function) -> Function:
    """A kernel for a caller whose arguments always have the types and layouts of its first call.

    Later calls are not checked. For nested named tuples, that costs a third of a small kernel.
    """
    entry = None

    def call(*arguments: Any) -> Any:
        nonlocal entry
        if entry:
            return entry(*arguments)
        result = compiled(*arguments)
        entry = cast(Any, compiled).get_overload(tuple(map(numba.typeof, arguments)))
        return result

    return cast(Function, call)


class _CompileListener(event.Listener):
    """Says, once, why the first run after an install is slow, and clears away what is outdated."""

    announced = False

    def on_start(self, compiling: Any) -> None:
        dispatcher = compiling.data["dispatcher"]
        if dispatcher.__qualname__ not in _NAMES:
            return
        if not self.announced:
            self.announced = True
            logging.getLogger("tracker").warning(
                "compiling lear-tracker for this processor, once; this takes some seconds"
            )
        if folder := dispatcher.stats.cache_path:
            remove_stale(Path(folder), dispatcher.__module__.rpartition(".")[2], _NAMES)

    def on_end(self, compiled: Any) -> None:
        pass


event.register("numba:compile", _CompileListener())
