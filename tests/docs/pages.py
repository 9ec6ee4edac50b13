"""The project's Markdown pages, taken apart into examples, links and headings."""

import re
import shlex
from itertools import groupby, pairwise
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt

from tracker.cli.main import app

ROOT = Path(__file__).parents[2]
# Not every folder: a virtual environment in the clone has pages of its own.
FOLDERS = ("benchmarks", "demos", "docs", "models", "scripts", "tests", "tracker")
PAGES = sorted([*ROOT.glob("*.md"), *(p for name in FOLDERS for p in (ROOT / name).rglob("*.md"))])
LEAR = typer.main.get_command(app)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda p: p.relative_to(ROOT).as_posix())


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    """Code blocks in order. `info` is the language, which an indented block lacks."""
    return [token for token in tokens(page) if token.type in ("fence", "code_block")]


def inline(page, *kinds):
    return [part for token in tokens(page) for part in token.children or () if part.type in kinds]


def spans(page):
    """Code in running text and in tables."""
    return [part.content for part in inline(page, "code_inline")]


def links(page):
    return [
        part.attrGet("href") or part.attrGet("src") for part in inline(page, "link_open", "image")
    ]


def anchors(page):
    """As GitHub makes them from the headings."""
    titles = (text.content for mark, text in pairwise(tokens(page)) if mark.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def commands(script):
    """The words of each command of a shell script."""
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.shlex(line, posix=True, punctuation_chars="&|;")
        words.whitespace_split = True
        for is_operator, command in groupby(words, lambda word: word in ("&&", "&", "|", ";")):
            if not is_operator:
                yield list(command)


def options_of(command):
    """Each spelling of each option, with its parameter."""
    spellings = (
        (name, each) for each in command.params for name in each.opts + each.secondary_opts
    )
    return {name: parameter for name, parameter in spellings if name.startswith("-")}
