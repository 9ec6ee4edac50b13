"""The names table, in which the user gives ids names."""

import csv
import io
import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tracker.errors import InputError
from tracker.tables.reader import is_results_table
from tracker.tables.spreadsheet import MISSING, Row, cell_text, open_sheet, open_text
from tracker.text import printable

FILE = "names.csv"
HEADER = "input,face_id,name"
COLUMNS = HEADER.split(",")
ID = re.compile(r"#?(\d{1,9})([.,]0*)?")
# What takes the place of an id whose person was not found again.
SET_ASIDE = "was "
# Typed for someone unknown. As a name, it would join all such people.
PLACEHOLDER = re.compile(r"[-?. \N{EN DASH}\N{EM DASH}]*")

log = logging.getLogger(__name__)


class _Line(NamedTuple):
    row: Row
    input: str
    """As `input_key` spells it."""
    id: int | None
    """None if it was set aside."""
    name: str


class NamesTable:
    """One `names.csv`. It has no lines if the file is missing, or is something else."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.names: dict[str, dict[int, str]] = defaultdict(dict)
        """For each input, as `input_key` spells it, the names of its ids."""
        self._lines: list[_Line] = []
        self._is_foreign = False
        if not path.is_file() or not path.stat().st_size or is_results_table(path):
            return
        with open_sheet(path, "face_id") as sheet:
            self._is_foreign = not set(COLUMNS) <= set(sheet.columns)
            if not self._is_foreign:
                self._delimiter, self._places = sheet.delimiter, sheet.places(COLUMNS, COLUMNS)
                for row in sheet:
                    self._add(row)

    def warn(self) -> None:
        """Of names that are not used."""
        if self._is_foreign:
            log.warning("%s: not used: it needs the columns %s", printable(str(self.path)), HEADER)
        for line in self._lines:
            if line.name and line.id is None:
                where = f"{self.path}: line {line.row.line}"
                text = f"{where}: {line.name} needs an id, since {line.input} was tracked again"
                log.warning("%s", printable(text))

    def described(self, inputs: Collection[str]) -> dict[int, str]:
        """The ids of `inputs` that have a name, or else a cell in one of the user's own columns."""
        found: dict[int, str] = {}
        for line in self._lines:
            if line.input in inputs and line.id is not None and self._is_filled(line):
                found[line.id] = found.get(line.id) or line.name
        return found

    def renumbered(
        self, inputs: Collection[str], moves: Mapping[int, Sequence[int]], ids: Iterable[int] = ()
    ) -> bytes:
        """The file with new ids in the lines of `inputs`. All other lines keep their bytes.

        An id that `moves` lacks is set aside. Those of `ids` that get no line get a blank one.
        """
        with open_text(self.path) as file:
            texts, encoding = file.readlines(), file.encoding
        line_end = texts[0][len(texts[0].rstrip("\r\n")) :]
        own = [line for line in self._lines if line.input in inputs and line.id is not None]
        unused = set(ids)
        for line in own:
            assert line.id is not None
            rows = []
            if self._is_filled(line):
                unused -= set(moves.get(line.id, ()))
                new_ids = list(map(str, moves.get(line.id, ()))) or [f"{SET_ASIDE}{line.id}"]
                rows += [self._with_id(line.row.cells, id) for id in new_ids]
            if line is own[-1]:
                blank = [""] * len(line.row.cells)
                blank[self._places["input"]] = line.row.cells[self._places["input"]]
                rows += [self._with_id(blank, str(id)) for id in sorted(unused)]
            text = io.StringIO()
            csv.writer(text, delimiter=self._delimiter, lineterminator=line_end).writerows(rows)
            first, last = line.row.line, line.row.last_line
            texts[first - 1 : last] = [text.getvalue()] + [""] * (last - first)
        return "".join(texts).encode(encoding, "surrogateescape")

    def _add(self, row: Row) -> None:
        input, id, name = (row.cells[place] for place in self._places.values())
        name = unicodedata.normalize("NFC", " ".join(cell_text(name).split()))
        number = ID.fullmatch(id := id.strip())
        if PLACEHOLDER.fullmatch(name):
            if number:
                self._lines.append(_Line(row, _input_of(input), int(number[1]), ""))
            return
        if not number and not id.lower().startswith(SET_ASIDE):
            raise InputError(f"line {row.line}: face_id is {id[:40]!r}, not one whole number")
        line = _Line(row, _input_of(input), int(number[1]) if number else None, name)
        if not line.input:
            raise InputError(f"line {row.line}: the input is missing")
        if line.id is not None and self.names[line.input].setdefault(line.id, name) != name:
            raise InputError(f"line {row.line}: id {id} of {line.input} has another name already")
        self._lines.append(line)

    def _is_filled(self, line: _Line) -> bool:
        ours = self._places["input"], self._places["face_id"]
        cells = (cell for place, cell in enumerate(line.row.cells) if place not in ours)
        return any(cell.strip() not in MISSING for cell in cells)

    def _with_id(self, cells: list[str], id: str) -> list[str]:
        place = self._places["face_id"]
        return [*cells[:place], id, *cells[place + 1 :]]


def input_key(input: str) -> str:
    """The same for each way of typing one path."""
    return unicodedata.normalize("NFC", printable(input).strip().replace("\\", "/"))


def _input_of(cell: str) -> str:
    return input_key(cell_text(cell))
