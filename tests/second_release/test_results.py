"""Results of release 0.2.0 open. It wrote those in `results/`, of the inputs that are made here:

lear track day1 -o results --no-overlay --format pts --end 0.04
lear track day1 -o results --no-overlay --format pts --start 0.04
lear track day1 day2 -o results --no-overlay --format pts --report
lear summarise results

So `day1` is there twice, besides `earlier-1/`. Then Grace was named, and one draft was deleted.
The manifests' paths were changed to start with `/srv/study`, which exists nowhere.
"""

import shutil
from pathlib import Path

import cv2
import pytest

from tests.batch.test_privacy import JPEG, holding, lear, pictures
from tests.batch.test_results import contents
from tests.clips import SCENE, scenes, table, write_clip
from tracker import open_video, summarise
from tracker.errors import InputError
from tracker.training.data.datasets import read_dataset

STORED = Path(__file__).with_name("results")
MADE_IN = b"/srv/study"


@pytest.fixture
def results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for day in ("day1", "day2"):
        Path(day).mkdir()
    write_clip(Path("day1/clip.mp4"), scenes(3))
    cv2.imwrite("day2/photo.png", SCENE)
    return Path(shutil.copytree(STORED, "results", copy_function=shutil.copyfile))


def test_each_input_counts_once_with_its_name_and_python_changes_nothing(results):
    people = [(person.input, person.name, person.frames) for person in summarise(results).people]
    assert people == [("day1/clip.mp4", "Grace", 3), ("day2/photo.png", "", 1)]
    assert holding(JPEG, results) == holding(JPEG, STORED) != {"report.html"}


def test_a_summary_moves_hidden_pictures_into_the_report_and_paths_into_sight(results):
    lear("summarise", results)
    assert [row["name"] for row in table(results / "people.csv")] == ["Grace", ""]
    assert holding(JPEG, results) <= {"report.html", "earlier-1/report.html"}
    assert len(pictures(results / "report.html")) == 4
    assert not [name for name in holding(MADE_IN, results) if ".lear/" in name]
    for name, content in contents(STORED).items():
        assert content in contents(results).values() or name in ("report.html", "people.csv")


def test_tracking_again_keeps_the_tables_the_names_and_the_choice_of_drafts(results):
    drafts = contents(results / "day1" / "clip_pts")
    lear("track", "day1", "day2", "-o", results, "--no-overlay", "--format", "pts")
    assert contents(results / "day1" / "clip_pts") == drafts and len(drafts) == 2
    assert (STORED / "day1" / "clip.csv").read_bytes() in contents(results / "day1").values()
    assert not [name for name in holding(JPEG, results) if ".lear/" in name]
    assert summarise(results / "day1").people[0].name == "Grace"


def test_they_are_drawn(results):
    lear("draw", "day1/clip.mp4", results / "day1" / "clip.csv")
    assert len(list(open_video(results / "day1" / "clip.overlay.mp4"))) == 3


@pytest.mark.parametrize("upgraded", [False, True])
def test_their_drafts_still_lead_to_the_input(results, upgraded):
    if upgraded:
        lear("summarise", results)
    with pytest.raises(InputError, match=r"tracked from .*srv.study.day2.photo\.png"):
        read_dataset([results / "day2"])
