import os
import shutil
import subprocess
import sys

import cv2
import pytest

from tests.batch.test_results import command
from tests.clips import SCENE, difference, lear, scenes, write_clip
from tests.kit import until
from tests.systems import not_windows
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


def test_earlier_drafts_are_read_only_from_their_own_folder(folder, tmp_path):
    shutil.copytree(
        folder / "take", tmp_path / "in" / "earlier-7", ignore=lambda _, names: names[1:]
    )
    shutil.copy(folder / "clip.mp4", tmp_path / "in")
    out = tmp_path / "out"
    for span in ((), ("--end", 0.2)):
        assert command("track", tmp_path / "in", "-o", out, "--format", "pts", *span)[0] == 0
    assert len(read_dataset([out])) == 5 + 1
    assert len(read_dataset([out / "earlier-1"])) == len(list(out.glob("earlier-1/*/*.pts"))) > 0


def test_drafts_find_inputs_that_moved_with_them_or_whose_place_is_written_down(folder, tmp_path):
    moved = shutil.copytree(folder, tmp_path / "moved")
    (sample,) = read_dataset([moved / "out" / "photo.pts"])
    assert sample.picture == moved / "photo.png"
    elsewhere = sample.picture.rename(tmp_path / "photo.png")
    (moved / "out" / "photo.source.txt").write_text(f"{elsewhere}\n")
    assert read_dataset([moved / "out" / "photo.pts"])[0].picture == elsewhere


def test_the_path_to_another_drive_is_in_sight(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(os.path, "commonpath", lambda paths: tmp_path.anchor)
    assert command("track", folder / "photo.png", "-o", tmp_path, "--format", "pts")[0] == 0
    assert folder.name not in (tmp_path / ".lear" / "photo" / "manifest.json").read_text()
    assert (tmp_path / "photo.source.txt").read_text().strip() == str(folder / "photo.png")
    assert read_dataset([tmp_path])[0].picture == folder / "photo.png"


@not_windows("signal that a program can catch")
def test_a_request_to_end_leaves_no_frames_behind(folder, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    words = [sys.executable, "-m", "tracker", "train", folder / "out", "--model", "ferns"]
    with subprocess.Popen(words, cwd=tmp_path, env=os.environ | {"TMPDIR": str(temporary)}) as run:
        try:
            until(lambda: any(temporary.glob("*/*.jpg")))
        finally:
            run.terminate()
    assert not list(temporary.rglob("*.jpg"))
