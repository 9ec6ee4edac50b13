"""`lear track`"""

import sys
import time
from collections.abc import Sequence
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tracker.batch.request import Job, Outcome, Request
from tracker.cli.options import RATES, with_settings
from tracker.defaults import DEFAULT_RATE
from tracker.errors import MediaError
from tracker.install import require_extra
from tracker.pipeline.settings import Settings
from tracker.text import clock, counted, printable

INTERRUPTED = 130


class Format(StrEnum):
    csv = "csv"
    parquet = "parquet"
    jsonl = "jsonl"
    pts = "pts"


@with_settings
def track(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...", readable=False, help="Videos, photos, folders, or frame_%04d.png."
        ),
    ],
    out: Annotated[
        Path,
        typer.Option(
            "--out",
            "-o",
            metavar="DIR",
            file_okay=False,
            help="The folder for results, or - for JSON Lines on standard output.",
        ),
    ],
    settings: Settings,
    overlay: Annotated[bool, typer.Option(help="Also write the input with faces drawn.")] = True,
    formats: Annotated[
        list[Format] | None, typer.Option("--format", help="Besides the CSV; may be repeated.")
    ] = None,
    report: Annotated[bool, typer.Option("--report", help="Also write report.html.")] = False,
    start: Annotated[float, typer.Option(min=0, help="Seconds from the first frame.")] = 0.0,
    end: Annotated[float | None, typer.Option(help="Seconds from the first frame.")] = None,
    sequence: Annotated[
        bool, typer.Option("--sequence", help="Take each folder's pictures as one video.")
    ] = False,
    fps: Annotated[
        float, typer.Option(**RATES, help="The frame rate of numbered pictures.")
    ] = DEFAULT_RATE,
    jobs: Annotated[int, typer.Option("--jobs", "-j", min=1, help="Inputs at a time.")] = 1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
) -> None:
    """Track videos and photos into CSV files and overlays. Run it again to go on after a stop."""
    from tracker.batch import run as batch
    from tracker.batch.plan import plan

    extras = {format.value for format in formats or ()}
    if end is not None and not end > start:
        raise typer.BadParameter("it must be after --start", param_hint="--end")
    piped = str(out) == "-"
    if piped and (extras - {"jsonl"} or report or scheduler):
        raise typer.BadParameter("standard output takes JSON Lines only", param_hint="--out")
    if "parquet" in extras:
        require_extra("parquet", "pyarrow")
    if scheduler:
        require_extra("cluster", "distributed")
    outputs = {"csv", *extras, *["overlay"] * overlay, *["report"] * report}
    request = Request(settings, tuple(sorted(outputs)), start, end, fps)
    planned, problems = plan(inputs, out, sequence)
    for problem in problems:
        _complain(problem)
    if piped:
        failed = _print_lines(planned, request)
    else:
        began = time.monotonic()
        outcomes = _run(planned, request, jobs, scheduler)
        typer.echo(_summary(outcomes, time.monotonic() - began))
        if len(outcomes) < len(planned):
            _complain("interrupted; run the same command to go on")
            raise typer.Exit(INTERRUPTED)
        if any(outcome.frames or outcome.skipped for outcome in outcomes):
            typer.echo(f"Results: {printable(str(out))}")
        if report:
            batch.report(outcomes, out / "report.html")
            typer.echo(f"Report: {printable(str(out / 'report.html'))}")
        failed = any(outcome.error for outcome in outcomes)
    if failed or problems:
        raise typer.Exit(1)


def _run(jobs: list[Job], request: Request, workers: int, scheduler: str | None) -> list[Outcome]:
    """The outcomes in the jobs' order; after Ctrl-C, those so far."""
    from tracker.batch.run import run_batch
    from tracker.cli.progress import BatchProgress

    outcomes = {}
    try:
        with (
            BatchProgress(jobs) as bar,
            closing(run_batch(jobs, request, workers, scheduler, bar.reach)) as results,
        ):
            for outcome in results:
                outcomes[outcome.job] = outcome
                bar.finish(outcome)
                if outcome.error:
                    _complain(outcome.error)
    except KeyboardInterrupt:
        pass
    return [outcomes[job] for job in jobs if job in outcomes]


def _print_lines(jobs: list[Job], request: Request) -> bool:
    """Track to standard output. True if any input failed."""
    from tracker.media.read.video import open_video
    from tracker.pipeline.files import tracked
    from tracker.pipeline.loop import run
    from tracker.tables.writers import JsonLinesWriter

    tracker, failed = request.settings.tracker(), False
    for job in jobs:
        try:
            with open_video(job.source, request.start, request.end, fps=request.fps) as video:
                run(tracked(tracker, video), [JsonLinesWriter(sys.stdout, str(job.source))])
        except MediaError as error:
            _complain(str(error))
            failed = True
    return failed


def _summary(outcomes: Sequence[Outcome], seconds: float) -> str:
    counts = {
        "done": sum(not (outcome.error or outcome.skipped) for outcome in outcomes),
        "skipped as done before": sum(outcome.skipped for outcome in outcomes),
        "partly read": sum(bool(outcome.error and outcome.frames) for outcome in outcomes),
        "failed": sum(bool(outcome.error and not outcome.frames) for outcome in outcomes),
    }
    text = ", ".join(f"{count} {what}" for what, count in counts.items() if count or what == "done")
    if frames := sum(outcome.frames for outcome in outcomes):
        share = sum(outcome.frames_with_face for outcome in outcomes) / frames
        text += f": {counted(frames, 'frame')} in {clock(seconds)}, {share:.1%} with a face"
    return f"{text}."


def _complain(line: str) -> None:
    # Through `sys.stderr` as it is now, which a progress bar redirects.
    print(f"lear: {printable(line)}", file=sys.stderr)
