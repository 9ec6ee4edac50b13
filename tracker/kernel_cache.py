"""Keeps numba's cache of kernels true to their source, and whole.

Numba notices edits to a kernel's own file only, yet compiles in the constants and functions of
others. So a kernel's name, and with it its cache files', carries a checksum of them all. Numba
also runs whatever bytes it finds in those files, so they are sealed with a checksum of their own.
"""

import contextlib
import functools
import re
import sys
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba

_PACKAGE = Path(__file__).parent
_PYTHON = "py{}{}".format(*sys.version_info)
# Kernels see a module's globals only, so imports inside functions do not count.
_IMPORT = re.compile(rb"\n(?:from|import) (tracker[\w.]*)(?: import (\([^)]*|.*))?")


class KernelCache:
    """The files in `folder` of a `cacheable_copy`, which numba calls MODULE.NAME-LINE.pyXY.*"""

    def __init__(self, folder: str, function: Callable[..., Any]) -> None:
        self.folder = Path(folder)
        self._name = f"{Path(function.__code__.co_filename).stem}.{function.__qualname__}"
        self._seal = self.folder / f"{self._name}.{_PYTHON}.crc"

    def is_intact(self) -> bool:
        """Whether the files are as they were when they were sealed, or there are none."""
        try:
            return not self._files() or self._seal.read_bytes() == self._checksum()
        except OSError:
            return False

    def seal(self) -> None:
        """After numba has written. The files of this kernel's earlier versions are deleted."""
        with contextlib.suppress(OSError):  # with no seal, the next run compiles
            self._seal.write_bytes(self._checksum())
        versions = self.folder.glob(f"{self._name.rpartition('-')[0]}-*")
        _delete(file for file in versions if not file.name.startswith(self._name))

    def discard(self) -> bool:
        """Delete the files, and say whether they are gone."""
        return _delete(self._files())

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob(f"{self._name}-*.{_PYTHON}*.nb[ic]"))

    def _checksum(self) -> bytes:
        return repr([(file.name, zlib.crc32(file.read_bytes())) for file in self._files()]).encode()


def _delete(files: Iterable[Path]) -> bool:
    try:
        for file in list(files):
            file.unlink(missing_ok=True)
    except OSError:
        return False
    return True


def cacheable_copy(function: Callable[..., Any], with_siblings: bool) -> Callable[..., Any]:
    """`function`, named for the code that goes into it, and placed where numba will cache it.

    `with_siblings` counts in the other modules of its folder.
    """
    file = Path(function.__globals__["__file__"])
    if getattr(sys, "frozen", False):
        # Numba checks the executable itself. The path only names a folder in the user's cache,
        # and the module's own may change with every run.
        file, stamp = Path(sys.executable, *function.__module__.split(".")), "frozen"
    elif file.suffix == ".pyc":
        stamp = _bytecode_stamp()
    else:
        stamp = source_stamp(file.parent.glob("[!._]*.py") if with_siblings else [file])
    code = function.__code__.replace(co_filename=str(file))
    copy = FunctionType(
        code, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__qualname__ = f"{function.__name__}-{stamp}"
    return copy


def source_stamp(files: Iterable[Path]) -> str:
    """A checksum of `files`, and of all that they import from this package, however indirectly."""
    checksums: dict[Path, int] = {}
    pending = list(files)
    while pending:
        file = pending.pop()
        if file not in checksums:
            checksums[file], imported = _read_module(file)
            pending += imported
    return _stamp(checksums.values())


@functools.cache
def _bytecode_stamp() -> str:
    """For an install with no source to read imports from: a checksum of the whole package."""
    return _stamp(zlib.crc32(file.read_bytes()) for file in _PACKAGE.rglob("*.pyc"))


def _stamp(checksums: Iterable[int]) -> str:
    return f"{zlib.crc32(repr((numba.__version__, sorted(checksums))).encode()):08x}"


@functools.cache
def _read_module(file: Path) -> tuple[int, set[Path]]:
    """A module's checksum, and the files that it imports."""
    source, imported = file.read_bytes(), set()
    for module, names in _IMPORT.findall(b"\n" + source):
        path = _PACKAGE.parent.joinpath(*module.decode().split("."))
        if not path.is_dir():
            imported.add(path.with_suffix(".py"))
            continue
        for name in re.findall(r"\w+", names.decode()):
            submodule = path / f"{name}.py"
            imported.add(submodule if submodule.is_file() else path / "__init__.py")
    return zlib.crc32(source), imported
