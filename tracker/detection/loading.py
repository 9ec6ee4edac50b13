"""From the `detector` argument to a `Finder`."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from tracker.detection.adapter import Adapter
from tracker.detection.blazeface import BlazeFace
from tracker.detection.detector import Detector, Finder
from tracker.detection.network import NetFinder
from tracker.errors import InputError
from tracker.model_file import shipped_file

DetectorChoice = str | PathLike[str] | Detector

DEFAULT_FILE = shipped_file("detector.npz")
NAMED: dict[str, Callable[[], Finder]] = {
    "default": lambda: NetFinder(DEFAULT_FILE),
    "mediapipe": lambda: Adapter(BlazeFace()),
}


def load_detector(choice: DetectorChoice) -> Finder:
    if isinstance(choice, Detector) and not isinstance(choice, type):
        return Adapter(choice)
    if isinstance(choice, str) and choice in NAMED:
        return NAMED[choice]()
    if isinstance(choice, str | PathLike) and Path(choice).exists():
        return NetFinder(Path(choice))
    raise InputError(
        f"no detector {choice!r}: use {', '.join(NAMED)}, a detector's file, or a Detector"
    )
