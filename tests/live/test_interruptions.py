"""However a recording is ended, its files are whole."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.kit import LEAR, table, until
from tests.systems import not_windows, only_windows
from tracker import open_video

import av  # isort: skip

# As Windows gives a console's event: in a new thread. After a closing, it ends the process.
LEAR_IN_CONSOLE = """
import ctypes, os, sys, threading, time
from tracker.cli.main import main

def give(event):
    while not os.path.exists("now"):
        time.sleep(0.02)
    ctypes.windll.kernelbase.CtrlRoutine(event)
    if event == 2:
        os._exit(0)

ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)  # the tests may be deaf to Ctrl-C
threading.Thread(target=give, args=[int(sys.argv.pop(1))], daemon=True).start()
main()
"""
LEAR_ON_TERMINAL = """
import os, signal
from tracker.cli.main import main

signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
os.login_tty(0)
main()
"""


@contextmanager
def recording(command, arguments, folder, **options):
    """`lear live`, once it has recorded some frames. After the block, it must end well."""
    video, results = folder / "take.mp4", folder / "take.csv"
    arguments = ["live", *arguments, "--no-window", "--record", video, "--csv", results]
    with subprocess.Popen([*command, *arguments], cwd=folder, **options) as run:
        try:
            until(lambda: results.exists() and results.read_bytes().count(b"\n") > 10)
            yield run
            assert run.wait(30) == 0
        finally:
            run.kill()
    with av.open(video) as container:  # only a file that was closed tells how many frames it has
        told = container.streams.video[0].frames
    assert told == len(list(open_video(video))) == len(table(results)) >= 10


@not_windows("signals between processes")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM"])
def test_a_signal_finishes_recordings_and_no_password_gets_out(server, tmp_path, ending):
    with (
        (tmp_path / "out").open("w") as out,
        recording(LEAR, [server.url, "--jsonl"], tmp_path, stdout=out, stderr=out) as run,
    ):
        run.send_signal(getattr(signal, ending))
    assert b'"faces"' in (tmp_path / "out").read_bytes()
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.iterdir())


@not_windows("pseudo-terminals")
def test_a_closed_terminal_finishes_recordings(server, tmp_path):
    window, terminal = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    command = [sys.executable, "-c", LEAR_ON_TERMINAL]
    with recording(command, [server.url], tmp_path, **streams):
        os.close(terminal)
        os.close(window)


@only_windows
@pytest.mark.parametrize("event", "012", ids=["Ctrl-C", "Ctrl-Break", "closed"])
def test_a_consoles_event_finishes_recordings(server, tmp_path, event):
    with recording([sys.executable, "-c", LEAR_IN_CONSOLE, event], [server.url], tmp_path):
        (tmp_path / "now").touch()
