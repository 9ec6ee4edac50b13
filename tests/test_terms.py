import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tracker.shipped import LANDMARK_MODELS, OTHER_MODELS, TRAINING_MODELS

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["NOTICE", "models/README.md"])
def test_every_shipped_file_has_its_terms(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    names = (*LANDMARK_MODELS, *OTHER_MODELS, *TRAINING_MODELS)
    assert [name for name in names if f"{name}.npz" not in text] == []


def test_the_commercial_route_loads_no_non_commercial_file(tmp_path):
    own = [
        shutil.copy(ROOT / "models" / name, tmp_path) for name in ("default.npz", "detector.npz")
    ]
    program = (
        "import sys, tracker;"
        "sys.addaudithook(lambda event, args: event == 'open' and print(args[0]));"
        "tracker.Tracker(sys.argv[1], detector=sys.argv[2], details=False).warm_up()"
    )
    lines = subprocess.check_output([sys.executable, "-c", program, *own], text=True, cwd=ROOT)
    opened = {path.name for path in map(Path, lines.splitlines()) if path.parent == ROOT / "models"}
    assert opened == {"head.npz", "signature.npz"}
