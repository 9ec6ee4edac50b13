"""Rewrites the table in docs/columns.md from the schema: python -m scripts.list_columns"""

import re
from collections.abc import Sequence
from pathlib import Path

from tracker.tables.field import Alias, Field
from tracker.tables.schema import COLUMNS

PAGE = Path("docs/columns.md")
TABLE = re.compile(r"^\| Columns \|.*\n(\|.*\n)*", re.MULTILINE)
MOST_LISTED = 4


def named(columns: Sequence[str]) -> str:
    """The names, with each long numbered run as its first and last."""
    runs: dict[str, list[str]] = {}
    for column in columns:
        runs.setdefault(column.rstrip("0123456789"), []).append(f"`{column}`")
    return ", ".join(
        f"{run[0]}…{run[-1]}" if len(run) > MOST_LISTED else ", ".join(run) for run in runs.values()
    )


def row(field: Field) -> str:
    in_tracks = not isinstance(field, Alias) and field.name != "success"
    array = f" `{field.name}`" if in_tracks else ""
    return f"| {named(field.columns)} |{array} | {field.meaning} |\n"


def updated(page: str) -> str:
    rows = map(row, dict.fromkeys(COLUMNS.values()))
    table = "| Columns | In `Tracks` | Meaning |\n|---|---|---|\n" + "".join(rows)
    return TABLE.sub(lambda _: table, page)


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
