"""Reading a results CSV back: ours or OpenFace's, also as a spreadsheet saves it again."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from tracker.errors import InputError
from tracker.tables.schema import AT, NAMES
from tracker.tables.spreadsheet import Sheet, has_column, open_sheet

NEEDED = NAMES[AT["points"]]
MARK = NEEDED[0]


def read_csv(path: Path, photo: bool = False) -> dict[int, list[np.ndarray]]:
    """For the index of each frame that is listed, the rows of its faces in `NAMES` order."""
    frames: dict[int, list[np.ndarray]] = defaultdict(list)
    with open_sheet(path, MARK) as sheet:
        places = _places(sheet, NAMES, NEEDED if photo else [*NEEDED, "frame"])
        columns = np.array([NAMES.index(name) for name in places])
        for line, numbers in _numbers(sheet, places):
            row = np.full(len(NAMES), np.nan, np.float32)
            row[AT["frame"]] = 1  # OpenFace's table for a photo has no such column
            row[columns] = numbers
            frame, points = float(row[AT["frame"].start]), row[AT["points"]]
            if not (frame >= 1 and frame.is_integer()):
                raise InputError(f"line {line}: the frame must be a whole number from 1")
            faces = frames[int(frame) - 1]
            if row[AT["success"].start] != 0 and not np.isnan(points).all():
                if not np.isfinite(points).all():
                    raise InputError(f"line {line}: some of the points are missing")
                faces.append(_completed(row))
    return dict(frames)


def read_columns(path: Path, names: Sequence[str], needed: Sequence[str]) -> dict[str, np.ndarray]:
    """Some columns, in float64. One that the table lacks is NaN, unless it is `needed`."""
    cells = array("d")
    with open_sheet(path, MARK) as sheet:
        places = _places(sheet, names, needed)
        for _, numbers in _numbers(sheet, places):
            cells.fromlist(numbers)
    table = np.frombuffer(cells).reshape(-1, len(places))
    absent = np.full(len(table), np.nan)
    return dict.fromkeys(names, absent) | dict(zip(places, table.T, strict=True))


def is_results_table(path: Path) -> bool:
    return has_column(path, MARK)


def _places(sheet: Sheet, names: Sequence[str], needed: Sequence[str]) -> dict[str, int]:
    """Where those of `names` that the table has lie in its rows."""
    if not sheet.header:
        raise InputError(f"not a results table: it has no column {MARK}")
    return sheet.places(names, needed, _standard_names(sheet.header))


def _numbers(sheet: Sheet, places: dict[str, int]) -> Iterator[tuple[int, list[float]]]:
    row = None
    for row in sheet:
        yield row.line, sheet.numbers(row, places)
    if row is None:
        raise InputError("it has no rows")


def _standard_names(names: list[str]) -> list[str]:
    """The names as we spell them. Case alone tells `x_0`, in pixels, from `X_0`, in millimetres.

    If the header has been restyled, the pixels are known by coming first.
    """
    spellings = defaultdict(list)
    for name in NAMES:
        spellings[_letters(name)].append(name)
    kept = [[name] == found for name in names if len(found := spellings[_letters(name)]) == 1]
    header = "".join(names)
    restyled = header.isupper() or header.islower() or 2 * sum(kept) < len(kept)
    standard = []
    for name in names:
        choices = spellings[_letters(name)]
        if restyled and len(choices) > 1:
            standard.append(choices.pop(0))
        else:
            standard.append(choices[0] if len(choices) == 1 else name)
    return standard


def _letters(name: str) -> str:
    return "".join(name.lower().replace("_", " ").split())


def _completed(row: np.ndarray) -> np.ndarray:
    """A face's row with what every `Face` has, where the program that wrote it gave none."""
    for name, stand_in in (("id", 0), ("score", 1)):
        np.nan_to_num(row[AT[name]], copy=False, nan=stand_in)
    np.nan_to_num(row[AT["confidence"]], copy=False, nan=row[AT["score"].start])
    if np.isnan(row[AT["rotation"]]).any():
        row[AT["rotation"]] = rotation_of(row[AT["radians"]]).ravel()
    return row


def rotation_of(radians: np.ndarray) -> np.ndarray:
    """Rx(pitch) Ry(yaw) Rz(roll): (3, 3, ...) from angles (3, ...)."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(radians), np.sin(radians)
    return np.array(
        [
            [cy * cz, -cy * sz, sy],
            [cx * sz + sx * sy * cz, cx * cz - sx * sy * sz, -sx * cy],
            [sx * sz - cx * sy * cz, sx * cz + cx * sy * sz, cx * cy],
        ]
    )
