"""A table's rows as arrays."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from tracker.tables.schema import AT, COLUMNS, FACE_FIELDS


class Tracks:
    """The rows of the CSV: one for each face in each frame, and one for a frame with no face.

    `frame` counts from 0 and `time` is in seconds. The other arrays are named as in `Face` and
    `Pose`, with the rows as a first axis. What is missing is NaN, or -1 among integers.
    """

    def __init__(self, **arrays: Any) -> None:
        vars(self).update(arrays)

    if TYPE_CHECKING:  # the schema decides which arrays there are

        def __getattr__(self, name: str) -> Any: ...

    def __len__(self) -> int:
        return len(self.frame)

    def __repr__(self) -> str:
        return f"<Tracks: {len(self)} rows, ids {self.ids}; {', '.join(vars(self))}>"

    @property
    def ids(self) -> list[int]:
        """Everyone who was seen."""
        return np.unique(self.id[self.id >= 0]).tolist()

    def of(self, id: int) -> Self:
        """One person's rows."""
        return type(self)(**_selected(vars(self), self.id == id))


def tracks_of(table: np.ndarray) -> Tracks:
    """From rows (n, columns)."""
    fields = (COLUMNS["frame"], COLUMNS["timestamp"], *FACE_FIELDS)
    arrays = {field.name: field.stacked(table[:, AT[field.name]]) for field in fields}
    arrays["frame"] -= 1
    return Tracks(**arrays)


def column_of(tracks: Tracks, name: str) -> np.ndarray:
    """What the table has in the column `name`, which is no alias."""
    field = COLUMNS[name]
    held = getattr(tracks, field.name)
    if isinstance(held, dict):
        return held[name]
    place = np.unravel_index(field.columns.index(name), field.shape, field.order)
    return held[:, *place] + (name == "frame")


def _selected(arrays: dict[str, Any], rows: np.ndarray) -> dict[str, Any]:
    return {
        name: _selected(array, rows) if isinstance(array, dict) else array[rows]
        for name, array in arrays.items()
    }
