"""One `lear train`: read the data, train, write the model, and report on the held-out faces."""

import os
import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from tracker.atomic import keep_copies
from tracker.detection.loading import DEFAULT_FILE, load_detector
from tracker.errors import InputError, MediaError
from tracker.install import require_extra
from tracker.landmarker import Landmarker
from tracker.landmarks.lear.lattice import Lattice
from tracker.landmarks.loading import load_model
from tracker.model_file import ModelFile, locate, read_model_file
from tracker.shipped import NETS
from tracker.training.data.boxes import (
    portrait_box,
    read_boxed_photos,
    read_portraits,
    split_photos,
)
from tracker.training.data.datasets import (
    Sample,
    pictures_under,
    read_dataset,
    split_by_photo,
    split_off_end,
)
from tracker.training.data.labels import BoxedFace, read_boxes
from tracker.training.data.sources import ENOUGH_HELD_OUT, Sources
from tracker.training.details.refinement import with_refined_parts
from tracker.training.evaluation.metrics import summarise
from tracker.training.evaluation.scoring import Evaluation
from tracker.training.net.sizes import SIZES
from tracker.training.run import Run
from tracker.training.score import learn_score

# More of each would be of no use: training has not the time to meet them.
MOST_PORTRAITS = 7000
# The score has few weights to learn.
SCORE_EFFORT = 0.5


@dataclass(frozen=True)
class Job:
    """The options of `lear train`."""

    kind: str
    data: Sequence[Path]
    out: Path
    start: str | None
    negatives: Path | None
    unlabelled: Sequence[Path]
    portraits: Path | None
    teacher: str
    boxes: Path | None
    detector: str
    landmarks: str


def train_to_file(job: Job, run: Run) -> None:
    _check_out(job, run)
    if job.kind == "detector":
        _train_detector(job, run)
        return
    if job.kind in NETS:
        require_extra("train", "torch")
    if job.teacher:
        require_extra("teacher", "transformers")
    start = _starting_model(job.start) if job.start else None
    samples = read_dataset(job.data)
    unlabelled = _unlabelled(job, run)
    # Such fine-tuning calibrates nothing, so it need not give up a whole video for validation.
    is_brief = start and job.kind in NETS and not (unlabelled or job.boxes)
    split = split_off_end(samples) if is_brief else split_by_photo(samples)
    sources = Sources(*split, _negatives(job), unlabelled, job.teacher)
    if start and job.kind in NETS and job.boxes and len(sources.validation) < ENOUGH_HELD_OUT:
        raise InputError("these are too few faces to better the net's score: leave out --boxes")
    photos = split_photos(read_boxed_photos(job.boxes))[0] if job.boxes else []
    finder = load_detector(job.detector)
    weights = start and [zlib.crc32(array.tobytes()) for array in start.arrays.values()]
    settings = (job.kind, weights, job.teacher, *sources.negatives, *unlabelled)
    with checkpointed(run, job.out, samples, settings) as run:
        file = _trained(job.kind, start, sources, run)
        if job.kind == "score" or photos:
            effort = run.effort if job.kind == "score" else SCORE_EFFORT * min(run.effort, 1)
            with threadpool_limits(1):
                file = learn_score(file, sources, photos, finder, replace(run, effort=effort))
        before = f" Before: {_validated(job.start, sources, run)}." if job.start else ""
        _write(with_refined_parts(file, sources.validation, run), job.out, run)
    run.say(f"Wrote {job.out}. Validation {_validated(job.out, sources, run)}.{before}")


def _check_out(job: Job, run: Run) -> None:
    """A file in the way is refused, unless it is the model that this run is asked to improve."""
    if not os.path.lexists(job.out):
        return
    if job.out.is_dir():
        raise InputError(f"{job.out} is a folder: --out names the model file")
    if not (job.start and job.out.resolve() == Path(job.start).resolve()):
        raise InputError(f"will not overwrite {job.out}; move it, or give --out another name")
    run.say(f"The new model will take the name {job.out}, and a copy of this one will be kept.")


def _write(model: ModelFile, out: Path, run: Run) -> None:
    """Whatever has that name by now is kept, such as the model of a run that ended sooner."""
    if folder := keep_copies([out]):
        run.say(f"Earlier model kept: {folder / out.name}")
    model.write(out)


def _trained(kind: str, start: ModelFile | None, sources: Sources, run: Run) -> ModelFile:
    if start and kind == "score":
        return start
    faces = f"{len(sources.training)} faces, with {len(sources.validation)} held out."
    run.say(f"Fine-tuning on {faces}" if start else f"Training {kind} on {faces}")
    if kind in NETS:
        from tracker.training.net.trainer import train_net
        from tracker.training.net.tuning import fine_tune

        if start and kind == "large" and Lattice.read(start) != SIZES[kind].lattice:
            raise InputError("fine-tuning keeps a net's size, and --from names no large net")
        return fine_tune(start, sources, run) if start else train_net(kind, sources, run)
    from tracker.training.ferns.trainer import train_ferns
    from tracker.training.lgbp.trainer import train_lgbp

    # Their matrices are small, and they run threads of their own.
    with threadpool_limits(1):
        trainer = {"ferns": train_ferns, "lgbp": train_lgbp}[kind]
        return trainer(sources.training, sources.validation, run, sources.negatives)


def _starting_model(name: str) -> ModelFile:
    load_model(name)  # which says what is wrong with it
    return read_model_file(locate(name), whole=True)


def _negatives(job: Job) -> list[Path]:
    return pictures_under(job.negatives) if job.negatives else []


def _unlabelled(job: Job, run: Run) -> list[list[BoxedFace]]:
    sets = [read_boxes(table) for table in job.unlabelled]
    if job.portraits:
        pictures = pictures_under(job.portraits)
        chosen = sorted(run.rng("portraits").permutation(len(pictures))[:MOST_PORTRAITS])
        sets.append([BoxedFace(pictures[i], portrait_box(pictures[i])) for i in chosen])
    return sets


def _validated(model: str | Path, sources: Sources, run: Run) -> str:
    evaluation = Evaluation.of(Landmarker(model, details=False), sources.validation, run)
    nme, _, failures = summarise(evaluation.face_errors[68])
    return f"NME {nme:.2f}%, failure rate {failures:.1f}%"


def _train_detector(job: Job, run: Run) -> None:
    require_extra("train", "torch")
    from tracker.training.detector.trainer import train_detector

    aligner, pictures = load_model(job.landmarks), _negatives(job)
    first = DEFAULT_FILE if job.start == "default" else Path(job.start) if job.start else None
    sets = [read_boxed_photos(source) for source in job.data]
    sets += [read_portraits(job.portraits)] if job.portraits else []
    labels = [(photo.picture.name, photo.boxes.tolist()) for photos in sets for photo in photos]
    with checkpointed(run, job.out, (), (job.landmarks, job.start, *pictures, *labels)) as run:
        run.say(f"Training a detector on {len(labels)} photos, of which 8% are held out.")
        _write(train_detector(sets, pictures, aligner, run, first), job.out, run)
    run.say(f"Wrote {job.out}.")


@contextmanager
def checkpointed(
    run: Run, out: Path, samples: Sequence[Sample], settings: object = ()
) -> Iterator[Run]:
    """`run` with checkpoints beside `out`. They are deleted once the block has ended well."""
    checkpoints = out.with_name(out.name + ".checkpoints")
    try:
        checkpoints.mkdir(parents=True, exist_ok=True)
        run = run.resumable(checkpoints, samples, settings)
        yield run
    except OSError as error:
        raise MediaError(f"{error.filename or out}: {error.strerror or error}") from error
    shutil.rmtree(str(run.checkpoints), ignore_errors=True)
    with suppress(OSError):  # it may hold those of an interrupted run with other settings
        checkpoints.rmdir()
