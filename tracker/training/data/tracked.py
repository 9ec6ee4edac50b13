"""The pictures behind `.pts` files that `lear track` wrote, found through its manifests."""

import atexit
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import cv2

from tracker.batch.links import link_file, linked_source
from tracker.batch.manifest import Manifest, Output
from tracker.batch.provenance import provenance_of
from tracker.batch.request import Job
from tracker.errors import InputError
from tracker.media.read.files import is_photo, is_sequence, pictures_of
from tracker.media.read.video import open_video

FRAME_LABELS = re.compile(r"frame_(\d+)_face_\d+")


def tracked_pictures(files: Iterable[Path]) -> dict[Path, tuple[Path, Path]]:
    """For those of `files` that `lear track` wrote: the input, and the picture of it to read."""
    by_job: dict[Job, dict[Path, int]] = defaultdict(dict)
    for file in files:
        job, index = _job_of(file)
        by_job[job][file] = index
    found = {}
    for job, indexes in by_job.items():
        if output := Manifest(job).latest("pts"):
            source = _unchanged_source(job, output, min(indexes))
            pictures = _pictures(source, set(indexes.values()))
            for file, index in indexes.items():
                if index not in pictures:
                    raise InputError(f"{file}: {source} has no frame {index + 1}")
                found[file] = source, pictures[index]
    return found


def _job_of(file: Path) -> tuple[Job, int]:
    """The job that would have written `file`, and the index of the frame."""
    folder = file.absolute().parent
    if folder.name.endswith("_pts") and (frame := FRAME_LABELS.fullmatch(file.stem)):
        return Job(folder, folder.parent, folder.name.removesuffix("_pts")), int(frame[1]) - 1
    name = re.sub(r"\.face_\d+$", "", file.stem)
    return Job(folder, folder, name), 0


def _unchanged_source(job: Job, drafts: Output, labels: Path) -> Path:
    source, provenance = linked_source(job, drafts.link), drafts.provenance
    if not source or not (source.exists() or (is_sequence(source) and source.parent.is_dir())):
        raise InputError(
            f"{labels}: its picture is missing: it was tracked from {source or provenance.source}; "
            f"if that has moved, write its path in {link_file(job)}"
        )
    if provenance.content not in ("", provenance_of(source).content):
        raise InputError(f"{labels}: {source} has changed since it was tracked")
    return source


def _pictures(source: Path, indexes: set[int]) -> Mapping[int, Path]:
    if is_photo(source):
        return {0: source}
    if is_sequence(source):
        return dict(enumerate(pictures_of(source)))
    return _saved_frames(source, indexes)


def _saved_frames(source: Path, indexes: set[int]) -> dict[int, Path]:
    """Trainers read pictures in any order, which a video is too slow for. They go at exit."""
    folder = Path(tempfile.mkdtemp(prefix="lear-frames-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    saved = {}
    with open_video(source) as video:
        for frame in video:
            if frame.index in indexes:
                saved[frame.index] = folder / f"{source.stem}.frame_{frame.index + 1:06d}.jpg"
                saved[frame.index].write_bytes(cv2.imencode(".jpg", frame.image)[1].data)
            if len(saved) == len(indexes):
                break
    return saved
