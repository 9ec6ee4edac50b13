"""`lear track`"""

import time
from collections.abc import Sequence
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tracker.batch.request import Job, Outcome, Request
from tracker.cli.options import RATES, with_settings
from tracker.cli.paths import out_folder, say_kept
from tracker.cli.streams import complain, results_stream
from tracker.crops.parts import LARGEST, PARTS, SMALLEST
from tracker.defaults import DEFAULT_RATE, REPORT
from tracker.install import require_extra
from tracker.pipeline.settings import Settings
from tracker.text import clock, counted, printable

INTERRUPTED = 130


class Format(StrEnum):
    csv = "csv"
    parquet = "parquet"
    jsonl = "jsonl"
    pts = "pts"


class Crop(StrEnum):
    face = "face"
    mouth = "mouth"


@with_settings
def track(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...", readable=False, help="Videos, photos, folders, or frame_%04d.png."
        ),
    ],
    out: Annotated[
        Path, out_folder("The folder for results, or - for JSON Lines on standard output.")
    ],
    settings: Settings,
    overlay: Annotated[bool, typer.Option(help="Also write the input with faces drawn.")] = True,
    formats: Annotated[
        list[Format] | None, typer.Option("--format", help="Besides the CSV; may be repeated.")
    ] = None,
    crops: Annotated[
        list[Crop] | None,
        typer.Option(
            "--crop", metavar="face|mouth", help="Each id's aligned crops; may be repeated."
        ),
    ] = None,
    crop_size: Annotated[
        int | None,
        typer.Option(
            min=SMALLEST,
            max=LARGEST,
            metavar="PIXELS",
            help="Their side; else {face.size} for faces, {mouth.size} for mouths.".format(**PARTS),
        ),
    ] = None,
    report: Annotated[bool, typer.Option("--report", help="Also write report.html.")] = False,
    start: Annotated[float, typer.Option(min=0, help="Seconds from the first frame.")] = 0.0,
    end: Annotated[float | None, typer.Option(help="Seconds from the first frame.")] = None,
    sequence: Annotated[
        bool, typer.Option("--sequence", help="Take each folder's pictures as one video.")
    ] = False,
    fps: Annotated[
        float, typer.Option(**RATES, help="The frame rate of numbered pictures and raw MJPEG.")
    ] = DEFAULT_RATE,
    jobs: Annotated[int, typer.Option("--jobs", "-j", min=1, help="Inputs at a time.")] = 1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
) -> None:
    """Track videos and photos into CSV files and overlays. Run it again to go on after a stop."""
    from tracker.batch.plan import plan

    extras = {format.value for format in formats or ()}
    extras |= _crop_kinds(crops or [], crop_size)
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
        complain(problem)
    if piped:
        outcomes = _to_standard_output(planned, request)
    else:
        outcomes = _to_folder(planned, request, jobs, scheduler, out)
        if report or (out / REPORT).exists():
            _to_report(outcomes, problems, out, report)
    if problems or any(outcome.error for outcome in outcomes):
        raise typer.Exit(1)


def _crop_kinds(crops: list[Crop], size: int | None) -> set[str]:
    if size and not crops:
        raise typer.BadParameter("it needs --crop face or --crop mouth", param_hint="--crop-size")
    if size and size % 2:
        raise typer.BadParameter("H.264 needs an even number", param_hint="--crop-size")
    return {f"{part}-{size or PARTS[part].size}" for part in crops}


def _to_standard_output(jobs: list[Job], request: Request) -> list[Outcome]:
    from tracker.batch.job import stream

    outcomes = []
    for job in jobs:
        outcomes.append(outcome := stream(job, request, results_stream()))
        if outcome.error:
            complain(outcome.error)
    return outcomes


def _to_folder(
    jobs: list[Job], request: Request, workers: int, scheduler: str | None, out: Path
) -> list[Outcome]:
    """The outcomes, in the jobs' order."""
    from tracker.batch.results import tidy_folders
    from tracker.batch.run import run_batch
    from tracker.cli.progress import BatchProgress

    folders = {out, *(job.folder for job in jobs)}
    tidy_folders(folders | {kept for folder in folders for kept in folder.glob("earlier-*")})
    if "report" in request.outputs:
        from tracker.batch.report import with_pictures_found

        jobs = with_pictures_found(jobs)
    began, finished = time.monotonic(), {}
    try:
        with (
            BatchProgress(jobs) as bar,
            closing(run_batch(jobs, request, workers, scheduler, bar.reach)) as results,
        ):
            for outcome in results:
                finished[outcome.job] = outcome
                bar.finish(outcome)
                for line in filter(None, (*outcome.notes, outcome.error)):
                    complain(line)
    except KeyboardInterrupt:
        pass
    outcomes = [finished[job] for job in jobs if job in finished]
    typer.echo(_summary(outcomes, time.monotonic() - began))
    say_kept(place for outcome in outcomes for place in outcome.kept)
    if len(outcomes) < len(jobs):
        complain("interrupted; run the same command to go on")
        raise typer.Exit(INTERRUPTED)
    if any(outcome.has_results for outcome in outcomes):
        typer.echo(f"Results: {printable(str(out))}")
    return outcomes


def _to_report(outcomes: list[Outcome], problems: list[str], out: Path, asked: bool) -> None:
    from tracker.batch.report import entries_of, publish_report, refresh_report

    said = {place for outcome in outcomes for place in outcome.kept}
    if asked:
        say_kept(set(publish_report(entries_of(outcomes, out), problems, out / REPORT)) - said)
        typer.echo(f"Report: {printable(str(out / REPORT))}")
    else:
        say_kept(set(refresh_report(outcomes, out)) - said)


def _summary(outcomes: Sequence[Outcome], seconds: float) -> str:
    counts = {
        "done": sum(not (outcome.error or outcome.skipped) for outcome in outcomes),
        "skipped as done before": sum(
            outcome.skipped and not outcome.error for outcome in outcomes
        ),
        "partly done": sum(outcome.has_results for outcome in outcomes if outcome.error),
        "failed": sum(not outcome.has_results for outcome in outcomes if outcome.error),
    }
    text = ", ".join(f"{count} {what}" for what, count in counts.items() if count or what == "done")
    if frames := sum(outcome.frames for outcome in outcomes):
        share = sum(outcome.frames_with_face for outcome in outcomes) / frames
        text += f": {counted(frames, 'frame')} in {clock(seconds)}, {share:.1%} with a face"
    return f"{text}."
