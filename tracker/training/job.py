"""One `lear train`: read the data, train, write the model, and report on the held-out faces."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from threadpoolctl import threadpool_limits

from tracker.detection.loading import DEFAULT_FILE, load_detector
from tracker.errors import InputError, MediaError
from tracker.install import require_extra
from tracker.landmarker import Landmarker
from tracker.landmarks.loading import load_model
from tracker.model_file import ModelFile, locate, read_model_file
from tracker.training.data.boxes import read_boxed_photos, read_portraits, split_photos
from tracker.training.data.datasets import Sample, pictures_under, read_dataset, split_by_photo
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
    samples = read_dataset(data)
    training, validation = split_by_photo(samples)
    pictures = pictures_under(negatives) if negatives else []
    boxed = read_boxes(unlabelled) if unlabelled else []
    with checkpointed(run, out, samples, (kind, teacher, *pictures, *boxed)) as run:
        run.say(f"Training {kind} on {len(training)} faces; {len(validation)} are held out.")
        _train(kind, training, validation, run, pictures, boxed, teacher).write(out)
    evaluation = Evaluation.of(Landmarker(out, details=False), validation, run)
    nme, _, failures = summarise(evaluation.face_errors[68])
    run.say(f"Wrote {out}. Validation NME {nme:.2f}%, failure rate {failures:.1f}%.")


def train_detector_to_file(
    data: Sequence[Path],
    out: Path,
    run: Run,
    negatives: Path | None = None,
    portraits: Path | None = None,
    landmarks: str = "default",
    start: str | None = None,
) -> None:
    require_extra("train", "torch")
    from tracker.training.detector.trainer import train_detector

    aligner = load_model(landmarks)
    first = DEFAULT_FILE if start == "default" else Path(start) if start else None
    sets = [read_boxed_photos(source) for source in data]
    sets += [read_portraits(portraits)] if portraits else []
    pictures = pictures_under(negatives) if negatives else []
    labels = [(photo.picture.name, photo.boxes.tolist()) for photos in sets for photo in photos]
    with checkpointed(run, out, (), (landmarks, start, *pictures, *labels)) as run:
        run.say(f"Training a detector on {len(labels)} photos, of which 8% are held out.")
        train_detector(sets, pictures, aligner, run, first).write(out)
    run.say(f"Wrote {out}.")


def train_score_to_file(
    data: Sequence[Path],
    out: Path,
    run: Run,
    negatives: Path | None,
    boxes: Path | None,
    detector: str,
    start: str,
) -> None:
    from tracker.training.score import learn_score

    load_model(start)  # which says what is wrong with it
    file, finder = read_model_file(locate(start)), load_detector(detector)
    training, validation = split_by_photo(read_dataset(data))
    photos = split_photos(read_boxed_photos(boxes))[0] if boxes else []
    pictures = pictures_under(negatives) if negatives else []
    with checkpointed(run, out, ()) as run, threadpool_limits(1):
        learn_score(file, training, validation, photos, pictures, finder, run).write(out)
    run.say(f"Wrote {out}.")


@contextmanager
def checkpointed(
    run: Run, out: Path, samples: Sequence[Sample], settings: object = ()
) -> Iterator[Run]:
    """`run` with checkpoints beside `out`. They are deleted once the block has ended well."""
    if out.is_dir():
        raise InputError(f"{out} is a folder: --out names the model file")
    checkpoints = out.with_name(out.name + ".checkpoints")
    try:
        checkpoints.mkdir(parents=True, exist_ok=True)
        yield run.resumable(checkpoints, samples, settings)
    except OSError as error:
        raise MediaError(f"{error.filename or out}: {error.strerror or error}") from error
    shutil.rmtree(checkpoints)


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
    from tracker.training.ferns.trainer import train_ferns
    from tracker.training.lgbp.trainer import train_lgbp

    # Their matrices are small, and they run threads of their own.
    with threadpool_limits(1):
        trainer = {"ferns": train_ferns, "lgbp": train_lgbp}[kind]
        return trainer(training, validation, run, negatives)
