"""What the commands share about paths."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import typer

from tracker.text import printable
from tracker.urls import is_url


def local(path: Path | None) -> Path | None:
    """Checks an argument: a URL would become folders, named after its password."""
    if path and is_url(path):
        raise typer.BadParameter("it must be a path, not a URL")
    return path


def out_folder(help: str) -> Any:
    """The option `--out DIR`."""
    return typer.Option("--out", "-o", metavar="DIR", file_okay=False, callback=local, help=help)


def expanded(argument: str) -> list[str]:
    """What other systems' shells make of `~`, `*` and `?`. Brackets are parts of names."""
    if is_url(argument):
        return [argument]
    path = os.path.expanduser(argument)  # noqa: PTH111 - it may be no path
    if "*" not in path and "?" not in path:
        return [path]
    return sorted(glob.glob(path.replace("[", "[[]"), recursive=True)) or [path]  # noqa: PTH207


def say_kept(places: Iterable[Path]) -> None:
    for place in dict.fromkeys(places):
        typer.echo(f"Earlier results kept: {printable(str(place))}")
