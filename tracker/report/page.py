"""A batch's report: one HTML page, from `page.html`, that needs nothing else and runs no script."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import jinja2

from tracker.errors import LearError
from tracker.report.reading import Section, read_digest
from tracker.report.timelines import bars, charts
from tracker.study.people import Person, observe
from tracker.study.signals import read_recording
from tracker.text import clock, counted, printable
from tracker.version import PROGRAM

# Of one input's people, those who are seen longest get timelines and a row in the overview.
MOST_SHOWN = 8


class Entry(NamedTuple):
    """One input, with its CSV and its pictures, if it has them."""

    name: str
    table: Path | None = None
    digest: Path | Section | None = None
    names: Mapping[int, str] = MappingProxyType({})
    error: str | None = None
    key: str = ""
    """What the next report finds its pictures by."""


class _Overview(NamedTuple):
    """What the page's first table tells of one input."""

    entry: Entry
    frames: int = 0
    seconds: float = 0.0
    people: int = 0
    shown: Sequence[Person] = ()


def write_report(entries: Sequence[Entry], problems: Sequence[str], path: Path) -> None:
    """`problems` are lines about arguments that gave no input."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("tracker.report", "."),
        autoescape=True,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,  # `reading` finds a section at the start of a line
    )
    templates.globals.update(clock=clock, counted=counted, bars=bars, charts=charts, facts=_facts)
    section, overviews = templates.get_template("input.html"), []
    # The overview comes first but is known last, and a study's pictures would fill memory.
    with tempfile.TemporaryFile("w+", encoding="utf-8", dir=path.parent) as sections:
        for number, entry in enumerate(entries):
            overview, details = _read(entry)
            overviews.append(overview)
            sections.writelines(section.generate(details, number=number, **overview._asdict()))
        sections.seek(0)
        with path.open("w", encoding="utf-8") as page:
            top = templates.get_template("page.html")
            page.writelines(top.generate(overviews=overviews, problems=problems, generator=PROGRAM))
            page.writelines(sections)


def _read(entry: Entry) -> tuple[_Overview, dict[str, Any]]:
    """An input's overview, and the rest of what its section shows."""
    if not entry.table:
        return _Overview(entry), {}
    try:
        recording = read_recording(entry.table)
    except LearError as error:
        return _Overview(entry._replace(error=str(error))), {}
    everyone = list(observe(entry.name, recording, entry.names))
    people = [observed.person for observed in everyone]
    longest = sorted(people, key=lambda person: -person.frames)[:MOST_SHOWN]
    shown = sorted(longest, key=lambda person: person.face_id)
    digest = read_digest(entry.digest) if entry.digest else {}
    portraits = {portrait["id"]: portrait for portrait in digest.get("people", [])}
    details = {
        "recording": recording,
        "everyone": everyone,
        "portraits": {person.face_id: _portraits(person, portraits) for person in people},
        "worst": digest.get("worst", []),
    }
    return _Overview(entry, recording.frames, recording.seconds, len(people), shown), details


def _portraits(person: Person, portraits: Mapping[int, dict[str, Any]]) -> list[dict[str, Any]]:
    """Those of all the person's ids, with the best first. Release 0.1.0 stored no merit."""
    own = [portraits[id] for id in person.face_ids if id in portraits]
    return sorted(own, key=lambda portrait: -portrait.get("merit", 0))


def _facts(picture: Mapping[str, Any]) -> str:
    """What the next report needs to know of a picture."""
    wanted = ("id", "merit", "frame", "time", "note")
    return json.dumps({name: picture[name] for name in wanted if name in picture})


def _printable(value: object) -> object:
    """File names may hold control characters, and bytes that UTF-8 cannot."""
    return printable(value) if type(value) is str else value  # macros give a subclass: markup
