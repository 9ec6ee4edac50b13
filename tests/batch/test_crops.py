"""`lear track --crop`"""

import shutil
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.batch.test_results import command, contents
from tests.clips import RATE, SCENE, difference, scenes, table, visible, write_clip
from tracker import crop_file, open_video
from tracker.batch.manifest import Manifest
from tracker.batch.plan import plan
from tracker.media.read.files import pictures_of
from tracker.training.data.datasets import read_dataset


def track(source, out, *options, code=0):
    found, said = command("track", source, "-o", out, "--no-overlay", "--crop", "face", *options)
    assert found == code, said
    return said


@pytest.fixture
def clip(tmp_path):
    return write_clip(tmp_path / "a.mkv", scenes(4))


@pytest.fixture
def photo(tmp_path):
    cv2.imwrite(str(tmp_path / "b.jpg"), np.hstack([SCENE, SCENE[:, ::-1]]))
    return tmp_path / "b.jpg"


def test_a_frame_for_each_row_and_the_same_from_python(tmp_path):
    leaving = [
        cv2.warpAffine(SCENE, np.float32([[1, 0, 8 * n], [0, 1, 0]]), (256, 200)) for n in range(14)
    ]
    clip = write_clip(tmp_path / "a.mkv", leaving + [0 * SCENE] * 12 + scenes(10))
    track(clip, tmp_path, "--crop", "mouth")
    rows = Counter(row["face_id"] for row in table(tmp_path / "a.csv"))
    assert rows.pop("") >= 12 and rows.total() >= 20
    for part, size in (("face", 224), ("mouth", 96)):
        arrays = crop_file(clip, part)
        assert {str(id): len(crops) for id, crops in arrays.items()} == rows
        for id, crops in arrays.items():
            assert crops.shape[1:] == (size, size, 3)
            frames = open_video(tmp_path / f"a.{part}_{id}.mp4")
            assert max(difference(f.image, c) for f, c in zip(frames, crops, strict=True)) < 4


def test_a_photo_gives_a_png_for_each_face(photo, tmp_path):
    track(photo, out := tmp_path / "out", "--crop-size", 64)
    assert visible(out) == ["b.csv", "b.face_0.png", "b.face_1.png"]
    for id, (crop,) in crop_file(photo, size=64).items():
        assert np.array_equal(cv2.imread(str(out / f"b.face_{id}.png")), crop)


def test_crops_are_skipped_when_done_and_kept_when_the_size_changes(clip, tmp_path):
    track(clip, out := tmp_path / "out")
    before = contents(out)
    assert "1 skipped" in track(clip, out)
    assert "earlier-1" in track(clip, out, "--crop-size", 64)
    assert next(open_video(out / "a.face_0.mp4")).size == (64, 64)
    assert visible(out) == ["a.csv", "a.face_0.mp4", "earlier-1/a.face_0.mp4"]
    assert contents(out)["earlier-1/a.face_0.mp4"] == before["a.face_0.mp4"]
    assert "1 done" in track(clip, out)
    assert contents(out)["a.face_0.mp4"] == before["a.face_0.mp4"]


def test_crops_never_lie_beside_a_table_of_other_ids(photo, tmp_path):
    track(photo, out := tmp_path / "out")
    track(photo, out, "--max-faces", 1)
    assert visible(out) == ["b.csv", "b.face_0.png"]


def test_a_users_file_of_a_crops_name_is_an_input_and_is_not_overwritten(clip, tmp_path):
    shutil.copy(clip, own := tmp_path / "a.face_0.mp4")
    assert "will not overwrite" in track(clip, tmp_path, code=1)
    assert own.read_bytes() == clip.read_bytes()
    assert own in [job.source for job in plan([tmp_path], tmp_path / "out")[0]]


def test_crops_are_inputs_only_when_nothing_else_is_named(clip, photo, tmp_path):
    def sources(*inputs):
        return {job.source for job in plan(inputs, tmp_path)[0]}

    track(tmp_path, tmp_path)
    track(tmp_path, tmp_path, "--crop-size", 32)
    crops = set(tmp_path.glob("*.face_*"))
    assert len(crops) == 3
    assert sources(tmp_path) == sources(clip, photo, *crops) == {clip, photo}
    assert sources(*crops) == crops
    assert pictures_of(tmp_path) == [photo]


def test_labels_go_with_the_photo_and_not_with_its_crop(photo, tmp_path):
    track(photo, out := tmp_path / "out", "--format", "pts")
    assert [sample.picture.name for sample in read_dataset([out])] == [photo.name] * 2


@pytest.mark.parametrize("options", [("--crop-size", 97), ("--crop-size", 2), ("-o", "-")])
def test_wrong_options(clip, tmp_path, options):
    track(clip, tmp_path, *options, code=2)


def test_a_search_reads_an_inputs_record_once_however_many_crops_it_has(
    photo, tmp_path, monkeypatch
):
    track(photo, tmp_path, "--crop", "mouth")
    read, real = [], Manifest._read
    monkeypatch.setattr(Manifest, "_read", lambda manifest: read.append(1) or real(manifest))
    assert [job.source for job in plan([tmp_path], tmp_path / "out")[0]] == [photo]
    assert len(read) == 1


def test_an_overlay_is_known_by_its_record_and_not_by_its_name(clip, tmp_path):
    assert command("track", clip, "-o", tmp_path)[0] == 0
    own = Path(shutil.copy(clip, tmp_path / "titles.overlay.mp4"))
    assert [job.source for job in plan([tmp_path], tmp_path / "out")[0]] == [clip, own]


@pytest.mark.parametrize("step", [0.08, 0.02], ids=["slower", "faster"])
def test_crops_last_as_long_as_the_source_whatever_its_nominal_rate(tmp_path, step):
    clip = write_clip(tmp_path / "a.mkv", scenes(12), times=list(step * np.arange(12)))
    assert open_video(clip).rate == RATE
    track(clip, tmp_path)
    crops = open_video(tmp_path / "a.face_0.mp4")
    assert crops.rate == pytest.approx(1 / step)
    assert [frame.time for frame in crops] == pytest.approx(step * np.arange(12))


@pytest.mark.parametrize("transfer", [16, 18], ids=["PQ", "HLG"])
def test_crops_of_hdr_have_its_colours(tmp_path, transfer):
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": transfer}

    def tagged(stream):
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)

    clip = write_clip(tmp_path / "a.mp4", scenes(4), pix_fmt="yuv420p10le", prepare=tagged)
    track(clip, tmp_path)
    crop = next(open_video(tmp_path / "a.face_0.mp4"))
    assert tags.items() <= crop.tags.items()
    expected = crop_file(clip)[0][0].mean(axis=(0, 1))
    assert crop.image.mean(axis=(0, 1)) == pytest.approx(expected, abs=2)
