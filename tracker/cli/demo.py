"""`lear demo`"""

import os
from pathlib import Path
from typing import Annotated

import typer

from tracker.atomic import atomic_write
from tracker.batch.request import Job, Request
from tracker.cli.options import with_settings
from tracker.cli.paths import out_folder, say_kept
from tracker.errors import MediaError
from tracker.pipeline.settings import Settings
from tracker.text import printable

NAME = "portrait-demo"


@with_settings
def demo(
    settings: Settings,
    out: Annotated[Path, out_folder("For the results.")] = Path("lear-demo"),
) -> None:
    """Make a short clip and track it. Needs no camera, file, screen or download."""
    from tracker.batch.job import process
    from tracker.pipeline.demo import write_clip
    from tracker.tables.reader import read_csv

    clip = out / f"{NAME}.mp4"
    if not os.path.lexists(clip):
        with atomic_write(clip) as unfinished:
            write_clip(unfinished)
    outcome = process(Job(clip, out, NAME), Request(settings))
    say_kept(outcome.kept)
    if outcome.error:
        raise MediaError(outcome.error)
    frames = read_csv(out / f"{NAME}.csv").values()
    stem = printable(str(out / NAME))
    typer.echo(
        f"Found the face in {sum(map(bool, frames))} of {len(frames)} frames.\n"
        f"Clip:    {stem}.mp4\n"
        f"Overlay: {stem}.overlay.mp4\n"
        f"CSV:     {stem}.csv\n"
        "Next, try `lear live` with a camera, or `lear track VIDEO -o results`."
    )
