import os
import shutil
import signal
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import cv2
import pytest
from hypothesis import settings
from matplotlib import cbook

pytest_plugins = ["tests.last_skipped", "tests.live_fixtures"]

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

# A shell starts background jobs deaf to Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# On GitHub's runners, Typer would colour the messages that tests read.
os.environ["_TYPER_FORCE_DISABLE_TERMINAL"] = "1"


@pytest.fixture(scope="session")
def data():
    """The research data sets, which cannot be shipped."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the research data in ../shared/data")
    return folder


@pytest.fixture
def portrait():
    """Matplotlib's public-domain portrait of Grace Hopper, 512 x 600 BGR."""
    return cv2.imread(str(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)))


@pytest.fixture
def astronaut():
    """Someone else: scikit-image's public-domain portrait of Eileen Collins, 512 x 512 BGR."""
    return cv2.imread(str(files("skimage") / "data" / "astronaut.png"))


@pytest.fixture(scope="session")
def without_network():
    """The words that run a command with no network; none where the system cannot."""
    words = ["unshare", "-rn"]
    return words if shutil.which("unshare") and not subprocess.call([*words, "true"]) else []


@pytest.fixture(scope="session", autouse=True)
def compiled(tmp_path_factory):
    """Compile up front, so that no test reads the announcement as part of a command's output."""
    command = [sys.executable, "-m", "tracker", "demo", "-o", tmp_path_factory.mktemp("demo")]
    subprocess.run(command, check=True, capture_output=True, cwd=Path(__file__).parents[1])
