"""The two label formats. Both give float32 (68, 2) points, 0-based."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from tracker.errors import InputError
from tracker.face import Box, checked_box
from tracker.markup import POINTS, eye_distance
from tracker.tables.spreadsheet import Row, Sheet, cell_text, open_sheet, open_text

FARTHEST = 1e6  # pixels


class BoxedFace(NamedTuple):
    """A row of a table of boxes."""

    picture: Path
    box: Box
    invalid: bool = False
    shows: str = ""
    """What is known of the face, such as `shut_eyes` or `masks`."""


def read_pts(file: Path) -> np.ndarray:
    """The points of an iBUG `.pts` file, in which they are 1-based."""
    try:
        with open_text(file) as opened:
            text = opened.read()
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from error
    except UnicodeError:
        raise InputError(f"{file}: not a text file") from None
    pairs = []
    for number, line in enumerate(text.splitlines(), 1):
        content = re.sub(r"(?i)(version|n_points)\s*:?\s*[\d.]+|[{}]|#.*", " ", line).strip()
        if content:
            # A comma separates x from y, unless something else does: then it is a decimal mark.
            cells = re.split(r"\s*[,;]\s+|\s+,\s*|\s*;\s*|\s+", content)
            cells = cells[0].split(",") if len(cells) == 1 else cells
            pairs.append(_pair([c.replace(",", ".") for c in cells], f"{file}, line {number}"))
    return _shape(pairs, str(file)) - 1


def read_imglab(file: Path) -> Iterator[tuple[Path, np.ndarray]]:
    """Each picture and face in a dlib imglab file. Boxes to ignore, or with no parts, are left."""
    data = _well_formed(_read(file))
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{file}: not imglab XML: {error}") from error
    for image in root.iterfind(".//{*}image"):
        name = image.get("file", "")
        for box in image.iterfind("{*}box"):
            parts = box.findall("{*}part")
            if parts and box.get("ignore", "0") == "0":
                yield file.parent / name.replace("\\", "/"), _parts(parts, f"{file}, {name}")


def _well_formed(data: bytes) -> bytes:
    """dlib writes names and comments as they are: unescaped, and in UTF-8 though it says not."""
    with suppress(UnicodeDecodeError):
        data = data.decode("utf-8-sig").encode().replace(b"ISO-8859-1", b"UTF-8", 1)
    data = re.sub(rb"<(name|comment|label)>.*?</\1>", b"", data.lstrip(), flags=re.DOTALL)
    data = re.sub(rb"&(?!(amp|lt|gt|apos|quot|#\d+|#x[\da-fA-F]+);)", b"&amp;", data)
    return re.sub(
        rb"(?<=<image file=').*?(?='\s*(/?>|\w+=))",
        lambda name: name[0].replace(b"'", b"&apos;").replace(b"<", b"&lt;"),
        data,
    )


def _parts(parts: Sequence[ElementTree.Element], where: str) -> np.ndarray:
    names = [part.get("name", "").strip() for part in parts]
    numbers = [int(name) if re.fullmatch(r"\d{1,9}", name) else -1 for name in names]
    pairs = [_pair([part.get("x", ""), part.get("y", "")], where) for part in parts]
    points = _shape([pairs[index] for index in np.argsort(numbers)], where)
    if sorted(numbers) not in (list(range(POINTS)), list(range(1, POINTS + 1))):
        raise InputError(f"{where}: the parts must be named 0 to {POINTS - 1}, each once")
    return points


def _pair(cells: Sequence[str], where: str) -> tuple[float, float]:
    try:
        x, y = map(float, cells)
        if abs(x) < FARTHEST and abs(y) < FARTHEST:
            return x, y
    except ValueError:
        pass
    raise InputError(f"{where}: {' '.join(cells)[:40]!r} is not a point's x and y")


def _shape(pairs: Sequence[tuple[float, float]], where: str) -> np.ndarray:
    if len(pairs) != POINTS:
        raise InputError(f"{where}: {len(pairs)} points, but a face has {POINTS}")
    points = np.array(pairs, np.float32)
    if eye_distance(points) < 1:
        raise InputError(f"{where}: the eye corners are under a pixel apart; give points in pixels")
    return points


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from error


def read_boxes(table: Path) -> list[BoxedFace]:
    """The faces of a table of boxes, without the invalid ones."""
    return [face for face in read_box_table(table) if not face.invalid]


def read_box_table(table: Path) -> list[BoxedFace]:
    """A CSV file of file, left, top, right and bottom, and perhaps invalid and shows."""
    with open_sheet(table, "left") as sheet:
        if not sheet.header:
            raise InputError("it needs the columns file, left, top, right and bottom")
        texts = sheet.places(("file", "shows"), needed=["file"])
        numbers = sheet.places((*Box._fields, "invalid"), needed=Box._fields)
        found = (_boxed_face(sheet, row, texts, numbers, table.parent) for row in sheet)
        if not (faces := list(filter(None, found))):
            raise InputError("no rows of file, left, top, right and bottom")
    return faces


def _boxed_face(
    sheet: Sheet, row: Row, texts: Mapping[str, int], numbers: Mapping[str, int], folder: Path
) -> BoxedFace | None:
    left, top, right, bottom, *invalid = sheet.numbers(row, numbers)
    if np.isnan([left, top, right, bottom]).any():
        raise InputError(f"line {row.line}: the box lacks one of left, top, right and bottom")
    if left == right or top == bottom:
        return None  # WIDER FACE has boxes of no area
    box = checked_box((left, top, right, bottom), f"line {row.line}: the box")
    file, *shows = (cell_text(row.cells[place]) for place in texts.values())
    picture = folder / file.replace("\\", "/")
    if not os.path.isfile(picture):  # noqa: PTH113 - unlike pathlib's, it never raises
        raise InputError(f"line {row.line}: no picture {picture}")
    return BoxedFace(picture, box, any(flag > 0 for flag in invalid), *shows)
