"""`lear draw`"""

from pathlib import Path
from typing import Annotated

import typer

from tracker.cli.options import RATES
from tracker.cli.paths import local, say_kept
from tracker.errors import MediaError
from tracker.text import printable


def draw(
    video: Annotated[Path, typer.Argument(help="The video, photo or pictures that were tracked.")],
    csv: Annotated[Path, typer.Argument(help="Their results, from `lear track` or OpenFace.")],
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "-o",
            callback=local,
            help="A folder, or an .mp4 or .png file. Else beside the CSV.",
        ),
    ] = None,
    fps: Annotated[
        float | None, typer.Option(**RATES, help="Of numbered pictures; else as they were tracked.")
    ] = None,
) -> None:
    """Draw the overlay again from saved results."""
    from tracker.batch.redraw import redraw
    from tracker.media.read.files import PHOTO_SUFFIXES, VIDEO_SUFFIXES, overlay_suffix

    target = (out or csv.parent) / (csv.stem + overlay_suffix(video))
    if out and out.suffix.lower() in PHOTO_SUFFIXES | VIDEO_SUFFIXES and not out.is_dir():
        if out.suffix.lower() != target.suffix:
            raise typer.BadParameter(f"this overlay is a {target.suffix} file", param_hint="--out")
        target = out
    outcome = redraw(video, csv, target, fps)
    say_kept(outcome.kept)
    if outcome.error:
        raise MediaError(outcome.error)
    typer.echo(f"Overlay: {printable(str(target))}")
