"""The names table, in which the user gives ids names."""

import logging
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from tracker.errors import InputError
from tracker.tables.reader import is_results_table
from tracker.tables.spreadsheet import cell_text, open_sheet
from tracker.text import printable

FILE = "names.csv"
HEADER = "input,face_id,name"
COLUMNS = HEADER.split(",")

log = logging.getLogger(__name__)


def read_names(path: Path) -> dict[str, dict[int, str]]:
    """For each input, as `input_key` spells it, the names of its ids."""
    if not path.is_file() or not path.stat().st_size or is_results_table(path):
        return {}
    names: dict[str, dict[int, str]] = defaultdict(dict)
    with open_sheet(path, "face_id") as sheet:
        header = sheet.columns
        if not set(COLUMNS) <= set(header):  # the user's own, for something else
            log.warning("%s: not used: it needs the columns %s", printable(str(path)), HEADER)
            return {}
        for line, cells in sheet.rows:
            input, id, name = (cell_text(cells[header.index(column)]) for column in COLUMNS)
            if any(map(str.strip, cells[len(header) :])):
                raise InputError(f"line {line} has more cells than the header; quote the name")
            if not (name := unicodedata.normalize("NFC", " ".join(name.split()))):
                continue
            if not (number := re.fullmatch(r"#?(\d{1,9})([.,]0*)?", id)):
                raise InputError(f"line {line}: face_id is {id[:40]!r}, not one whole number")
            if not input:
                raise InputError(f"line {line}: the input is missing")
            if names[input_key(input)].setdefault(int(number[1]), name) != name:
                raise InputError(f"line {line}: id {id} of {input} has another name already")
    return dict(names)


def input_key(input: str) -> str:
    """The same for each way of typing one path."""
    return unicodedata.normalize("NFC", printable(input).strip().replace("\\", "/"))
