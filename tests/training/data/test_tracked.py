import shutil

import cv2
import pytest

from tests.clips import SCENE, difference, lear, scenes, write_clip
from tracker.errors import InputError
from tracker.training.data.datasets import read_dataset, split_by_photo

IMAGES = scenes(12)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A photo, a video and numbered pictures, whose `.pts` files are in another folder."""
    folder = tmp_path_factory.mktemp("tracked")
    (folder / "take").mkdir()
    for number, image in enumerate(IMAGES):
        cv2.imwrite(str(folder / "take" / f"{number}.png"), image)
    cv2.imwrite(str(folder / "photo.png"), SCENE)
    write_clip(folder / "clip.mp4", IMAGES)
    inputs = "photo.png", "clip.mp4", "take/%d.png"
    done = lear(
        "track", *(folder / name for name in inputs), "-o", folder / "out", "--format", "pts"
    )
    assert done.returncode == 0, done.stderr
    return folder


def test_each_file_is_read_with_the_frame_that_it_was_tracked_in(folder):
    samples = read_dataset([folder / "out"])
    assert len(samples) == 25
    (photo,) = (sample for sample in samples if not sample.recording)
    assert photo.picture == folder / "photo.png"
    for recording in {sample.recording for sample in samples} - {None}:
        frames = [sample.image() for sample in samples if sample.recording == recording]
        assert max(map(difference, frames, IMAGES)) < 5


def test_a_recording_stays_on_one_side_unless_it_is_all_there_is(folder):
    sides = split_by_photo(read_dataset([folder / "out"]))
    training, validation = ({sample.recording for sample in side} for side in sides)
    assert training and validation and not training & validation
    training, (last,) = split_by_photo(read_dataset([folder / "out" / "clip_pts"]))
    assert len(training) == 11 and last.picture.name == "clip.frame_000012.jpg"


@pytest.mark.parametrize(
    ("mishap", "message"),
    [
        (lambda path: path.unlink(), r"missing: it was tracked from .*photo\.png"),
        (lambda path: cv2.imwrite(str(path), IMAGES[5]), "has changed since"),
    ],
)
def test_labels_never_go_with_another_picture(folder, tmp_path, mishap, message):
    kept = shutil.copy(folder / "photo.png", tmp_path)
    try:
        mishap(folder / "photo.png")
        with pytest.raises(InputError, match=message):
            read_dataset([folder / "out" / "photo.pts"])
    finally:
        shutil.copy(kept, folder)
