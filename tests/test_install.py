import os
import subprocess
import sys

import pytest

from tests.docs.pages import ROOT, blocks, commands
from tests.systems import own_lines


@pytest.mark.parametrize(
    "arguments", [("-m", "tracker", "demo"), ("-c", "from tracker import Tracker")]
)
def test_a_missing_libgl_names_the_fix(tmp_path, arguments):
    reason = "libGL.so.1: cannot open shared object file: No such file or directory"
    (tmp_path / "cv2.py").write_text(f"raise ImportError({reason!r})")
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "apt-get install libgl1" in done.stderr.splitlines()[-1]
    assert arguments[0] == "-c" or len(own_lines(done.stderr)) == 1


def test_windows_cameras_are_set_to_open_quickly_before_opencv_loads():
    program = (
        "import lazy_loader, os, sys; sys.platform = 'win32'; import tracker;"
        "print(os.environ['OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS'], 'cv2' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert printed.split() == ["0", "False"]


def test_ci_starts_with_the_readmes_commands():
    lines = (ROOT / ".ci/run").read_text().splitlines()
    script = list(commands("\n".join(line.strip("()") for line in lines if "pip " in line)))
    shell = [block.content for block in blocks(ROOT / "README.md") if block.info == "sh"]
    wanted = list(commands("\n".join(shell[:2])))
    assert len(wanted) == 4 and script[:4] == wanted


def test_a_second_run_takes_only_what_the_first_skipped(tmp_path):
    (tmp_path / "test_whole.py").write_text(
        "import pytest\npytest.importorskip('extra')\ndef test_a(): pass"
    )
    (tmp_path / "test_part.py").write_text(
        "import pytest\ndef test_b(): pytest.importorskip('extra')\ndef test_c(): pass"
    )

    def run(*options):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "tests.last_skipped", *options]
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert "1 passed, 2 skipped" in run()
    (tmp_path / "extra.py").touch()
    assert "2 passed, 1 deselected" in run("--last-skipped")
