import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.systems import own_lines


@pytest.mark.parametrize(
    "arguments", [("-m", "tracker", "demo"), ("-c", "from tracker import Tracker")]
)
def test_a_missing_libgl_names_the_fix(tmp_path, arguments):
    reason = "libGL.so.1: cannot open shared object file: No such file or directory"
    (tmp_path / "cv2.py").write_text(f"raise ImportError({reason!r})")
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "apt-get install libgl1" in done.stderr.splitlines()[-1]
    assert arguments[0] == "-c" or len(own_lines(done.stderr)) == 1
