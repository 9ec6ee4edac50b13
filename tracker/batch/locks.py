"""Taking turns with other commands, also on drives that have no locks."""

import errno
from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, SoftFileLease

# As from NFS without its lock daemon, and from some SMB and FUSE mounts.
NO_LOCKS = (errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP)


def locked(folder: Path, wait: bool = True) -> AbstractContextManager[object]:
    """Take the folder's lock, until the result's block ends. Without `wait`, raises `Timeout`."""
    try:
        return FileLock(folder / "lock").acquire(blocking=wait)
    except OSError as error:
        if error.errno not in NO_LOCKS:
            raise
    # A lease runs out, so a command that was killed on another machine blocks nobody for long.
    return SoftFileLease(folder / "lease").acquire(blocking=wait)
