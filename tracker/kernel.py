"""The one way that this package compiles code."""

import contextlib
import functools
import logging
import threading
from collections.abc import Callable, Iterator
from typing import Any, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import overload, register_jitable

from tracker.kernel_cache import KernelCache, cacheable_copy

# A float32 in a kernel, where Python's own numbers would widen it; a plain float to type checkers.
single = cast(Callable[[Any], float], np.float32)

# Fast arithmetic, but NaN and infinity keep their meaning.
OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
ALLOCATING: Any = {**OPTIONS, "_nrt": True}
# Code that makes no array needs no reference counts, which would cost more than its arithmetic.
IN_PLACE: Any = {**OPTIONS, "_nrt": False}

_JIT_IS_DISABLED = cast(Any, numba.config).DISABLE_JIT
_jit_lock = threading.RLock()
# Each kernel's cache, or None, by its numba dispatcher.
_caches: dict[Any, KernelCache | None] = {}
# The dispatchers that have compiled something since their cache was last sealed.
_unsealed: set[Any] = set()


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` on first use and cache it on disk. It runs without the GIL."""
    return _kernel(function, with_siblings=False)


def generic_kernel[F: Callable[..., Any]](function: F) -> F:
    """A `kernel` whose arguments bring code of their own, from other modules of its folder."""
    return _kernel(function, with_siblings=True)


def subkernel[F: Callable[..., Any]](function: F) -> F:
    """Like `kernel`, for code that only kernels call: with no Python entry it compiles faster."""
    return cast(F, register_jitable(**ALLOCATING)(function))


def inner[F: Callable[..., Any]](function: F) -> F:
    """A `subkernel` that makes no array, and neither returns one nor gets one from a call."""
    return cast(F, register_jitable(**IN_PLACE)(function))


def inner_in_order[F: Callable[..., Any]](function: F) -> F:
    """An `inner` whose sums keep their order, and so stay scalar: quicker over a few terms."""
    options = {**IN_PLACE, "fastmath": OPTIONS["fastmath"] - {"reassoc"}}
    return cast(F, register_jitable(**options)(function))


def _kernel[F: Callable[..., Any]](function: F, with_siblings: bool) -> F:
    dispatcher, cache = _dispatcher(cacheable_copy(function, with_siblings))
    _caches[dispatcher] = cache
    run = _jit_enabled()(dispatcher) if _JIT_IS_DISABLED else dispatcher

    @functools.wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        try:
            return run(*arguments, **named)
        except OSError as error:  # it has compiled, but numba could not save the result
            if not cache:
                raise
            _warn_once(f"cannot save compiled code, so the next run compiles too: {error.strerror}")
            cache.discard()
            return run(*arguments, **named)
        finally:
            if dispatcher in _unsealed and cache:
                _unsealed.discard(dispatcher)
                cache.seal()

    # To another kernel it is a subkernel.
    overload(call, jit_options=ALLOCATING, strict=False)(lambda *args, **kwargs: function)
    call.cache = cache  # type: ignore[attr-defined]
    return cast(F, call)


def _dispatcher(function: Callable[..., Any]) -> tuple[Any, KernelCache | None]:
    """Numba's dispatcher for `function`, with a cache if there is a sound one to be had."""
    with _jit_enabled():
        with contextlib.suppress(RuntimeError, OSError):  # no cache folder is writable
            dispatcher = numba.njit(function, nogil=True, cache=True, **OPTIONS)
            cache = KernelCache(str(dispatcher.stats.cache_path), function)
            if cache.is_intact() or cache.discard():
                return dispatcher, cache
        return numba.njit(function, nogil=True, **OPTIONS), None


@contextlib.contextmanager
def _jit_enabled() -> Iterator[None]:
    """`NUMBA_DISABLE_JIT` is for the caller's own code. Kernels rely on numba's integer rules."""
    config = cast(Any, numba.config)
    with _jit_lock:
        before, config.DISABLE_JIT = config.DISABLE_JIT, 0
        try:
            yield
        finally:
            config.DISABLE_JIT = before


@functools.cache
def _warn_once(message: str) -> None:
    logging.getLogger("tracker").warning(message)


class _CompileListener(event.Listener):
    """Says why the first run after an install is slow, and notes which caches are about to grow."""

    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"] in _caches:
            _warn_once("compiling lear-tracker for this processor, once; this takes some seconds")

    def on_end(self, compiled: Any) -> None:
        if (dispatcher := compiled.data["dispatcher"]) in _caches:
            _unsealed.add(dispatcher)


event.register("numba:compile", _CompileListener())
