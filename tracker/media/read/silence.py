"""Hiding what libraries say about odd files, without hiding the caller's own warnings.

`warnings.catch_warnings` would do so for every thread, and frames are read in a thread of their
own while the caller's code runs.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_silenced = ContextVar("is_silenced", default=False)


class _WhileSilenced(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _is_silenced.get() and not issubclass(category, DeprecationWarning)


class Silenced(Warning, metaclass=_WhileSilenced):
    """In a filter, it matches the warnings raised within `silenced_warnings`, and no others."""


@contextmanager
def silenced_warnings() -> Iterator[None]:
    """Ignore warnings in this thread alone. Deprecations still show, as they are ours to mend."""
    # Only when needed: any change of the filters makes warnings that were shown once show again.
    if not (warnings.filters and warnings.filters[0][2] is Silenced):
        warnings.simplefilter("ignore", Silenced)
    token = _is_silenced.set(True)
    try:
        yield
    finally:
        _is_silenced.reset(token)
