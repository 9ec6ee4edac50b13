"""Every output tells the same as the table, whichever others are written with it."""

import base64
import json
import random
import re

import cv2
import numpy as np
import pytest

from tests.batch.crowd import WIDTH, crowd
from tests.batch.test_results import command
from tests.clips import RATE, difference, visible, write_clip
from tracker import crop_face, open_video
from tracker.crops.parts import PARTS
from tracker.media.write import clips
from tracker.tables.reader import read_columns, read_csv
from tracker.tables.schema import NAMES, face_of
from tracker.tables.writers import ParquetWriter
from tracker.training.data.labels import read_pts

FRAMES = 1400
OUTPUTS = {
    "overlay": (),
    "jsonl": ("--format", "jsonl"),
    "parquet": ("--format", "parquet"),
    "pts": ("--format", "pts"),
    "face": ("--crop", "face"),
    "mouth": ("--crop", "mouth"),
    "report": ("--report",),
}


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    pytest.importorskip("pyarrow")
    path = tmp_path_factory.mktemp("crowd") / "a.mp4"
    return write_clip(path, crowd(FRAMES, range(60, 110)), options={"preset": "ultrafast"})


def test_all_outputs_at_once_on_a_clip_that_overflows_every_buffer(clip, tmp_path):
    track(clip, tmp_path, OUTPUTS)
    saved = Saved(clip, tmp_path)
    assert len(saved.rows) > ParquetWriter.GROUP_ROWS
    assert len(saved.rows) * 3 * PARTS["mouth"].size ** 2 > 3 * clips.WAITING_BYTES
    saved.check(OUTPUTS)


@pytest.mark.parametrize("seed", range(4))
def test_random_outputs_from_two_commands(clip, tmp_path, monkeypatch, seed):
    """The buffers are small here, so that a part of the clip overflows them."""
    dice = random.Random(seed)
    monkeypatch.setattr(clips, "WAITING_BYTES", dice.uniform(1e5, 2e6))
    monkeypatch.setattr(ParquetWriter, "GROUP_ROWS", dice.randrange(50, 200))
    start, size = dice.choice([0, 1]), dice.choice([None, 64])
    options = ["--start", start, "--end", start + 7]
    options += [flag for flag in ("--no-smooth", "--no-details") if dice.random() < 0.3]
    chosen = [set(dice.sample(list(OUTPUTS), dice.randint(2, 5))) for _ in range(2)]
    for outputs in chosen:
        sized = ("--crop-size", size) if size and outputs & set(PARTS) else ()
        track(clip, tmp_path, outputs, *options, *sized)
    Saved(clip, tmp_path, start, start + 7, size).check(set.union(*chosen))


def track(clip, out, outputs, *options):
    words = [word for output in outputs for word in OUTPUTS[output]]
    words += ["--no-overlay"] * ("overlay" not in outputs)
    code, said = command("track", clip, "-o", out, *words, *options)
    assert code == 0, said


class Saved:
    """A folder of results, with a check of each output against its table."""

    def __init__(self, clip, out, start=0, end=FRAMES / RATE, size=None):
        self.out, self.size = out, size
        self.source = lambda: open_video(clip, start, end)
        self.faces = {n: list(map(face_of, rows)) for n, rows in read_csv(out / "a.csv").items()}
        self.rows = [(index, face) for index, faces in self.faces.items() for face in faces]
        self.ids = sorted({face.id for _, face in self.rows})
        assert list(self.faces) == list(range(start * RATE, round(end * RATE)))
        assert {int(face.points[30, 0] // WIDTH) for _, face in self.rows} == {0, 1, 2}

    def check(self, outputs):
        """Each check gives the files that it has looked at, and there must be no others."""
        checked = [name for output in outputs for name in getattr(self, output)()]
        assert visible(self.out) == sorted(["a.csv", *checked])

    def overlay(self):
        drawn_frames, first = open_video(self.out / "a.overlay.mp4"), min(self.faces) / RATE
        for plain, drawn in zip(self.source(), drawn_frames, strict=True):
            assert drawn.time == pytest.approx(plain.time - first, abs=1e-3)
            change = cv2.absdiff(plain.image, drawn.image)
            assert np.median(change[::8, ::8, 0]) < 6
            for face in self.faces[plain.index]:
                x, y = np.round(face.points).astype(int).T
                assert np.median(change[y, x].max(axis=1)) > 20
        return ["a.overlay.mp4"]

    def jsonl(self):
        lines = list(map(json.loads, (self.out / "a.jsonl").read_text().splitlines()))
        assert [line["frame"] - 1 for line in lines] == list(self.faces)
        found = [(line["frame"] - 1, face) for line in lines for face in line["faces"]]
        for (index, face), (number, written) in zip(self.rows, found, strict=True):
            assert (number, written["id"]) == (index, face.id)
            assert np.allclose(written["points"], face.points, atol=2e-3)
        return ["a.jsonl"]

    def parquet(self):
        from pyarrow import parquet

        found = parquet.read_table(self.out / "a.parquet")
        for name, column in read_columns(self.out / "a.csv", NAMES, NAMES).items():
            assert np.allclose(found[name].to_numpy(), column, atol=6e-3, equal_nan=True), name
        return ["a.parquet"]

    def pts(self):
        names = [f"a_pts/frame_{index + 1:06d}_face_{face.id}.pts" for index, face in self.rows]
        for name, (_, face) in zip(names, self.rows, strict=True):
            assert np.allclose(read_pts(self.out / name), face.points, atol=2e-3)
        return names

    def face(self):
        return self._crops("face")

    def mouth(self):
        return self._crops("mouth")

    def report(self):
        page = (self.out / "report.html").read_text(encoding="utf-8")
        portraits = re.findall(r'facts="\{&#34;id&#34;: (\d+).*?base64,(.*?)"', page)
        assert sorted(int(id) for id, _ in portraits) == self.ids
        for id, jpeg in portraits:
            assert cv2.imdecode(np.frombuffer(base64.b64decode(jpeg), np.uint8), 1).std() > 20
            rows = sum(face.id == int(id) for _, face in self.rows)
            assert f"<dd>{rows / len(self.faces):.1%}</dd>" in page
        return ["report.html"]

    def _crops(self, part):
        names = {id: f"a.{part}_{id}.mp4" for id in self.ids}
        videos = {id: open_video(self.out / name) for id, name in names.items()}
        for frame in self.source():
            for face in self.faces[frame.index]:
                found = next(videos[face.id]).image
                expected = crop_face(frame, face, part, self.size)
                assert difference(found, expected) < 6
                assert cv2.mean(found) == pytest.approx(cv2.mean(expected), abs=4)  # the tint
        assert all(video.rate == RATE and not list(video) for video in videos.values())
        return list(names.values())
