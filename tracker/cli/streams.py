"""The standard streams, which may be closed, full, or in an encoding that lacks some letters."""

import errno
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from tracker.errors import LearError
from tracker.text import printable
from tracker.urls import is_url, redacted

BROKEN_PIPE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


def without_credentials(message: str) -> str:
    """`message` with each URL of the command line redacted, in any form that it is quoted in."""
    for argument in sys.argv[1:]:
        value = re.sub(r"^--[\w-]+=", "", argument)
        if is_url(value):
            for quoted in (value, repr(value)[1:-1], str(Path(value))):
                message = message.replace(quoted, redacted(value))
    return message


def complain(line: str) -> None:
    # Through `sys.stderr` as it is now, which a progress bar redirects.
    print(f"lear: {printable(without_credentials(line))}", file=sys.stderr)


def results_stream() -> TextIO:
    """Standard output, for results: unlike messages, they must not go nowhere."""
    if sys.__stdout__ is None:
        raise LearError("standard output is closed")
    return sys.stdout


def guard_streams() -> None:
    """Closed streams take text quietly, letters are escaped if need be, and failures are named."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            # Otherwise a result file could get this number, and with it any library's messages.
            _point_nowhere(number)
            setattr(sys, name, os.fdopen(number, "w" if number else "r", closefd=False))
    sys.stdout, sys.stderr = _Output(sys.stdout, vital=True), _Output(sys.stderr, vital=False)


class _Output(io.TextIOWrapper):
    """After a failure it writes nowhere. The failure is an error only if the stream is `vital`."""

    def __init__(self, stream: TextIO, vital: bool) -> None:
        super().__init__(stream.buffer, stream.encoding, "backslashreplace", line_buffering=True)
        self._stream, self._vital = stream, vital  # if it were dropped, it would close the buffer

    def write(self, text: str) -> int:
        with self._failure_handled():
            super().write(text)
        return len(text)

    def flush(self) -> None:
        with self._failure_handled():
            super().flush()

    @contextmanager
    def _failure_handled(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            _point_nowhere(self.fileno())  # or Python would try again, loudly, as it exits
            if self._vital and error.errno in BROKEN_PIPE:
                # The reader has had enough, as `head` does: the command ends quietly.
                raise BrokenPipeError(errno.EPIPE, error.strerror) from error
            if self._vital:
                raise LearError(f"cannot write to standard output: {error.strerror}") from error


def _point_nowhere(number: int) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    if nowhere != number:
        os.dup2(nowhere, number)
        os.close(nowhere)
    os.set_inheritable(number, True)
