"""Results as CSV, JSON Lines, Parquet and `.pts` files. Each writer is a sink of the loop."""

import functools
import json
from array import array
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

import numpy as np

from tracker.face import Box, Face
from tracker.markup import POINTS
from tracker.media.frame import Frame
from tracker.tables.field import Field, json_object
from tracker.tables.schema import COLUMNS, FACE_FIELDS, FORMAT, NAMES, rows
from tracker.tables.template import Template
from tracker.version import __version__


@functools.cache
def _csv_row() -> Template:
    return Template(",".join(f"%.{field.decimals}f" for field in COLUMNS.values()) + "\n")


class CsvWriter:
    """OpenFace's CSV, with our columns after its own."""

    def __init__(self, path: Path, live: bool = False) -> None:
        """A `live` table is written row by row, so that a kill leaves whole rows."""
        self._row = _csv_row()
        self._file = path.open("w", buffering=1 if live else -1, encoding="ascii", newline="")
        self._file.write(",".join(NAMES) + "\n")

    def write(self, frame: Frame, faces: list[Face]) -> None:
        for row in rows(frame, faces):
            self._file.write(self._row.filled(row))

    def close(self) -> None:
        self._file.close()


class JsonLinesWriter:
    """One JSON object a frame. An open stream is flushed after each line, and left open."""

    def __init__(self, target: Path | TextIO, source: str | None = None) -> None:
        self._owned = isinstance(target, Path)
        self._file = (
            target.open("w", encoding="ascii", newline="") if isinstance(target, Path) else target
        )
        self._members = _json_members()
        self._start = f'{{"format":{FORMAT},"release":"{__version__}","source":{json.dumps(source)}'

    def write(self, frame: Frame, faces: list[Face]) -> None:
        found = ",".join(map(self._face, faces))
        self._file.write(
            f'{self._start},"frame":{frame.index + 1},"timestamp":{frame.time:.6f},'
            f'"faces":[{found}]}}\n'
        )
        if not self._owned:
            self._file.flush()

    def close(self) -> None:
        if self._owned:
            self._file.close()

    def _face(self, face: Face) -> str:
        return json_object({key: member.text(face) for key, member in self._members.items()})


class _JsonMember:
    """One attribute of a face as JSON. A template is many times as fast as `json.dumps`."""

    def __init__(self, attribute: str, fields: list[Field]) -> None:
        self._attribute, self._fields = attribute, fields
        parts = {field.attribute.partition(".")[2]: field.json_template() for field in fields}
        self._template = Template(parts.get("") or json_object(parts), missing="null")

    def text(self, face: Face) -> str:
        if getattr(face, self._attribute) is None:
            return "null"
        cells = [field.json_cells(face) for field in self._fields]
        return self._template.filled(np.concatenate(cells, dtype=float))


@functools.cache
def _json_members() -> dict[str, _JsonMember]:
    groups = defaultdict(list)
    for field in (*FACE_FIELDS, Field("box", Box._fields)):
        groups[field.attribute.partition(".")[0]].append(field)
    return {attribute: _JsonMember(attribute, group) for attribute, group in groups.items()}


class Table:
    """Rows gathered in memory."""

    def __init__(self) -> None:
        self._cells = array("d")

    def __len__(self) -> int:
        return len(self._cells) // len(NAMES)

    def write(self, frame: Frame, faces: list[Face]) -> None:
        for row in rows(frame, faces):
            self._cells.frombytes(row.tobytes())

    def take(self) -> np.ndarray:
        """(rows, columns): what was gathered since the last call."""
        cells, self._cells = self._cells, array("d")
        return np.frombuffer(cells).reshape(-1, len(NAMES))

    def close(self) -> None:
        pass


class ParquetWriter(Table):
    """The CSV's columns, typed and unrounded, with nulls for its empty cells."""

    GROUP_ROWS = 4096

    def __init__(self, path: Path) -> None:
        import pyarrow as pa
        from pyarrow import parquet

        super().__init__()
        types = [
            pa.from_numpy_dtype(field.dtype) if field.decimals else pa.int32()
            for field in COLUMNS.values()
        ]
        metadata = {"lear_tracker_format": str(FORMAT), "lear_tracker_release": __version__}
        schema = pa.schema(zip(NAMES, types, strict=True), metadata)
        # Given a name rather than a file, Arrow would take one like `s3:x` for an address.
        self._file = path.open("wb")
        self._writer = parquet.ParquetWriter(self._file, schema, use_dictionary=False)

    def write(self, frame: Frame, faces: list[Face]) -> None:
        super().write(frame, faces)
        if len(self) >= self.GROUP_ROWS:
            self._flush()

    def close(self) -> None:
        with self._file, self._writer:
            self._flush()

    def _flush(self) -> None:
        import pyarrow as pa

        columns = [pa.array(column, from_pandas=True) for column in self.take().T]
        self._writer.write_table(pa.table(columns, NAMES).cast(self._writer.schema))


def pts_text(points: np.ndarray) -> str:
    """An iBUG `.pts` file, with coordinates from 1 as that format has them."""
    rows = "%.3f %.3f\n" * POINTS % tuple((points + 1).ravel().tolist())
    return f"version: 1\nn_points: {POINTS}\n{{\n{rows}}}\n"


class PtsWriter:
    """One `.pts` file a face."""

    def __init__(self, path_of: Callable[[str], Path], name: str, photo: bool) -> None:
        """`path_of` takes a file's name in the folder of results, and says where to write it."""
        self._path_of = path_of
        self._name = name
        self._photo = photo

    def write(self, frame: Frame, faces: list[Face]) -> None:
        for face in faces:
            if not self._photo:
                stem = f"{self._name}_pts/frame_{frame.index + 1:06d}_face_{face.id}"
            else:
                stem = f"{self._name}.face_{face.id}" if face.id else self._name
            text = pts_text(face.points)
            self._path_of(f"{stem}.pts").write_text(text, encoding="ascii", newline="")

    def close(self) -> None:
        pass
