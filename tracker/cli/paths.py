"""What the commands that write results share about paths."""

from collections.abc import Iterable
from pathlib import Path

import typer

from tracker.text import printable
from tracker.urls import is_url


def local(path: Path | None) -> Path | None:
    """Checks an argument: a URL would become folders, named after its password."""
    if path and is_url(path):
        raise typer.BadParameter("it must be a path, not a URL")
    return path


def say_kept(places: Iterable[Path]) -> None:
    for place in dict.fromkeys(places):
        typer.echo(f"Earlier results kept: {printable(str(place))}")
