"""Atomic writes: a file gets its name only once it is whole and on the disk."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tracker.errors import LearError, MediaError

UNFINISHED = ".part"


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
        raise MediaError(f"cannot write {target}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            unfinished.unlink()


def flush_to_disk(path: Path) -> None:
    """Before a rename: otherwise a power cut can leave the new name on an empty file."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())
