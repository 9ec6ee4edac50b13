"""CSV files that pass through a spreadsheet: reading what one saves, writing what one opens."""

import codecs
import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tracker.errors import InputError
from tracker.media.read.files import check_readable
from tracker.text import printable

# Lines that may come before the header: a title, or Excel's `sep=;`.
MOST_TITLE_LINES = 50
# A spreadsheet runs a cell that starts so as a formula.
_FORMULA = r"(?='*\s*[-=+@])"


def _as_windows_1252(error: Any) -> tuple[str, int]:
    """Excel's plain CSV is in this encoding, whose letters are hardly ever valid UTF-8."""
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252", _as_windows_1252)


class Sheet(NamedTuple):
    header: list[str]
    """Empty if none was found."""
    rows: Iterator[tuple[int, list[str]]]
    """Each row that is not blank: its line, and at least a cell for each column."""

    @property
    def columns(self) -> list[str]:
        """The header, with `Face ID` as `face_id`."""
        return list(map(_plain, self.header))


@contextmanager
def open_sheet(path: Path, column: str) -> Iterator[Sheet]:
    """The table whose header has `column`. An `InputError` in the block gains the file's name."""
    check_readable(path)
    with path.open("rb") as start:
        wide = start.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with path.open(encoding="utf-16" if wide else "utf-8-sig", errors="windows-1252") as file:
        lines = zip(range(1, MOST_TITLE_LINES + 2), file, strict=False)
        skipped, line = next(((n, text) for n, text in lines if column in _plain(text)), (0, ""))
        delimiter = max(",;\t|", key=line.count)
        header = [name.strip().strip('"').strip() for name in line.split(delimiter)] if line else []
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        rows = (
            (skipped + reader.line_num, cells + [""] * (len(header) - len(cells)))
            for cells in reader
            if any(map(str.strip, cells))
        )
        try:
            yield Sheet(header, rows)
        except (InputError, csv.Error) as error:
            raise InputError(f"{path}: {error}") from None


def has_column(path: Path, column: str) -> bool:
    with open_sheet(path, column) as sheet:
        return column in sheet.columns


def text_cell(text: str) -> str:
    """`text` as a cell that no spreadsheet runs, not even one that splits at semicolons."""
    return re.sub(f"(^|;){_FORMULA}", r"\1'", printable(text))


def cell_text(cell: str) -> str:
    """The reverse of `text_cell`."""
    return re.sub(f"(^|;)'{_FORMULA}", r"\1", cell.strip())


def _plain(text: str) -> str:
    return text.lower().replace(" ", "_")
