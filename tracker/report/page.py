"""A batch's report: one HTML page, from `page.html`, that needs nothing else and runs no script."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from tracker.text import clock, counted, printable
from tracker.version import PROGRAM

Timeline = list[float | None]


class Entry(NamedTuple):
    """One input. `digest` is the file that `DigestWriter` wrote, if any frame was read."""

    name: str
    digest: Path | None
    error: str | None

    def read(self) -> dict[str, Any] | None:
        """One at a time, as the page is written: a study's pictures would fill memory."""
        return json.loads(self.digest.read_bytes()) if self.digest else None


def write_report(entries: Sequence[Entry], problems: Sequence[str], path: Path) -> None:
    """`problems` are lines about arguments that gave no input."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("tracker.report", "."),
        autoescape=True,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        clock=clock, counted=counted, svg_path=_svg_path, angle_limit=_angle_limit
    )
    with path.open("w", encoding="utf-8") as page:
        template = templates.get_template("page.html")
        page.writelines(template.generate(entries=entries, problems=problems, generator=PROGRAM))


def _printable(value: object) -> object:
    """File names may hold control characters, and bytes that UTF-8 cannot."""
    return printable(value) if type(value) is str else value  # macros give a subclass: markup


def _angle_limit(lines: list[Timeline]) -> int:
    """The multiple of 15 degrees that holds every line."""
    reach = max(abs(angle or 0) for line in lines for angle in line)
    return 15 * (int(reach // 15) + 1)


def _svg_path(places: list[float], line: Timeline, low: int, high: int) -> str:
    """The pen lifts over gaps, and a lone value shows as a dot."""
    steps, drawing = [], False
    for place, value in zip(places, line, strict=True):
        if value is not None:
            point = f"{1000 * place:.0f} {200 * (high - value) / (high - low):.0f}"
            steps.append(f"L{point}" if drawing else f"M{point}h0")
        drawing = value is not None
    return "".join(steps)
