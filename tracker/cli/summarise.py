"""`lear summarise`"""

from pathlib import Path
from typing import Annotated

import typer

from tracker.cli.paths import local, out_folder, say_kept
from tracker.cli.streams import complain
from tracker.defaults import REPORT
from tracker.text import counted, printable


def summarise(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", readable=False, callback=local, help="Results of `lear track`."
        ),
    ],
    out: Annotated[
        Path | None, out_folder("The folder for the summary. Else that of the results.")
    ] = None,
    report: Annotated[
        bool | None, typer.Option(help="Also write report.html. Else only if there is one.")
    ] = None,
) -> None:
    """Sum up each person in saved results: time seen, blinks, smiles, nods and looks."""
    from tracker.batch.report import is_our_report, republish_report
    from tracker.batch.summary import publish_summary

    done = publish_summary(folder, out or folder)
    for problem in done.problems:
        complain(problem)
    people = f"{done.people:,} {'person' if done.people == 1 else 'people'}"
    typer.echo(f"{counted(len(done.entries), 'input')}: {people}, {counted(done.events, 'event')}.")
    for path in done.files:
        typer.echo(f"{path.stem.capitalize()}: {printable(str(path))}")
    say_kept(done.kept)
    page = (out or folder) / REPORT
    if done.entries and (is_our_report(page) if report is None else report):
        say_kept(set(republish_report(done.entries, page)) - set(done.kept))
        typer.echo(f"Report: {printable(str(page))}")
    if done.problems:
        raise typer.Exit(1)
