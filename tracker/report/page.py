"""A batch's report: one HTML page that needs nothing else and runs no script."""

import html
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tracker.text import clock, counted, printable

Digest = dict[str, Any]
Timeline = list[float | None]

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Face tracking report</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
"""
_COLUMNS = ("Input", "Length", "Frames", "With a face", "Confidence", "Ids", "Result")


class Entry(NamedTuple):
    """One input. `digest` is the file that `DigestWriter` wrote, if any frame was read."""

    name: str
    digest: Path | None
    error: str | None

    def read(self) -> Digest | None:
        return json.loads(self.digest.read_bytes()) if self.digest else None


def write_report(entries: Sequence[Entry], path: Path) -> None:
    style = Path(__file__).with_suffix(".css").read_text(encoding="ascii")
    failed = sum(bool(entry.error) for entry in entries)
    with path.open("w", encoding="utf-8") as page:
        page.write(f"{_HEAD}<style>{style}</style>\n<h1>Face tracking report</h1>\n")
        page.write(f"<p>{counted(len(entries), 'input')}, {failed} with errors.</p>\n<table><tr>")
        page.writelines(f"<th>{column}</th>" for column in _COLUMNS)
        page.write("</tr>\n")
        page.writelines(_row(number, entry) for number, entry in enumerate(entries))
        page.write("</table>\n")
        for number, entry in enumerate(entries):
            page.writelines(_section(number, entry))


def _text(text: str) -> str:
    return html.escape(printable(text))


def _row(number: int, entry: Entry) -> str:
    cells, result = [""] * 5, "failed"
    if digest := entry.read():
        confidence = digest["mean_confidence"]
        cells = [
            clock(digest["end"] - digest["start"]) if digest["frames"] > 1 else "",
            f"{digest['frames']:,}",
            f"{digest['frames_with_face'] / digest['frames']:.1%}",
            "" if confidence is None else f"{confidence:.2f}",
            str(len(digest["people"])),
        ]
        result = "partly read" if entry.error else "done"
    return (
        f'<tr><td><a href="#input-{number}">{_text(entry.name)}</a></td>'
        + "".join(f"<td>{cell}</td>" for cell in cells)
        + f'<td class="{"error" if entry.error else ""}">{result}</td></tr>\n'
    )


def _section(number: int, entry: Entry) -> Iterator[str]:
    yield f'<section id="input-{number}"><h2>{_text(entry.name)}</h2>\n'
    if entry.error:
        yield f'<p class="error">{_text(entry.error)}</p>\n'
    if digest := entry.read():
        found, frames = digest["frames_with_face"], digest["frames"]
        share = f"{found:,} of {counted(frames, 'frame')}"
        yield f"<p>Coverage {found / frames:.1%}: a face in {share}.</p>\n"
        people = [(p, f"id {p['id']}<br>{counted(p['frames'], 'frame')}") for p in digest["people"]]
        yield _pictures("People", people)
        if frames > 1:
            yield from _timelines(digest)
        worst = [
            (still, f"frame {still['frame']} at {clock(still['time'])}<br>{still['note']}")
            for still in digest["worst"]
        ]
        yield _pictures("Worst frames", worst)
    yield "</section>\n"


def _pictures(title: str, captioned: list[tuple[Digest, str]]) -> str:
    figures = "".join(
        f'<figure><img alt="" src="data:image/jpeg;base64,{item["picture"]}">'
        f"<figcaption>{caption}</figcaption></figure>\n"
        for item, caption in captioned
    )
    return figures and f'<h3>{title}</h3><div class="pictures">{figures}</div>\n'


def _timelines(digest: Digest) -> Iterator[str]:
    lines = {name: digest[name] for name in ("coverage", "confidence")}
    yield _chart("Over time", lines, 0, 1, digest)
    for pose in digest["poses"]:
        lines = dict(zip(("yaw", "pitch", "roll"), pose["angles"], strict=True))
        reach = max(abs(angle or 0) for line in lines.values() for angle in line)
        limit = 15 * (int(reach // 15) + 1)
        yield _chart(f"Head pose of id {pose['id']}, in degrees", lines, -limit, limit, digest)


def _chart(title: str, lines: dict[str, Timeline], low: int, high: int, digest: Digest) -> str:
    legend = ", ".join(f'<span class="{name}">{name}</span>' for name in lines)
    paths = "".join(
        f'<path class="{name}" d="{"".join(_strokes(digest["places"], line, low, high))}"/>'
        for name, line in lines.items()
    )
    start, end = digest["start"], digest["end"]
    times = "".join(f"<span>{clock(start + (end - start) * n / 4)}</span>" for n in range(5))
    return (
        f'<h3>{title}: {legend}</h3><div class="chart">'
        f'<div class="scale"><span>{high}</span><span>{low}</span></div>'
        '<svg viewBox="0 0 1000 200" preserveAspectRatio="none">'
        f'<path class="middle" d="M0 100H1000"/>{paths}</svg>'
        f'<div class="times">{times}</div></div>\n'
    )


def _strokes(places: list[float], line: Timeline, low: int, high: int) -> Iterator[str]:
    """SVG path steps; the pen lifts over gaps, and a lone value shows as a dot."""
    drawing = False
    for place, value in zip(places, line, strict=True):
        if value is not None:
            point = f"{1000 * place:.0f} {200 * (high - value) / (high - low):.0f}"
            yield f"L{point}" if drawing else f"M{point}h0"
        drawing = value is not None
