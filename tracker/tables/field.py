"""The kinds of field that the schema is made of: how a value becomes cells, and comes back."""

import math
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any, Literal

import numpy as np

from tracker.face import Expression, Face

Cells = Sequence[float] | np.ndarray


class Field:
    """A number or an array of a face.

    `attribute` is its path in `Face`, such as "pose.yaw", and in a face's JSON. `name` is its
    attribute in `Tracks`: the path with underscores, unless given. `columns` is one name, or
    names nested in the array's shape; with `order="F"`, the table has all x before all y.
    Text keeps `decimals` of each number; with none, it is an integer. `meaning` is its line in
    the manual's table of columns.
    """

    def __init__(
        self,
        attribute: str,
        columns: str | Sequence[Any],
        decimals: int = 3,
        *,
        name: str | None = None,
        dtype: type = np.float32,
        order: Literal["C", "F"] = "C",
        meaning: str = "",
    ) -> None:
        self.attribute, self.name = attribute, name or attribute.replace(".", "_")
        self.decimals, self.order, self.meaning = decimals, order, meaning
        self.dtype = dtype if decimals else np.int64
        self.shape = np.shape(columns)
        self.columns: list[str] = np.ravel(columns, order).tolist()
        self._get: Callable[[Face], Any] = attrgetter(attribute)

    def cells(self, face: Face) -> Cells:
        """The value in the order of `columns`. What is unknown is NaN."""
        return self._flat(face, self.order)

    def json_cells(self, face: Face) -> Cells:
        return self._flat(face, "C")

    def json_template(self) -> str:
        """JSON with a %-placeholder for each of `json_cells`."""
        text = f"%.{self.decimals}f"
        for length in reversed(self.shape):
            text = f"[{','.join([text] * length)}]"
        return text

    def stacked(self, cells: np.ndarray) -> Any:
        """What `Tracks` holds, from cells (rows, columns). An unknown integer is -1."""
        if not self.decimals:
            cells = np.nan_to_num(cells, nan=-1)
        shaped = cells.reshape(len(cells), *self.shape, order=self.order)
        return shaped.astype(self.dtype, order="C")

    def value(self, cells: np.ndarray) -> Any:
        """What `Face` holds, from one row's cells."""
        if self.shape:
            return self.stacked(cells[None])[0]
        return float(cells[0]) if self.decimals else int(cells[0])

    def _flat(self, face: Face, order: Literal["C", "F"]) -> Cells:
        value = self._get(face)
        if value is None:
            return [math.nan] * len(self.columns)
        return np.asarray(value).ravel(order) if self.shape else [value]


class TupleField(Field):
    """A named tuple of `kind`, or None. Each part has a column, and a key in JSON."""

    def __init__(self, attribute: str, kind: Any, decimals: int = 3, *, meaning: str = "") -> None:
        columns = [f"{attribute}_{key}" for key in kind._fields]
        super().__init__(attribute, columns, decimals, meaning=meaning)
        self._kind = kind

    def json_template(self) -> str:
        return json_object(dict.fromkeys(self._kind._fields, f"%.{self.decimals}f"))

    def value(self, cells: np.ndarray) -> Any:
        return None if np.isnan(cells).any() else self._kind(*super().value(cells).tolist())


class MappingField(Field):
    """A mapping from the names in `columns` to numbers. In `Tracks`, each name has an array."""

    def json_template(self) -> str:
        return json_object(dict.fromkeys(self.columns, f"%.{self.decimals}f"))

    def stacked(self, cells: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(self.columns, cells.T.astype(self.dtype, order="C"), strict=True))

    def value(self, cells: np.ndarray) -> Mapping[str, float]:
        known = {key: at for at, key in enumerate(self.columns) if not math.isnan(cells[at])}
        return Expression(known, cells.tolist())

    def _flat(self, face: Face, order: Literal["C", "F"]) -> Cells:
        mapping = dict(self._get(face).items())
        return [mapping.get(key, math.nan) for key in self.columns]


class Alias(Field):
    """Columns for CSV and Parquet alone, of what JSON and `Tracks` hold in another form."""

    def __init__(
        self,
        name: str,
        columns: Sequence[str],
        decimals: int,
        get: Callable[[Face], Any],
        *,
        meaning: str = "",
    ) -> None:
        super().__init__(name, columns, decimals, meaning=meaning)
        self._get = get


def json_object(members: Mapping[str, str]) -> str:
    return "{" + ",".join(f'"{key}":{text}' for key, text in members.items()) + "}"
