"""A summary's tables as CSV."""

import csv
import dataclasses
import math
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from tracker.face import Box, bounds
from tracker.study import names
from tracker.study.people import Event, Person
from tracker.tables.reader import read_csv
from tracker.tables.schema import AT, COLUMNS, NAMES
from tracker.tables.spreadsheet import text_cell

TABLES = PEOPLE, EVENTS, FACES = "people.csv", "events.csv", "faces.csv"
# A photo has no time, and this table no row without a face.
_FACE_COLUMNS = [name for name in NAMES if name not in ("frame", "face_id", "timestamp", "success")]
_HEADERS = {
    PEOPLE: [field.name for field in dataclasses.fields(Person)],
    EVENTS: [field.name for field in dataclasses.fields(Event)],
    FACES: [*names.COLUMNS, *Box._fields, *_FACE_COLUMNS],
    names.FILE: list(names.COLUMNS),
}


class SummaryWriter(ExitStack):
    """Writes `TABLES`, and a blank names table, to their `paths`. Only photos give `FACES`."""

    def __init__(self, paths: Mapping[str, Path], is_ascii: bool) -> None:
        super().__init__()
        # Excel takes UTF-8 only after a byte-order mark, which plain text does not need.
        self._paths, self._encoding = paths, "utf-8" if is_ascii else "utf-8-sig"
        self._tables: dict[str, Any] = {}
        for name in (PEOPLE, EVENTS):
            self._write(name, [])

    def write(self, person: Person, events: Iterable[Event]) -> None:
        self._write(PEOPLE, [_cells(person, PEOPLE)])
        self._write(EVENTS, (_cells(event, EVENTS) for event in events))
        if names.FILE in self._paths:
            self._write(names.FILE, ([text_cell(person.input), id, ""] for id in person.face_ids))

    def write_photo(self, input: str, table: Path, names: Mapping[int, str]) -> None:
        (rows,) = read_csv(table, photo=True).values()
        self._write(FACES, (_face_cells(input, row, names) for row in rows))

    def _write(self, name: str, rows: Iterable[list[Any]]) -> None:
        if name not in self._tables:
            file = self._paths[name].open("w", encoding=self._encoding, newline="")
            self._tables[name] = csv.writer(self.enter_context(file), lineterminator="\n")
            self._tables[name].writerow(_HEADERS[name])
        self._tables[name].writerows(rows)


def _cells(row: Person | Event, table: str) -> list[object]:
    return [_cell(getattr(row, column)) for column in _HEADERS[table]]


def _cell(value: object) -> object:
    match value:
        case str():
            return text_cell(value)
        case bool():
            return int(value)
        case float():
            return f"{value:.3f}"
        case tuple():
            return "+".join(map(str, value))
    return value


def _face_cells(input: str, row: np.ndarray, names: Mapping[int, str]) -> list[object]:
    values = dict(zip(NAMES, row.tolist(), strict=True))
    id, box = int(values["face_id"]), bounds(row[AT["points"]].reshape(2, -1).T)
    measures = (
        "" if math.isnan(values[name]) else f"{values[name]:.{COLUMNS[name].decimals}f}"
        for name in _FACE_COLUMNS
    )
    return [*map(_cell, (input, id, names.get(id, ""), *box)), *measures]
