"""Keeps numba's cache of kernels true to their source, tidy, and quick to load.

Numba notices edits to a kernel's own file only, yet compiles in the constants and functions of
others. So a kernel's name, and with it its cache file's, carries a checksum of them all.
"""

import contextlib
import functools
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).parents[1]
# Kernels see a module's globals only, so imports inside functions do not count.
_IMPORT = re.compile(rb"\n(?:from|import) (tracker[\w.]*)(?: import (\([^)]*|.*))?")


def source_stamp(files: Iterable[Path]) -> str:
    """A checksum of `files`, and of all that they import from this package, however indirectly."""
    checksums: dict[Path, int] = {}
    pending = list(files)
    while pending:
        file = pending.pop()
        if file not in checksums:
            checksums[file], imported = _read_module(file)
            pending += imported
    return f"{zlib.crc32(repr(sorted(checksums.values())).encode()):08x}"


@functools.cache
def _read_module(file: Path) -> tuple[int, set[Path]]:
    """A module's checksum, and the files that it imports."""
    source, imported = file.read_bytes(), set()
    for module, names in _IMPORT.findall(b"\n" + source):
        path = _ROOT.joinpath(*module.decode().split("."))
        if not path.is_dir():
            imported.add(path.with_suffix(".py"))
            continue
        for name in re.findall(r"\w+", names.decode()):
            submodule = path / f"{name}.py"
            imported.add(submodule if submodule.is_file() else path / "__init__.py")
    return zlib.crc32(source), imported


def remove_stale(folder: Path, module: str, current: Iterable[str]) -> None:
    """Delete the cache files of `module`'s kernels, but for those with a `current` name."""
    kept = tuple(f"{module}.{name}-" for name in current)
    for file in folder.glob(f"{module}.*.nb[ic]"):
        if not file.name.startswith(kept):
            with contextlib.suppress(OSError):  # another process may have it, or have deleted it
                file.unlink()


def load_quickly(dispatcher: Any) -> None:
    """Load from the cache without setting up the compiler, which is a third of the start-up.

    This reaches into numba. Should its insides change, its own way of loading takes over.
    """

    def load_overload(*arguments: Any) -> Any:
        try:
            from numba.core.runtime import rtsys

            rtsys.initialize(arguments[1])
            return cache._load_overload(*arguments)
        except Exception:
            return usual(*arguments)

    with contextlib.suppress(AttributeError):
        cache = dispatcher._cache
        usual, cache.load_overload = cache.load_overload, load_overload
