import base64
import json
import re
from html.parser import HTMLParser

import cv2
import numpy as np
import pytest

from tests.clips import SCENE, difference
from tests.study.acting import actor, during, played, save
from tracker.media.frame import ArrayFrame
from tracker.pipeline.loop import run
from tracker.report.digest import DigestWriter
from tracker.report.page import Entry, write_report


def scene(time):
    """Id 4 leaves half way. Nobody is there from 5 to 6 s, and the fit is poor at 2 s."""
    first = actor(0, score=0.3 if time == 2 else 0.9, smile=during(time, (8, 9)))
    return [] if 5 <= time < 6 else [first, *[actor(4)] * (time < 5)]


@pytest.fixture(scope="module")
def entry(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    run(played(scene, 10), [DigestWriter(folder / "digest.json")])
    return Entry("a.mp4", save(folder / "a.csv", scene, 10), folder / "digest.json")


class Page(HTMLParser):
    def __init__(self, entries, folder):
        super().__init__()
        self.texts, self.links = [], []
        write_report(entries, [], folder / "report.html")
        self.source = (folder / "report.html").read_text(encoding="utf-8")
        self.feed(self.source)

    def handle_data(self, data):
        self.texts.append(data)

    def handle_starttag(self, tag, attributes):
        self.links.extend(value for key, value in attributes if key in ("src", "href"))


def test_the_digest_finds_the_people_the_gap_and_the_worst_frame(entry):
    found = json.loads(entry.digest.read_text())
    assert [person["id"] for person in found["people"]] == [0, 4]
    worst, *_, gap = found["worst"]
    assert (worst["frame"], gap["frame"], gap["note"]) == (51, 126, "no face for 25 frames")


def test_the_portrait_is_sharp_and_has_open_eyes(tmp_path):
    def portrait(*shots):
        frames = ((ArrayFrame(n, n, image), [face]) for n, (image, face) in enumerate(shots))
        run(frames, [DigestWriter(tmp_path / "digest.json")])
        (person,) = json.loads((tmp_path / "digest.json").read_text())["people"]
        return cv2.imdecode(np.frombuffer(base64.b64decode(person["picture"]), np.uint8), 1)

    best, blurred = (SCENE, actor()), (cv2.blur(SCENE, (5, 5)), actor())
    blinking = (np.roll(SCENE, 5, axis=1), actor(shut=1))
    assert difference(portrait(blurred, blinking, best, blurred), portrait(best)) == 0


def test_each_person_has_their_own_coverage_and_timelines(tmp_path, entry):
    page = Page([entry], tmp_path)
    assert {"90.0%", "50.0%", "1.0 s"} <= set(page.texts) and "100.0%" not in page.texts
    assert page.texts.count("Expression") == page.texts.count("Gaze, degrees") == 2
    seen, smile, _ = re.findall(r'class="bar .*?d="(.*?)"', page.source)
    assert (seen, smile) == ("M0 0H501V1H0zM600 0H1000V1H600z", "M800 0H901V1H800z")


def test_it_says_why_a_cell_is_empty_and_which_face_is_a_picture(tmp_path):
    table = save(tmp_path / "a.csv", lambda t: [actor(0, scale=0.35), actor(1, change=2.0)])
    text = " ".join(Page([Entry("a.mp4", table)], tmp_path).texts)
    assert "Eyes: the face is too small. Gaze: nobody else is in view." in text
    assert text.count("(a picture)") == 2  # in the overview, and on the card


def test_the_page_stands_alone_and_names_stay_text(tmp_path, entry):
    name = '<img src=x onerror="alert(1)">&amp;'
    named = entry._replace(name=f"{name}.mp4", names={4: name})
    page = Page([named, Entry("\udcff.mp4", error=f"{name}: the file is empty")], tmp_path)
    assert {name, f"{name}.mp4", f"{name}: the file is empty"} <= set(page.texts)
    assert all(re.match("#|data:image/jpeg", link) for link in page.links)
    assert sum(link.startswith("data:") for link in page.links) == 7
