"""Atomic writes: a file gets its name only once it is whole and on the disk."""

import itertools
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tracker.errors import LearError, MediaError

UNFINISHED = ".part"
ACCESS_DENIED, SHARING_VIOLATION = 5, 32  # Windows' error codes
# Unless long paths are enabled, Windows takes no folder of this length, and no file of 260.
LONG_PATH = 248


@contextmanager
def atomic_write(target: Path) -> Iterator[Path]:
    """A path to write to, which replaces `target` if the block succeeds. Raises `MediaError`."""
    # Random, so that two writers share nothing; short, because the target's name may be at a limit.
    unfinished = target.with_name(f".{secrets.token_hex(6)}{UNFINISHED}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield unfinished
        flush_to_disk(unfinished)
        unfinished.replace(target)
    except LearError:
        raise
    except OSError as error:
        raise MediaError(f"cannot write {target}: {cause_of(error)}") from error
    finally:
        with suppress(OSError):
            unfinished.unlink()


def keep_copies(files: Iterable[Path]) -> Path | None:
    """Copy those of `files` that exist to a new folder `earlier-N` beside them, and return it."""
    if not (existing := [file for file in files if file.is_file()]):
        return None
    folders = (existing[0].with_name(f"earlier-{number}") for number in itertools.count(1))
    folder = next(folder for folder in folders if not os.path.lexists(folder))
    for file in existing:
        with atomic_write(folder / file.name) as unfinished:
            shutil.copyfile(file, unfinished)
    return folder


def flush_to_disk(path: Path) -> None:
    """Before a rename: otherwise a power cut can leave the new name on an empty file."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def cause_of(error: OSError) -> str:
    """Why writing failed. Windows' own words for its two commonest causes point elsewhere."""
    if sys.platform == "win32":
        at_fault = {ACCESS_DENIED: error.filename2, SHARING_VIOLATION: error.filename}
        if held := at_fault.get(error.winerror):
            return f"{Path(held).name} is open in another program, or read-only"
        paths = (Path(name).absolute() for name in (error.filename, error.filename2) if name)
        if isinstance(error, FileNotFoundError) and any(len(str(p)) >= LONG_PATH for p in paths):
            return "the path is too long; use a shorter one, or enable long paths in Windows"
    return error.strerror or str(error)
