"""Reading a report back. It alone keeps the pictures, so that deleting it deletes them."""

import json
import re
from contextlib import suppress
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, NamedTuple

SECTION = re.compile(rb'<section id="input-\d+" data-key="(\w+)">')


class Section(NamedTuple):
    """Where an input's part of a report begins."""

    page: Path
    offset: int


def sections_with_pictures(page: Path) -> dict[str, Section]:
    """By each one's `Entry.key`. A page that cannot be read has none."""
    found, offset = {}, 0
    with suppress(OSError), page.open("rb") as lines:
        for line in lines:
            if start := SECTION.match(line):
                found[start[1].decode()] = Section(page, offset)
            offset += len(line)
    return found


def read_digest(digest: Path | Section) -> dict[str, Any]:
    """What `DigestWriter` wrote, from its file or from a report that shows it."""
    if isinstance(digest, Path):
        return json.loads(digest.read_bytes())
    parser = _Pictures()
    with digest.page.open("rb") as lines:
        lines.seek(digest.offset)
        for line in lines:
            parser.feed(line.decode(errors="replace"))
            if line.startswith(b"</section>"):
                break
    return {"people": parser.people, "worst": parser.worst}


def errors_in(page: Path) -> tuple[dict[str, str], list[str]]:
    """The error of each input that had one, and those of no input."""
    parser = _Errors()
    with suppress(OSError), page.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            parser.feed(line)
    of_inputs = set(parser.of_input.values())
    return parser.of_input, [error for error in parser.at_top if error not in of_inputs]


class _Pictures(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.people: list[dict[str, Any]] = []
        self.worst: list[dict[str, Any]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        with suppress(KeyError, ValueError):  # not one of our pictures
            facts = json.loads(attributes["data-facts"])
            facts["picture"] = attributes["src"].partition(",")[2]
            (self.people if "id" in facts else self.worst).append(facts)


class _Errors(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.at_top: list[str] = []
        self.of_input: dict[str, str] = {}
        self._input: str | None = None
        self._reading = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._reading = tag if tag == "h2" or (tag, attrs) == ("p", [("class", "error")]) else ""

    def handle_endtag(self, tag: str) -> None:
        self._reading = ""

    def handle_data(self, data: str) -> None:
        if self._reading == "h2":
            self._input = data
        elif self._reading and self._input is None:
            self.at_top.append(data)
        elif self._reading and self._input:
            self.of_input[self._input] = data
