"""Labelled faces: pictures with `.pts` files, or dlib's imglab XML."""

import math
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tracker.batch.records import Records
from tracker.errors import InputError
from tracker.media.read.files import PHOTO_SUFFIXES, files_under
from tracker.media.read.photo import read_photo
from tracker.training.data.labels import read_imglab, read_pts
from tracker.training.data.tracked import tracked_pictures


@dataclass(frozen=True)
class Sample:
    """One labelled face."""

    picture: Path
    points: np.ndarray
    """float32 (68, 2), 0-based."""
    recording: Path | None = None
    """The video or sequence of which the picture is a frame."""

    def image(self) -> np.ndarray:
        """The picture, in BGR."""
        image = read_photo(self.picture)
        height, width = image.shape[:2]
        if not ((self.points >= 0) & (self.points < (width, height))).all(axis=1).any():
            raise InputError(
                f"{self.picture}: its labels lie outside its {width} x {height} pixels"
            )
        return image


def read_dataset(sources: Iterable[Path]) -> list[Sample]:
    """Every labelled face in the given folders and XML files, in a fixed order."""
    samples = []
    for source in sources:
        if not source.exists():
            raise InputError(f"{source}: no such folder or file")
        found = list(_read_folder(source) if source.is_dir() else _read_file(source))
        if not found:
            raise InputError(
                f"{source}: no labelled faces; give a folder of pictures with .pts files, "
                "or an imglab XML file"
            )
        samples += found
    return samples


def split_by_photo(
    samples: Sequence[Sample], share: float = 0.08
) -> tuple[list[Sample], list[Sample]]:
    """Training and validation faces.

    Crops of one photo (`NAME_1`, `NAME_2`) stay together, and so do the frames of a recording.
    Of a recording that is all there is, the end is held out.
    """
    recordings = {sample.recording for sample in samples}
    if len(recordings) == 1 and None not in recordings and len(samples) > 1:
        return split_off_end(samples, share)
    photos = [
        sample.recording.name
        if sample.recording
        else re.sub(r"(?<=\d)_\d{1,2}$", "", sample.picture.stem)
        for sample in samples
    ]
    lots = [zlib.crc32(os.fsencode(photo)) % 1000 for photo in photos]
    if len(set(lots)) < 2:
        raise InputError("training needs faces from two photos or more: some are held out")
    # However few the photos, neither side is left empty.
    threshold = min(max(share * 1000, min(lots) + 1), max(lots))
    training = [sample for sample, lot in zip(samples, lots, strict=True) if lot >= threshold]
    validation = [sample for sample, lot in zip(samples, lots, strict=True) if lot < threshold]
    return training, validation


def split_off_end(
    samples: Sequence[Sample], share: float = 0.08
) -> tuple[list[Sample], list[Sample]]:
    """Training faces, and the last ones for validation."""
    if len(samples) < 2:
        raise InputError("training needs two faces or more: some are held out")
    held_out = math.ceil(share * len(samples))
    return list(samples[:-held_out]), list(samples[-held_out:])


def all_files(folder: Path) -> list[Path]:
    """The files under `folder`, in a fixed order, without the earlier results that were kept there.

    An unreadable part is an error: leaving it out would change the results.
    """
    problems: list[str] = []
    records = Records()
    files = sorted(f for f in files_under(folder, problems) if not records.is_kept(f, folder))
    if problems:
        raise InputError(problems[0])
    return files


def pictures_under(folder: Path) -> list[Path]:
    files = all_files(folder) if folder.is_dir() else []
    pictures = [file for file in files if file.suffix.lower() in PHOTO_SUFFIXES]
    if not pictures:
        raise InputError(f"{folder}: no pictures there")
    return pictures


def _read_folder(folder: Path) -> Iterator[Sample]:
    files = all_files(folder)
    yield from _read_pts_files([file for file in files if file.suffix.lower() == ".pts"], files)


def _read_file(file: Path) -> Iterator[Sample]:
    if file.suffix.lower() == ".pts":
        yield from _read_pts_files([file], sorted(file.parent.iterdir()))
        return
    for picture, points in read_imglab(file):
        if not os.path.isfile(picture):  # noqa: PTH113 (Path's raises on a name that is too long)
            raise InputError(f"{file}: its picture {picture} is missing")
        yield Sample(picture, points)


def _pictures_by_name(files: Iterable[Path]) -> Mapping[Path, list[Path]]:
    """The pictures that a name can mean, with or without its extension."""
    pictures, records = defaultdict(list), Records()
    for file in files:
        # The crop `NAME.face_1.png` is not what `NAME.face_1.pts` labels.
        if file.suffix.lower() in PHOTO_SUFFIXES and not records.is_result(file):
            pictures[file].append(file)
            pictures[file.with_suffix("")].append(file)
    return pictures


def _read_pts_files(labels: Sequence[Path], neighbours: Iterable[Path]) -> Iterator[Sample]:
    """A picture beside its labels comes first; otherwise, the one that `lear track` read."""
    pictures = _pictures_by_name(neighbours)
    beside = {file: _picture_beside(file, pictures) for file in labels}
    tracked = tracked_pictures(file for file in labels if not beside[file])
    for file in labels:
        if picture := beside[file]:
            yield Sample(picture, read_pts(file))
        elif file in tracked:
            source, picture = tracked[file]
            yield Sample(picture, read_pts(file), None if picture == source else source)
        else:
            raise InputError(
                f"{file}: its picture is missing: no {file.stem}.jpg, .png or the like; "
                "a draft that leaves its folder of results needs its picture beside it"
            )


def _picture_beside(file: Path, pictures: Mapping[Path, list[Path]]) -> Path | None:
    """`NAME.pts` labels the picture `NAME`; so do `NAME_2.pts` and `NAME.face_1.pts`."""
    shared = file.parent / re.sub(r"(?<=.)(_\d{1,2}|\.face_\d+)$", "", file.stem)
    found = pictures.get(file.with_suffix("")) or pictures.get(shared) or []
    if len(found) > 1:
        raise InputError(f"{file}: it could label {found[0].name} or {found[1].name}")
    return found[0] if found else None
