"""`lear train`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tracker.shipped import LANDMARK_MODELS, NETS


def train(
    data: Annotated[
        list[Path],
        typer.Argument(
            help="Folders of pictures with .pts files, or imglab XML files. "
            "For `detector`, also CSV files of boxes."
        ),
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="The new model file.")] = Path(
        "model.npz"
    ),
    model: Annotated[
        Literal[*NETS, *LANDMARK_MODELS, "detector", "score"],  # type: ignore[valid-type]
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
        list[Path] | None,
        typer.Option(
            help="For a net: a CSV of file, left, top, right, bottom, of faces for --from or "
            "--teacher to label. Give it once for each set."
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
        typer.Option(
            help="For a net or a detector: a folder of pictures, each cut closely around a face."
        ),
    ] = None,
    landmarks: Annotated[
        str, typer.Option(help="For `detector`: the landmark model whose fits align the boxes.")
    ] = "default",
    start: Annotated[
        str | None,
        typer.Option("--from", help="The net to fine-tune, or the detector to start from."),
    ] = None,
    boxes: Annotated[
        Path | None,
        typer.Option(help="A CSV file that boxes every face of some photos, for a better `score`."),
    ] = None,
    detector: Annotated[
        str, typer.Option(help="The detector whose false boxes `score` learns.")
    ] = "default",
) -> None:
    """Train a model on labelled faces. If it is interrupted, the same command goes on."""
    if (unlabelled or teacher) and model not in NETS:
        raise typer.BadParameter("--unlabelled and --teacher go with --model default or large")
    if portraits and model not in (*NETS, "detector"):
        raise typer.BadParameter("--portraits goes with --model default, large or detector")
    if (unlabelled or portraits) and model in NETS and not (teacher or start):
        raise typer.BadParameter("faces without points need --teacher or --from to label them")
    if boxes and model == "detector":
        raise typer.BadParameter("give a detector its boxes as DATA, not with --boxes")
    if start and model not in (*NETS, "detector", "score"):
        raise typer.BadParameter(f"{model} cannot be fine-tuned: leave out --from, or --model")
    if model == "score" and not start:
        raise typer.BadParameter("--model score needs --from")
    from tracker.training.job import Job, train_to_file
    from tracker.training.run import Run

    job = Job(
        kind=model,
        data=data,
        out=out,
        start=start,
        negatives=negatives,
        unlabelled=unlabelled or [],
        portraits=portraits,
        teacher=teacher or "",
        boxes=boxes,
        detector=detector,
        landmarks=landmarks,
    )
    train_to_file(job, Run(seed, effort))
