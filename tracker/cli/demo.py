"""`lear demo`"""

from pathlib import Path
from typing import Annotated

import typer

from tracker.batch.request import Job, Request
from tracker.cli.options import with_settings
from tracker.errors import MediaError
from tracker.pipeline.settings import Settings
from tracker.text import printable

NAME = "portrait-demo"


@with_settings
def demo(
    settings: Settings,
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="DIR", file_okay=False, help="For the results.")
    ] = Path("lear-demo"),
) -> None:
    """Make a short clip and track it. Needs no camera, file, screen or download."""
    from tracker.batch.job import process
    from tracker.pipeline.demo import write_clip

    clip = out / f"{NAME}.mp4"
    try:
        out.mkdir(parents=True, exist_ok=True)
        write_clip(clip)
    except OSError as error:
        raise MediaError(f"{out}: {error.strerror}; choose another folder with -o") from error
    outcome = process(Job(clip, out, NAME), Request(settings))
    if outcome.error:
        raise MediaError(outcome.error)
    stem = printable(str(out / NAME))
    typer.echo(
        f"Found the face in {outcome.frames_with_face} of {outcome.frames} frames.\n"
        f"Clip:    {stem}.mp4\n"
        f"Overlay: {stem}.overlay.mp4\n"
        f"CSV:     {stem}.csv\n"
        "Next, try `lear live` with a camera, or `lear track VIDEO -o results`."
    )
