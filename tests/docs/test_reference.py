"""The docs cover the whole interface, and their links lead somewhere."""

import dataclasses
import re

import pytest

import tracker
from scripts import list_columns
from tests.docs.pages import LEAR, PAGES, ROOT, anchors, blocks, each_page, links, options_of, spans
from tracker.tables.schema import COLUMNS


def words_in_code(pages):
    code = [text for page in pages for text in spans(page) + [b.content for b in blocks(page)]]
    return set(re.findall(r"[\w-]+", " ".join(code)))


MANUAL = words_in_code((ROOT / "docs").rglob("*.md"))


def test_the_table_of_columns_is_the_schema_s():
    page = (ROOT / list_columns.PAGE).read_text(encoding="utf-8")
    assert len(list_columns.TABLE.findall(page)) == 1
    assert list_columns.updated(page) == page, "run python -m scripts.list_columns"
    assert [column for column, field in COLUMNS.items() if not field.meaning] == []


def test_every_public_name_is_documented():
    assert set(tracker.__all__) - MANUAL == set()


@pytest.mark.parametrize(
    ("kind", "page"),
    [("Face", "api"), ("Gaze", "details"), ("Person", "summaries"), ("Event", "summaries")],
)
def test_every_field_is_documented(kind, page):
    fields = {field.name for field in dataclasses.fields(getattr(tracker, kind)) if field.init}
    public = {name for name in fields if not name.startswith("_")}
    assert public - words_in_code([ROOT / "docs" / f"{page}.md"]) == set()


@pytest.mark.parametrize("name", LEAR.commands)
def test_every_option_is_documented(name):
    options = options_of(LEAR.commands[name])
    documented = {options[spelling].name for spelling in MANUAL.intersection(options)}
    assert {option.name for option in options.values()} - documented == set()


@each_page
def test_links_lead_somewhere(page):
    for link in links(page):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_the_readme_links_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(ROOT / "README.md")}
    assert set(PAGES) - linked == {ROOT / "README.md"}
