import json
import re
from html.parser import HTMLParser

import pytest

from tests.clips import SCENE, made_up_face
from tracker.media.frame import ArrayFrame
from tracker.pipeline.loop import run
from tracker.report.digest import BINS, DigestWriter
from tracker.report.page import Entry, write_report


@pytest.fixture(scope="module")
def digest(tmp_path_factory):
    """40 s with two people; nobody from 20 to 24 s, and a poor fit at 8 s."""

    def faces(index):
        if 500 <= index < 600:
            return []
        return [made_up_face(0, 0.3 if index == 200 else 0.9), *[made_up_face(4)] * (index < 50)]

    path = tmp_path_factory.mktemp("report") / "digest.json"
    run(((ArrayFrame(n, n / 25, SCENE), faces(n)) for n in range(1000)), [DigestWriter(path)])
    return path


def test_the_digest_finds_the_people_the_gap_and_the_worst_frame(digest):
    found = json.loads(digest.read_text())
    assert (found["frames"], found["frames_with_face"]) == (1000, 900)
    assert [(person["id"], person["frames"]) for person in found["people"]] == [(0, 900), (4, 50)]
    worst, *_, gap = found["worst"]
    assert (worst["frame"], gap["frame"], gap["note"]) == (201, 501, "no face for 100 frames")
    assert len(found["confidence"]) == BINS
    assert found["confidence"][BINS * 55 // 100] is None and found["confidence"][0] == 0.9


def test_the_page_stands_alone_and_names_stay_text(tmp_path, digest):
    name = '<img src=x onerror="alert(1)">&amp;.mp4'
    entries = [Entry(name, digest, None), Entry("\udcff.mp4", None, f"{name}: the file is empty")]
    write_report(entries, [], tmp_path / "report.html")
    page, texts, links = (tmp_path / "report.html").read_text(encoding="utf-8"), [], []

    class Reader(HTMLParser):
        def handle_data(self, data):
            texts.append(data)

        def handle_starttag(self, tag, attributes):
            links.extend(value for key, value in attributes if key in ("src", "href"))

    Reader().feed(page)
    assert {name, f"{name}: the file is empty", "90.0%"} <= set(texts)
    assert all(re.match("#|data:image/jpeg", link) for link in links)
    assert sum(link.startswith("data:") for link in links) == 7
