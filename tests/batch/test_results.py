"""Results are never destroyed."""

import errno
import functools
import itertools
import json
import os
import random
import shutil
from contextlib import contextmanager, suppress
from pathlib import Path

import cv2
import pytest
from filelock import Timeout
from typer.testing import CliRunner

from tests.clips import SCENE, cut, scenes, table, visible, write_clip
from tracker import MediaError, open_video
from tracker.batch import provenance
from tracker.batch.locks import locked
from tracker.cli.main import app
from tracker.media.write.encoder import VideoWriter
from tracker.model_file import shipped_file
from tracker.tables import schema

FRAMES = 8


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    """Two recordings, and the first one cut short."""
    folder, images = tmp_path_factory.mktemp("takes"), scenes(FRAMES)
    first = write_clip(folder / "first.mkv", images, options={"g": "1"})
    second = write_clip(folder / "second.mkv", images[::-1], options={"g": "1"})
    cut(short := Path(shutil.copy(first, folder / "short.mkv")))
    return first, second, short


@pytest.fixture
def clip(takes, tmp_path):
    return Path(shutil.copy(takes[0], tmp_path / "a.mkv"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def command(*arguments):
    """The exit code and all that was said."""
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert isinstance(result.exception, SystemExit | MediaError | None), result.exception
    return result.exit_code, f"{result.output}{result.exception}"


@pytest.fixture
def track(clip, out):
    def invoke(*options, code=0, source=clip, out=out):
        found, said = command("track", source, "-o", out, *options)
        assert found == code, said
        return said

    return invoke


def contents(folder):
    return {name: (folder / name).read_bytes() for name in visible(folder)}


@pytest.mark.parametrize("other", [1, 2], ids=["another card", "cut short since"])
def test_another_file_of_the_same_name_is_refused(track, takes, clip, out, other):
    track()
    before = contents(out)
    shutil.copy(takes[other], clip)
    assert "a different file of this name" in track(code=1)
    assert contents(out) == before


def test_a_name_is_free_again_once_its_results_are_gone(track, takes, clip, out, tmp_path):
    track("--no-overlay")
    (tmp_path / "day 2").mkdir()
    other = shutil.copy(takes[1], tmp_path / "day 2" / "a.mkv")
    clip.unlink()
    assert "a different file of this name" in track(source=other, code=1)
    (out / "a.csv").unlink()
    track(source=other)


def test_another_range_keeps_the_earlier_results_together(track, out):
    track("--format", "jsonl", "--format", "pts")
    whole = contents(out)
    assert "earlier-1" in track("--start", 0.1, "--no-overlay")
    assert contents(out / "earlier-1") == whole
    assert {path.name for path in out.iterdir()} == {".lear", "a.csv", "earlier-1"}
    track("--end", 0.1, "--no-overlay")
    assert [len(table(out / folder / "a.csv")) for folder in ("earlier-2", ".")] == [5, 3]


def test_other_settings_replace_the_results(track, out):
    track("--format", "pts")
    track("--format", "pts", "--region", "0,0,1,1")
    assert visible(out) == ["a.csv", "a.overlay.mp4"]
    assert {row["success"] for row in table(out / "a.csv")} == {"0"}


def test_a_failure_to_read_leaves_a_complete_table_in_place(track, out, monkeypatch):
    def failing(tracker, video):
        yield next(video), []
        raise MediaError("the share went away")

    track()
    before = contents(out)
    monkeypatch.setattr("tracker.batch.job.tracked", failing)
    assert "the share went away" in track("--no-smooth", code=1)
    assert contents(out) == before


def test_a_file_that_was_still_being_copied_is_tracked_again(track, takes, clip, out):
    shutil.copy(takes[2], clip)
    track("--no-overlay", code=1)
    shutil.copy(takes[0], clip)
    track("--no-overlay")
    assert len(table(out / "earlier-1" / "a.csv")) < len(table(out / "a.csv")) == FRAMES


@pytest.mark.parametrize(
    ("name", "options", "made"),
    [
        ("a.csv", [], []),
        ("a.jsonl", ["--format", "jsonl"], []),
        ("a.overlay.mp4", [], ["a.csv"]),
        ("report.html", ["--report", "--no-overlay"], ["a.csv", "a.report.json"]),
    ],
)
def test_a_file_made_elsewhere_is_refused(track, out, name, options, made):
    out.mkdir()
    (out / name).write_text("mine")
    assert f"{out / name}, made elsewhere" in track(*options, code=1)
    assert (out / name).read_text() == "mine" and visible(out) == [*made, name]


def test_labels_made_or_corrected_by_hand_stay_where_they_are(track, tmp_path, out):
    cv2.imwrite(str(photo := tmp_path / "b.jpg"), SCENE)
    track("--format", "pts", source=photo)
    for folder, code, said in ((out, 0, "1 skipped"), (tmp_path, 1, "will not overwrite")):
        (folder / "b.pts").write_text("by hand")
        assert said in track("--format", "pts", source=photo, out=folder, code=code)
        track("--no-smooth", source=photo, out=folder)
        assert (folder / "b.pts").read_text() == "by hand"


@pytest.mark.parametrize("every", [1, 2], ids=["all", "some"])
def test_drafts_that_were_deleted_never_come_back(track, clip, out, every):
    track("--format", "pts")
    for draft in sorted(out.glob("a_pts/*"))[::every]:
        draft.unlink()
    left = contents(out / "a_pts")
    assert "1 skipped" in track("--format", "pts")
    assert "stay as you left them" in track("--format", "pts", "--no-smooth")
    track("--format", "jsonl", "--no-overlay")
    assert command("draw", clip, out / "a.csv")[0] == 0
    (out / "a.csv").unlink()
    track("--format", "pts")
    assert contents(out / "a_pts") == left and not list(out.glob("earlier-*/a_pts"))


def test_drafts_are_made_again_if_we_moved_them_or_no_result_is_left(track, out):
    track("--format", "pts")
    track("--no-smooth")
    track("--format", "pts")
    assert len(visible(out / "a_pts")) == FRAMES
    for name in visible(out):
        (out / name).unlink()
    track("--format", "pts")
    assert len(visible(out / "a_pts")) == FRAMES


def test_a_drive_without_locks_takes_results_and_commands_take_turns(track, out, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    assert "1 done" in track("--report")
    assert command("summarise", out)[0] == 0
    with locked(out / ".lear" / "a"), pytest.raises(Timeout):
        locked(out / ".lear" / "a", wait=False)


def test_an_edited_table_is_kept_when_it_is_made_again(track, out):
    track("--no-overlay")
    original = (out / "a.csv").read_text()
    for note in ("first", "second"):
        (out / "a.csv").write_text(original + note)
        track("--no-overlay")
    assert {name: (out / name).read_text().removeprefix(original) for name in visible(out)} == {
        "a.csv": "",
        "a.edited-1.csv": "first",
        "a.edited-2.csv": "second",
    }


def test_a_copied_folder_is_still_done(track, out, tmp_path):
    track()
    copy = shutil.copytree(out, tmp_path / "copy", copy_function=shutil.copyfile)
    assert "1 skipped" in track(out=copy)


def test_a_report_is_kept_if_the_next_leaves_out_one_of_its_inputs(track, takes, out):
    track("--report", "--no-overlay")
    track("--report", "--no-overlay", takes[1])
    both = (out / "report.html").read_bytes()
    track("--report", "--no-overlay")
    assert contents(out / "earlier-1") == {"report.html": both}


def test_draw_replaces_only_an_overlay_of_the_same_frames(track, takes, clip, out, tmp_path):
    track()
    mine = Path(shutil.copy(takes[1], tmp_path / "wedding.mp4"))
    assert command("draw", clip, out / "a.csv", "-o", mine)[0] == 1
    assert mine.read_bytes() == takes[1].read_bytes()
    assert command("draw", takes[1], out / "a.csv")[0] == 1
    assert command("draw", clip, out / "a.csv")[0] == 0
    assert visible(out) == ["a.csv", "a.overlay.mp4"]
    (out / "a.csv").write_text("".join((out / "a.csv").read_text().splitlines(True)[:4]))
    assert command("draw", clip, out / "a.csv")[0] == 0
    overlays = (out / folder / "a.overlay.mp4" for folder in ("earlier-1", "."))
    assert [len(list(open_video(overlay))) for overlay in overlays] == [FRAMES, 3]


@pytest.mark.parametrize("step", ["__init__", "write", "close"])
def test_an_overlays_failure_does_not_cost_the_tables(track, out, monkeypatch, step):
    with monkeypatch.context() as patch:
        patch.setattr(VideoWriter, step, lambda *_, **__: 1 / 0)
        assert "1 partly done" in track("--format", "jsonl", "--report", code=1)
    assert visible(out) == ["a.csv", "a.jsonl", "report.html"]
    track()
    assert (out / "a.overlay.mp4").exists()


@pytest.mark.parametrize("change", ["release", "format", "columns", "head model"])
def test_another_build_tracks_again(track, out, monkeypatch, tmp_path, change):
    def other_head(name):
        return tmp_path / name if name == "head.npz" else shipped_file(name)

    track("--no-overlay")
    monkeypatch.setattr(provenance, "build", provenance.build.__wrapped__)
    assert "1 skipped" in track("--no-overlay")
    patches = {
        "release": (provenance, "__version__", "9.0.0"),
        "format": (schema, "FORMAT", schema.FORMAT + 1),
        "columns": (provenance.schema, "NAMES", [*schema.NAMES, "new"]),
        "head model": (provenance, "shipped_file", other_head),
    }
    monkeypatch.setattr(*patches[change])
    assert "1 done" in track("--no-overlay")


def test_a_model_file_is_known_by_its_content(track, tmp_path):
    models = [shutil.copy(shipped_file("default.npz"), tmp_path / name) for name in "ab"]
    track("--no-overlay", "--model", models[0])
    assert "1 skipped" in track("--no-overlay", "--model", models[1])
    shutil.copy(shipped_file("ferns.npz"), models[1])
    assert "1 done" in track("--no-overlay", "--model", models[1])


@pytest.fixture
def first_release(track, clip, out, tmp_path):
    """`out` as release 0.1.0 left it."""
    track(out=tmp_path / "new")
    (out / ".lear" / "a").mkdir(parents=True)
    lines = [line.split(",") for line in (tmp_path / "new" / "a.csv").read_text().splitlines()]
    width = lines[0].index("mode_mouth") + 1
    (out / "a.csv").write_text("".join(",".join(line[:width]) + "\n" for line in lines))
    (out / "a.overlay.mp4").write_text("an overlay")
    (out / "a.pts").write_text("points")
    (out / "report.html").write_text(
        '<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>Face tracking report</title>'
    )
    origin = {"input": "0a", "model": "1b", "settings": "Settings(detector='blazeface')"}
    outputs = {
        kind: {"origin": origin, "files": {name: provenance.stamp(out / name)}, "older": {}}
        for kind, name in (("csv", "a.csv"), ("overlay", "a.overlay.mp4"), ("pts", "a.pts"))
    }
    record = {"format": 1, "input": str(clip), "outputs": outputs}
    (out / ".lear" / "a" / "record.json").write_text(json.dumps(record))
    return contents(out)


@pytest.mark.parametrize("copied", [False, True])
def test_results_of_the_first_release_are_made_again_and_kept(first_release, track, out, copied):
    for name in first_release if copied else ():
        os.utime(out / name, (0, 0))
    assert "1 done" in track("--report")
    assert contents(out / "earlier-1") == first_release
    assert list(table(out / "a.csv")[0]) == schema.NAMES
    assert "1 skipped" in track("--report")


def test_results_of_the_first_release_can_be_drawn(first_release, clip, out):
    assert command("draw", clip, out / "a.csv")[0] == 0
    assert len(list(open_video(out / "a.overlay.mp4"))) == FRAMES
    assert set(first_release.values()) < set(contents(out).values())


@pytest.mark.parametrize("text", ["", "[]", '{"format": 9, "outputs": [1]}'])
def test_without_a_usable_manifest_nothing_is_touched(track, out, text):
    track("--no-overlay")
    (out / ".lear" / "a" / "manifest.json").write_text(text)
    assert "made elsewhere" in track("--no-smooth", code=1)


class Killed(BaseException):
    pass


@contextmanager
def killed_after(changes):
    """After so many changes to folders, no more are made: not even by the code that tidies up."""
    count = itertools.count()

    def mortal(function):
        def call(*arguments, **options):
            if next(count) >= changes:
                raise Killed
            return function(*arguments, **options)

        return call

    with suppress(Killed), pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "rename", "unlink", "rmdir"):
            patch.setattr(os, name, mortal(getattr(os, name)))
        yield


SPANS = ((), ("--start", 0.1), ("--end", 0.2))
SETTINGS = ((), ("--no-smooth",))
EXTRAS = ("--no-overlay", "--format=jsonl", "--format=pts", "--report")


@pytest.fixture(scope="module")
def expected(takes, tmp_path_factory):
    """The CSV that a command gives in an empty folder."""

    @functools.cache
    def csv(take, span, settings):
        out = tmp_path_factory.mktemp("expected")
        command("track", take, "-o", out, "--no-overlay", *span, *settings)
        return b"".join(contents(out).values())

    return csv


@pytest.mark.parametrize("seed", range(int(os.environ.get("LEAR_TEST_SEEDS", 6))))
def test_no_run_of_commands_edits_swaps_and_kills_loses_a_table(takes, clip, out, expected, seed):
    dice, take = random.Random(seed), takes[0]
    out.mkdir()
    # Of each set, one must be in the folder: only other settings may take a table's place.
    owed = []
    for step in range(30):
        action = dice.choices(
            ["track", "kill", "draw", "edit", "swap", "touch", "archive"], [8, 7, 2, 2, 2, 1, 2]
        )[0]
        span, settings = dice.choice(SPANS), dice.choice(SETTINGS)
        extras = [extra for extra in EXTRAS if dice.random() < 0.5]
        arguments = ("track", clip, "-o", out, *span, *settings, *extras)
        if action == "track" and command(*arguments)[0] == 0:
            assert (out / "a.csv").read_bytes() == expected(take, span, settings)
            assert_no_stale_sibling(out)
        elif action == "kill":
            with killed_after(dice.randrange(dice.choice([6, 24]))):
                command(*arguments)
        elif action == "draw" and (out / "a.csv").exists():
            CliRunner().invoke(app, ["draw", str(clip), str(out / "a.csv")])
        elif action == "edit":
            path = out / dice.choice(["a.csv", "a.csv", "a.jsonl", "a.overlay.mp4", "report.html"])
            edit(path, f"edit {step}".encode(), dice.random() < 0.5)
            owed = [one_of for one_of in owed if one_of & set(contents(out).values())]
            owed.append({path.read_bytes()})
        elif action == "swap":
            shutil.copy(take := dice.choice(takes), clip)
        elif action == "touch":
            os.utime(clip, (step, step))
        elif action == "archive":
            (out / f"archive {step}").mkdir()
            for path in [*out.glob("a[._]*"), *out.glob("report.html")]:
                path.rename(out / f"archive {step}" / path.name)
        present = set(contents(out).values())
        assert all(one_of & present for one_of in owed), f"lost at step {step}: {action}"
        if expected(take, span, settings) in present:
            owed.append({expected(take, span, other) for other in SETTINGS})
    assert owed


def edit(path, mark, same_size):
    old = path.read_bytes() if path.exists() else b""
    path.write_bytes(old[: -len(mark) if same_size else None] + mark)


def assert_no_stale_sibling(out):
    rows = table(out / "a.csv")
    with suppress(FileNotFoundError):
        if b"edit" not in (lines := (out / "a.jsonl").read_bytes()):
            faces = [json.loads(line)["faces"][0] for line in lines.splitlines()]
            assert [face["points"][30][0] for face in faces] == [float(r["x_30"]) for r in rows]
    noses = {int(row["frame"]): float(row["x_30"]) + 1 for row in rows}
    for path in out.glob("a_pts/*"):
        nose = float(path.read_text().splitlines()[33].split()[0])
        assert nose == pytest.approx(noses[int(path.name.split("_")[1])], abs=2e-3)
