"""One `lear train`: read the data, train, write the model, and report on the held-out faces."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

from tracker.errors import InputError, MediaError
from tracker.install import require_extra
from tracker.landmarker import Landmarker
from tracker.media.read.files import PHOTO_SUFFIXES
from tracker.model_file import ModelFile
from tracker.training.data.datasets import Sample, all_files, read_dataset, split_by_photo
from tracker.training.data.labels import BoxedFaces, read_boxes
from tracker.training.evaluation.metrics import summarise
from tracker.training.evaluation.scoring import Evaluation
from tracker.training.run import Run


def train_to_file(
    kind: str,
    data: Sequence[Path],
    out: Path,
    run: Run,
    negatives: Path | None = None,
    unlabelled: Path | None = None,
    teacher: str = "",
) -> None:
    if kind == "default":
        require_extra("train", "torch")
    if teacher:
        require_extra("teacher", "transformers")
    if out.is_dir():
        raise InputError(f"{out} is a folder: --out names the model file")
    samples = read_dataset(data)
    training, validation = split_by_photo(samples)
    pictures, boxed = _pictures(negatives), read_boxes(unlabelled) if unlabelled else []
    checkpoints = out.with_name(out.name + ".checkpoints")
    try:
        checkpoints.mkdir(parents=True, exist_ok=True)
        run = run.resumable(checkpoints, samples, (kind, teacher, *pictures, *boxed))
        run.say(f"Training {kind} on {len(training)} faces; {len(validation)} are held out.")
        _train(kind, training, validation, run, pictures, boxed, teacher).write(out)
    except OSError as error:
        raise MediaError(f"{error.filename or out}: {error.strerror or error}") from error
    shutil.rmtree(checkpoints)
    nme, _, failures = summarise(Evaluation.of(Landmarker(out), validation, run).face_errors[68])
    run.say(f"Wrote {out}. Validation NME {nme:.2f}%, failure rate {failures:.1f}%.")


def _pictures(folder: Path | None) -> list[Path]:
    if folder is None:
        return []
    files = all_files(folder) if folder.is_dir() else []
    pictures = [file for file in files if file.suffix.lower() in PHOTO_SUFFIXES]
    if not pictures:
        raise InputError(f"{folder}: no pictures there")
    return pictures


def _train(
    kind: str,
    training: list[Sample],
    validation: list[Sample],
    run: Run,
    negatives: list[Path],
    unlabelled: BoxedFaces,
    teacher: str,
) -> ModelFile:
    if kind == "default":
        from tracker.training.net.trainer import train_default

        return train_default(training, validation, run, negatives, unlabelled, teacher)
    from tracker.training.ferns.recipe import train_ferns
    from tracker.training.lgbp.trainer import train_lgbp

    # Their matrices are small, and they run threads of their own.
    with threadpool_limits(1):
        return (train_ferns if kind == "ferns" else train_lgbp)(
            training, validation, run, negatives
        )
