"""CSV files that pass through a spreadsheet: reading what one saves, writing what one opens."""

import csv
import io
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TextIO

from tracker.errors import InputError
from tracker.media.read.files import check_readable
from tracker.text import printable

DELIMITERS = ",;\t|"
# Lines that may come before the header: a title, or Excel's `sep=;`.
MAX_TITLE_LINES = 50
# How R, pandas, databases and spreadsheets write an empty cell. Case counts: Na and Nan are names.
MISSING = frozenset({"", "NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None"})
_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_WORDS |= {word.lower(): math.nan for word in MISSING}
_THOUSANDS = re.compile(r"\W?[1-9]\d{0,2},\d{3}")
# A spreadsheet runs a cell that starts so as a formula.
_FORMULA = r"(?='*\s*[-=+@])"


class Row(NamedTuple):
    line: int
    """From 1."""
    last_line: int
    """A quoted cell may hold line breaks."""
    cells: list[str]
    """At least one for each column."""


class Sheet:
    """The rows of a table, without the blank ones. Its header is the first row with `column`."""

    def __init__(self, file: TextIO, column: str) -> None:
        self.header: list[str] = []
        """Empty if none was found."""
        self.delimiter, self._title_lines = _find_header(file, column) or ("", 0)
        self._decimal_comma = self.delimiter == ";"
        self._rows = self._read(file) if self.delimiter else iter(())
        if first := next(self._rows, None):
            self.header = [name.strip() for name in first.cells]
            self._check_quotes(first)

    @property
    def columns(self) -> list[str]:
        """The header, with `Face ID` as `face_id`."""
        return list(map(_plain, self.header))

    def __iter__(self) -> Iterator[Row]:
        width, long_line, any_fits = len(self.header), 0, False
        for row in self._rows:
            self._check_quotes(row)
            # Empty extra cells are harmless on every row. On some only, they tell of a shift.
            long_line = row.line if len(row.cells) > width else long_line
            any_fits |= len(row.cells) == width
            if any(map(str.strip, row.cells[width:])) or (long_line and any_fits):
                raise InputError(
                    f"line {long_line} has more cells than the header; "
                    f"quote any cell that holds {self.delimiter!r}"
                )
            row.cells.extend([""] * (width - len(row.cells)))
            yield row

    def places(
        self, wanted: Sequence[str], needed: Sequence[str], columns: Sequence[str] = ()
    ) -> dict[str, int]:
        """The index of each `wanted` column that is there. `columns` replaces the header's."""
        columns = columns or self.columns
        if absent := [name for name in needed if name not in columns]:
            raise InputError(f"it has no column {absent[0]}")
        if repeated := [name for name in wanted if columns.count(name) > 1]:
            raise InputError(f"it has two columns named {repeated[0]}")
        return {name: columns.index(name) for name in wanted if name in columns}

    def numbers(self, row: Row, places: Mapping[str, int]) -> list[float]:
        """These columns' cells. An empty one is NaN."""
        with suppress(ValueError):
            return [float(row.cells[place] or "nan") for place in places.values()]
        cells = {name: row.cells[place].strip() for name, place in places.items()}
        numbers = [_number(cell, f"line {row.line}: {name}") for name, cell in cells.items()]
        self._check_commas(cells, row.line)
        return numbers

    def _read(self, file: TextIO) -> Iterator[Row]:
        file.seek(0)
        for _ in range(self._title_lines):
            file.readline()
        reader = csv.reader(file, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        line = self._title_lines + 1
        try:
            for cells in reader:
                last_line = self._title_lines + reader.line_num
                if any(map(str.strip, cells)):
                    yield Row(line, last_line, cells)
                line = last_line + 1
        except csv.Error:
            raise InputError(f"line {line}: a quote is not closed at the end of its cell") from None

    def _check_quotes(self, row: Row) -> None:
        """Two stray quotes are valid CSV, and would make one cell of the rows between them."""
        if row.last_line == row.line:
            return
        inner_lines = (line for cell in row.cells for line in cell.splitlines()[1:])
        if any(line.count(self.delimiter) >= len(self.header) - 1 for line in inner_lines):
            raise InputError(f"line {row.line}: a quote is not closed until line {row.last_line}")

    def _check_commas(self, cells: Mapping[str, str], line: int) -> None:
        """1,234 is a fraction only in a table that is known to have decimal commas."""
        commas = {name: cell for name, cell in cells.items() if "," in cell}
        self._decimal_comma |= not all(map(_THOUSANDS.fullmatch, commas.values()))
        if commas and (not self._decimal_comma or any("." in cell for cell in cells.values())):
            name, cell = next(iter(commas.items()))
            raise InputError(
                f"line {line}: {name} is {cell!r}, which is ambiguous; "
                "save numbers with a decimal point and no thousands separator"
            )


def open_text(path: Path) -> TextIO:
    """Unicode text, with its line ends. Other bytes become surrogates, which `cell_text` refuses.

    So a note in some old code page does no harm to the cells that we read.
    """
    file = path.open("rb")
    encoding = json.detect_encoding(file.peek(4))
    return io.TextIOWrapper(file, encoding, "surrogateescape", newline="")


@contextmanager
def open_sheet(path: Path, column: str) -> Iterator[Sheet]:
    """The table whose header has `column`. An `InputError` in the block gains the file's name."""
    check_readable(path)
    with open_text(path) as file:
        try:
            yield Sheet(file, column)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except UnicodeError:
            raise InputError(f'{path}: not Unicode text; save it as "CSV UTF-8"') from None


def has_column(path: Path, column: str) -> bool:
    with open_sheet(path, column) as sheet:
        return bool(sheet.header)


def text_cell(text: str) -> str:
    """`text` as a cell that no spreadsheet runs, not even one that splits at semicolons."""
    return re.sub(f"(^|;){_FORMULA}", r"\1'", printable(text))


def cell_text(cell: str) -> str:
    """The reverse of `text_cell`. Call it inside `open_sheet`."""
    text = cell.encode().decode().strip()  # raises on bytes that were not Unicode
    return "" if text in MISSING else re.sub(f"(^|;)'{_FORMULA}", r"\1", text)


def _find_header(file: TextIO, column: str) -> tuple[str, int] | None:
    """The delimiter that makes `column` a cell, and how many lines come before its row."""
    for delimiter in DELIMITERS:
        file.seek(0)
        reader, before = csv.reader(file, delimiter=delimiter, skipinitialspace=True), 0
        with suppress(csv.Error):
            for cells in reader:
                if column in map(_plain, cells):
                    return delimiter, before
                if (before := reader.line_num) > MAX_TITLE_LINES:
                    break
    return None


def _number(cell: str, where: str) -> float:
    if cell.lower() in _WORDS:
        return _WORDS[cell.lower()]
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        raise InputError(f"{where} is {cell[:40]!r}, not a number") from None


def _plain(name: str) -> str:
    return "_".join(name.lower().split())
