"""Finding files, and what a path holds, judged by names alone."""

import os
import re
import stat
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from tracker.errors import MediaError

PHOTO_SUFFIXES = frozenset(
    {".avif", ".bmp", ".heic", ".heif", ".hif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg", ".pgm"}
    | {".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
VIDEO_SUFFIXES = frozenset(
    {".264", ".265", ".3g2", ".3gp", ".apng", ".asf", ".avi", ".divx", ".dv", ".f4v", ".flv"}
    | {".gif", ".h264", ".h265", ".hevc", ".m2t", ".m2ts", ".m2v", ".m4v", ".mjpeg", ".mjpg"}
    | {".mkv", ".mod", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".ogv", ".qt"}
    | {".rm", ".rmvb", ".tod", ".ts", ".vob", ".webm", ".wmv", ".y4m"}
)
NUMBER_FIELD = re.compile(r"%\d*d")
RESULT_NAME = re.compile(r"(.+)\.(?:overlay|face_\d+|mouth_\d+)\.png", re.DOTALL)
WHOLE_NUMBER, DECIMAL_NUMBER = r"\d+", r"\d+(?:\.\d+)?"


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES and not is_sequence(path)


def is_sequence(path: Path) -> bool:
    """Whether `path` is a folder, or a pattern like `frame_%04d.png` that is no file's name."""
    if os.path.isdir(path):  # noqa: PTH112 - unlike pathlib, never raises
        return True
    pattern = path.suffix.lower() in PHOTO_SUFFIXES and NUMBER_FIELD.search(path.name)
    return bool(pattern) and not os.path.lexists(path)


def pictures_of(sequence: Path) -> list[Path]:
    """The pictures of a folder or a pattern, in the order of their numbers."""
    if sequence.is_dir():
        folder, pattern = sequence, r"[^.].*"
    else:
        folder = sequence.parent
        pattern = r"\d+".join(map(re.escape, NUMBER_FIELD.split(sequence.name)))
    try:
        found = [path for path in folder.iterdir() if re.fullmatch(pattern, path.name, re.I)]
    except OSError as error:
        raise MediaError(f"{sequence}: {error.strerror}") from error
    photos = [path for path in found if is_photo(path)]
    names = {name for path in photos for name in (path.stem, path.name)}
    return _in_frame_order([path for path in photos if _made_from(path) not in names])


def files_under(folder: Path, problems: list[str], above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Every file that is not hidden, also through links. Unreadable folders go in `problems`."""
    if folder.resolve() in above:  # a link back up
        return
    try:
        # Hidden files are the system's, such as the `._NAME` that macOS leaves on other disks.
        entries = [path for path in folder.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        problems.append(f"{folder}: {error.strerror}")
        return
    for path in sorted(entries, key=natural_order):
        if os.path.isdir(path):  # noqa: PTH112
            yield from files_under(path, problems, (*above, folder.resolve()))
        else:
            yield path


def overlay_suffix(source: Path) -> str:
    return ".overlay.png" if is_photo(source) else ".overlay.mp4"


def is_overlay(path: Path) -> bool:
    return path.name.lower().endswith((".overlay.mp4", ".overlay.png"))


def natural_order(path: Path) -> tuple[list[str | Decimal], str]:
    """A sort key under which `frame_2` comes before `Frame_10`."""
    return _words_and_numbers(str(path), WHOLE_NUMBER), str(path)


def _made_from(picture: Path) -> str | None:
    """NAME, if it is named as a photo's overlay or crop, such as `NAME.face_0.png`."""
    return result[1] if (result := RESULT_NAME.fullmatch(picture.name)) else None


def _in_frame_order(pictures: list[Path]) -> list[Path]:
    """`0.25` comes before `0.5`, but `take1.9` before `take1.10`.

    Digits after a dot are a count if any end in a zero that a fraction would not need. Fractions
    that are padded to one length have the same order either way.
    """
    counts = any(re.search(r"\d\.\d+0(?!\d)", path.stem) for path in pictures)
    number = WHOLE_NUMBER if counts else DECIMAL_NUMBER
    return sorted(pictures, key=lambda path: (_words_and_numbers(path.stem, number), path.name))


def _words_and_numbers(text: str, number: str) -> list[str | Decimal]:
    parts = re.split(f"({number})", text.casefold())
    return [Decimal(part) if place % 2 else part for place, part in enumerate(parts)]


def check_readable(path: Path) -> None:
    try:
        status = path.stat()
        if regular := stat.S_ISREG(status.st_mode):  # opening a pipe could wait for ever
            path.open("rb").close()
    except FileNotFoundError:
        raise MediaError(f"{path}: no such file") from None
    except OSError as error:
        raise MediaError(f"{path}: {error.strerror}") from error
    if not regular:
        raise MediaError(f"{path}: not a regular file")
    if not status.st_size:
        raise MediaError(f"{path}: the file is empty")
