import os
import subprocess
from pathlib import Path

import cv2
import pytest

from tests.clips import LEAR, SCENE, lear, table
from tests.systems import not_windows, own_lines
from tracker import __version__

posix = not_windows("POSIX shell")


@pytest.fixture
def photo(tmp_path):
    (path := tmp_path / "a.png").write_bytes(cv2.imencode(".png", SCENE)[1].data)
    return path


def redirected(redirection, *arguments):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *LEAR, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_release_is_told():
    assert lear("--version").stdout == f"lear-tracker {__version__}\n"


@posix
def test_closed_streams_cost_no_result(photo, tmp_path):
    assert redirected("<&- >&- 2>&-", "track", photo, "-o", tmp_path).returncode == 0
    assert [row["success"] for row in table(tmp_path / "a.csv")] == ["1"]


@posix
@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_results_that_cannot_be_printed_are_an_error_of_one_line(photo, redirection):
    if "full" in redirection and not Path("/dev/full").exists():
        pytest.skip("needs /dev/full")
    done = redirected(redirection, "track", photo, "-o", "-")
    (line,) = own_lines(done.stderr)
    assert done.returncode == 1 and "standard output" in line


def test_a_name_that_the_console_cannot_spell_is_escaped(photo, tmp_path):
    done = lear(
        "track", photo, "-o", tmp_path / "顔", env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert done.returncode == 0 and "\\u9854" in done.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        "track {url} -o out --report",
        "track {url} -o -",
        "track a.png -o {url}",
        "track a.png -o out --model={url}",
        "draw a.png {url}",
    ],
)
def test_no_password_or_token_is_printed_or_written(photo, tmp_path, arguments):
    url = "rtsp://ada:hunter2@127.0.0.1:9/hunter2/live?token=hunter2"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    done = lear(*arguments.format(url=url).split(), cwd=tmp_path, env=environment)
    assert done.returncode and done.stderr and "hunter2" not in done.stdout + done.stderr
    for path in tmp_path.rglob("*"):
        assert "hunter2" not in str(path.relative_to(tmp_path))
        assert path.is_dir() or b"hunter2" not in path.read_bytes()
