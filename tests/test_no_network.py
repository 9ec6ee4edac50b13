"""No command so much as makes an internet socket unless it is asked to, as `strace` sees it."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from tracker import Landmarker
from tracker.cli.main import app

USES = {
    "demo": ["demo -o out"],
    "live": ["live clip.avi --no-window --record a.mp4 --csv a.csv"],
    "track": ["track clip.avi a.png -o out --report --format parquet --jobs 2"],
    "draw": ["track a.png -o out --no-overlay --model ferns", "draw a.png out/a.csv"],
    "summarise": ["track clip.avi -o out --no-overlay", "summarise out --report"],
    "evaluate": ["evaluate ."],
    "train": ["train . --model ferns --effort 0.001 -o model.npz"],
}


@pytest.fixture
def internet_calls(tmp_path, portrait, without_network):
    """Runs `lear` among some inputs, where possible with no network, so that nothing can leave."""
    if not shutil.which("strace") or subprocess.call(["strace", "-o", os.devnull, "true"]):
        pytest.skip("needs strace")
    points = Landmarker("ferns").fit(portrait, (172, 165, 352, 335)).points
    for name in "ab":
        cv2.imwrite(str(tmp_path / f"{name}.png"), portrait)
        np.savetxt(tmp_path / f"{name}.pts", points + 1)
    clip = cv2.VideoWriter(
        str(tmp_path / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (512, 600)
    )
    for _ in range(10):
        clip.write(portrait)
    clip.release()
    # Whatever this process has imported may have switched telemetry off; the command must itself.
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    environment["PYTHONPATH"] = str(Path(__file__).parents[1])

    def run(arguments):
        strace = ["strace", "-f", "--seccomp-bpf", "-o", "log", "-e", "trace=socket,connect"]
        command = [*without_network, *strace, sys.executable, "-m", "tracker", *arguments.split()]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return [line for line in (tmp_path / "log").read_text().splitlines() if "AF_INET" in line]

    return run


@pytest.mark.parametrize("name", [command.callback.__name__ for command in app.registered_commands])
def test_a_command_opens_no_connection(internet_calls, name):
    for arguments in USES[name]:
        assert internet_calls(arguments) == []


def test_a_connection_that_is_asked_for_is_seen(internet_calls):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
        assert internet_calls(f"live clip.avi --no-window --opentrack 127.0.0.1:{port}")
