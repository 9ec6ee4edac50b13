"""The build hook: packs the trained models, and the two files that `--detector mediapipe` runs."""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The last of Google's wheels to hold the models. It is only unzipped, so any platform's will do.
WHEEL = "mediapipe==0.10.21"
WHEEL_TAGS = ("--python-version", "3.11", "--platform", "manylinux_2_28_x86_64")
DETECTORS = {
    "face_detection_short_range.tflite": (
        "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8"
    ),
    "face_detection_full_range_sparse.tflite": (
        "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1"
    ),
}


class PackModels(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # Into the source tree, where an editable install and the tests of a clone look too.
        folder = Path(self.root, "tracker", "detection")
        if not all(_is_intact(folder / name) for name in DETECTORS):
            _fetch_detectors(folder)
        # An editable install reads `models/` in place: a copy would go stale.
        if self.target_name == "wheel" and version != "editable":
            build_data["force_include"]["models"] = "tracker/models"


def _is_intact(file: Path) -> bool:
    return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == DETECTORS[file.name]


def _fetch_detectors(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pip = (sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:")
        if subprocess.run([*pip, *WHEEL_TAGS, "--dest", scratch, WHEEL]).returncode:
            sys.exit(f"pip could not download {WHEEL}, which holds the face detectors")
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            for name in DETECTORS:
                file = folder / name
                file.write_bytes(wheel.read(f"mediapipe/modules/face_detection/{name}"))
                if not _is_intact(file):
                    file.unlink()
                    sys.exit(f"{name} in {WHEEL} does not have the expected SHA-256")
