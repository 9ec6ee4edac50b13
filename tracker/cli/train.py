"""`lear train`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tracker.shipped import LANDMARK_MODELS


def train(
    data: Annotated[
        list[Path],
        typer.Argument(
            help="Folders of pictures with .pts files, or imglab XML files. "
            "For `detector`, also CSV files of boxes."
        ),
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="The model file to write.")] = Path(
        "model.npz"
    ),
    model: Annotated[
        Literal[*LANDMARK_MODELS, "detector", "score"],  # type: ignore[valid-type]
        typer.Option(help="The kind of model. `score` retrains only the score of --from."),
    ] = "default",
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")] = 0,
    effort: Annotated[
        float, typer.Option(min=1e-6, max=100, help="How much to train: 1 is the shipped recipe.")
    ] = 1.0,
    negatives: Annotated[
        Path | None,
        typer.Option(help="A folder of pictures with no face: backgrounds and occluders."),
    ] = None,
    unlabelled: Annotated[
        Path | None,
        typer.Option(
            help="For `default`: a CSV of file, left, top, right, bottom, for --teacher to label."
        ),
    ] = None,
    teacher: Annotated[
        str | None,
        typer.Option(
            help="A DINOv2 model: a folder, or a name to download, such as facebook/dinov2-small."
        ),
    ] = None,
    portraits: Annotated[
        Path | None,
        typer.Option(help="For `detector`: a folder of pictures, each cut closely around a face."),
    ] = None,
    landmarks: Annotated[
        str, typer.Option(help="For `detector`: the landmark model whose fits align the boxes.")
    ] = "default",
    start: Annotated[
        str | None, typer.Option("--from", help="The model or detector to start from.")
    ] = None,
    boxes: Annotated[
        Path | None,
        typer.Option(help="For `score`: a CSV file that boxes every face of some photos."),
    ] = None,
    detector: Annotated[
        str, typer.Option(help="For `score`: the detector whose false boxes it learns.")
    ] = "default",
) -> None:
    """Train a model on labelled faces. If it is interrupted, the same command goes on."""
    if (unlabelled is None) != (teacher is None) or (teacher and model != "default"):
        raise typer.BadParameter("--unlabelled and --teacher go together, and with --model default")
    if (portraits and model != "detector") or (boxes and model != "score"):
        raise typer.BadParameter("--portraits goes with --model detector, --boxes with score")
    if model != "detector" and (model == "score") != (start is not None):
        raise typer.BadParameter("--model score needs --from, which otherwise goes with detector")
    from tracker.training.job import train_detector_to_file, train_score_to_file, train_to_file
    from tracker.training.run import Run

    run = Run(seed, effort)
    if model == "detector":
        train_detector_to_file(data, out, run, negatives, portraits, landmarks, start)
    elif start:
        train_score_to_file(data, out, run, negatives, boxes, detector, start)
    else:
        train_to_file(model, data, out, run, negatives, unlabelled, teacher or "")
