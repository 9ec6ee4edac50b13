"""`lear evaluate`"""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from tracker.atomic import keep_copies
from tracker.cli.paths import say_kept
from tracker.errors import MediaError
from tracker.shipped import MODEL_HELP
from tracker.text import counted, printable


def evaluate(
    data: Annotated[
        list[Path], typer.Argument(help="Folders of pictures with .pts files, or imglab XML files.")
    ],
    model: Annotated[str, typer.Option(help=MODEL_HELP)] = "default",
    out: Annotated[
        Path, typer.Option("--out", "-o", help="The folder for the JSON and the plots.")
    ] = Path("evaluation"),
    seed: Annotated[int, typer.Option(min=0, help="Decides how the starting boxes are moved.")] = 0,
    details: Annotated[bool, typer.Option(help="Refine eyes and lips, as lear track does.")] = True,
) -> None:
    """Measure a model's error and calibration on labelled faces."""
    from tracker.landmarker import Landmarker
    from tracker.training.data.datasets import read_dataset
    from tracker.training.evaluation.metrics import FAILURE, NORMALISER, summarise
    from tracker.training.evaluation.plots import PLOTS, write_plots
    from tracker.training.evaluation.scoring import Evaluation
    from tracker.training.run import Run

    table, plots = out / "evaluation.json", [out / name for name in PLOTS]
    if not os.path.lexists(table) and (taken := next(filter(os.path.lexists, plots), None)):
        raise MediaError(f"will not overwrite {taken}, made elsewhere; use another folder")
    samples = read_dataset(data)
    evaluation = Evaluation.of(Landmarker(model, details=details), samples, Run(seed))
    typer.echo(f"{counted(len(samples), 'face')}. NME is in % of the {NORMALISER}.")
    for count, errors in evaluation.face_errors.items():
        nme, auc, failures = summarise(errors)
        typer.echo(
            f"{count} points: NME {nme:.2f}, AUC to {FAILURE:.0%} {auc:.1f}, "
            f"failure rate {failures:.1f}%"
        )
    typer.echo(f"Confidence: expected calibration error {evaluation.reliability.error:.1%}")

    figures = {"model": model, "seed": seed, "details": details, **evaluation.figures()}
    try:
        if kept := keep_copies([table, *plots]):
            say_kept([kept])
        out.mkdir(parents=True, exist_ok=True)
        table.write_text(json.dumps(figures, indent=1) + "\n")
        write_plots(evaluation, out)
    except OSError as error:
        raise MediaError(f"{out}: cannot write there: {error.strerror or error}") from error
    typer.echo(f"JSON and plots: {printable(str(out))}")
