"""Ctrl-C, a request to end and a closed console all stop a live run between two frames."""

import ctypes
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

CTRL_CLOSE_EVENT = 2


@contextmanager
def interruptions() -> Iterator[Callable[[], bool]]:
    """Gives a function that tells whether to stop. A second Ctrl-C stops at once."""
    asked = False

    def ask() -> None:
        nonlocal asked
        asked = True

    with _on_signals(ask), _on_closed_console(ask):
        yield lambda: asked


@contextmanager
def _on_signals(ask: Callable[[], None]) -> Iterator[None]:
    def handle(*_: object) -> None:
        ask()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    endings = [signal.SIGINT, signal.SIGTERM]
    if sys.platform == "win32":
        endings.append(signal.SIGBREAK)
    elif signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        endings.append(signal.SIGHUP)  # the terminal is closed, and we are not under nohup
    before = {ending: signal.signal(ending, handle) for ending in endings}
    try:
        yield
    finally:
        for ending, handler in before.items():
            signal.signal(ending, handler)


if sys.platform == "win32":

    @contextmanager
    def _on_closed_console(ask: Callable[[], None]) -> Iterator[None]:
        """Windows calls the handler in a new thread, and ends the process when that returns."""
        finished = threading.Event()

        @ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_ulong)
        def handle(event: int) -> bool:
            if event != CTRL_CLOSE_EVENT:
                return False  # it goes on to become a signal
            ask()
            return finished.wait()

        ctypes.windll.kernel32.SetConsoleCtrlHandler(handle, True)
        try:
            yield
        finally:
            finished.set()  # first, for removing a handler waits until it has returned
            ctypes.windll.kernel32.SetConsoleCtrlHandler(handle, False)

else:

    @contextmanager
    def _on_closed_console(ask: Callable[[], None]) -> Iterator[None]:
        yield  # here it is a signal
