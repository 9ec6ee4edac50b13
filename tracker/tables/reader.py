"""Reading a results CSV back: ours or OpenFace's, also as a spreadsheet saves it again."""

import codecs
import csv
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

import numpy as np

from tracker.errors import InputError
from tracker.media.read.files import check_readable
from tracker.tables.schema import AT, NAMES

NEEDED = NAMES[AT["points"]]
# As spreadsheets, R and pandas spell them.
WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(("", "na", "n/a", "#n/a", "null"), math.nan)


def read_csv(path: Path, photo: bool = False) -> dict[int, list[np.ndarray]]:
    """For the index of each frame that is listed, the rows of its faces in `NAMES` order."""
    needed = NEEDED if photo else [*NEEDED, "frame"]
    check_readable(path)
    frames: dict[int, list[np.ndarray]] = defaultdict(list)
    with path.open("rb") as start:
        wide = start.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace") as file:
        try:
            for line, row in _rows(file, needed):
                frame, points = float(row[AT["frame"].start]), row[AT["points"]]
                if not (frame >= 1 and frame.is_integer()):
                    raise InputError(f"line {line}: the frame must be a whole number from 1")
                faces = frames[int(frame) - 1]
                if row[AT["success"].start] != 0 and not np.isnan(points).all():
                    if not np.isfinite(points).all():
                        raise InputError(f"line {line}: some of the points are missing")
                    faces.append(_completed(row))
        except (InputError, csv.Error) as error:
            raise InputError(f"{path}: {error}") from None
    if not frames:
        raise InputError(f"{path}: it has no rows")
    return dict(frames)


def _rows(file: TextIO, needed: Sequence[str]) -> Iterator[tuple[int, np.ndarray]]:
    headers = ((n, line) for n, line in enumerate(file, 1) if "x_0" in line.lower())
    skipped, header = next(headers, (0, ""))
    delimiter = max(",;\t|", key=header.count)
    names = _standard_names([name.strip(' "\t\n') for name in header.split(delimiter)])
    if absent := [name for name in needed if name not in names]:
        raise InputError(f"not a results table: it has no column {absent[0]}")
    known = [(NAMES.index(name), place) for place, name in enumerate(names) if name in NAMES]
    columns, places = (list(part) for part in zip(*known, strict=True))
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        if not "".join(cells).strip():
            continue
        line = skipped + reader.line_num
        cells += [""] * (len(names) - len(cells))
        row = np.full(len(NAMES), np.nan, np.float32)
        row[AT["frame"]] = 1  # OpenFace's table for a photo has no such column
        row[columns] = [_number(cells[place], line, names[place]) for place in places]
        yield line, row


def _standard_names(names: list[str]) -> list[str]:
    """The names in our own case. Case alone tells `x_0`, in pixels, from `X_0`, in millimetres."""
    header = "".join(names)
    case_is_lost = header.isupper() or header.islower()  # then pixels are known by coming first
    spellings = defaultdict(list)
    for name in NAMES:
        if case_is_lost or name.lower() not in NEEDED:
            spellings[name.lower()].append(name)
    return [spellings[name.lower()].pop(0) if spellings[name.lower()] else name for name in names]


def _completed(row: np.ndarray) -> np.ndarray:
    """A face's row with what every `Face` has, where the program that wrote it gave none."""
    for name, stand_in in (("id", 0), ("score", 1)):
        np.nan_to_num(row[AT[name]], copy=False, nan=stand_in)
    np.nan_to_num(row[AT["confidence"]], copy=False, nan=row[AT["score"].start])
    if np.isnan(row[AT["rotation"]]).any():
        row[AT["rotation"]] = _rotation(row[AT["radians"]]).ravel()
    return row


def _rotation(radians: np.ndarray) -> np.ndarray:
    """Rx(pitch) Ry(yaw) Rz(roll)."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(radians), np.sin(radians)
    return np.array(
        [
            [cy * cz, -cy * sz, sy],
            [cx * sz + sx * sy * cz, cx * cz - sx * sy * sz, -sx * cy],
            [sx * sz - cx * sy * cz, sx * cz + cx * sy * sz, cx * cy],
        ]
    )


def _number(cell: str, line: int, column: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        if (word := cell.strip().lower()) in WORDS:
            return WORDS[word]
        raise InputError(f"line {line}: {column} is {cell[:40]!r}, not a number") from None
