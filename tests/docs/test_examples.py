"""Every example in the docs runs. One of a kind that is not known here fails."""

import argparse
import contextlib
import importlib.util
import inspect
import io
import re
import runpy
import sys
import tomllib
from pathlib import Path
from unittest import mock

import pytest
from typer.testing import CliRunner

import tracker
from tests.docs.pages import LEAR, PAGES, ROOT, blocks, commands, each_page, options_of, spans
from tracker.cli.main import app

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
OTHER_PROGRAMS = {"dask", "jq", "mypy", "ruff", "srun"}
# A command in running text is whole if it says where its results go, and has no PLACEHOLDER.
WHOLE_COMMANDS = sorted(
    {
        span
        for page in PAGES
        for span in spans(page)
        if span.startswith("lear ") and " -o " in span and span.islower()
    }
)


class Parsed(Exception):
    pass


def run_module(name, arguments):
    """One that needs the research data is run only until it has parsed its arguments."""
    parse = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser):
        raise Parsed(parse(parser))

    with mock.patch.object(sys, "argv", [name, *arguments]):
        source = Path(importlib.util.find_spec(name).origin)
        if "parse_args" in source.read_text(encoding="utf-8"):
            stop = mock.patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop)
            with stop, pytest.raises(Parsed):
                runpy.run_path(str(source), run_name="__main__")
        elif any(argument.startswith("$") for argument in arguments):
            runpy.run_path(str(source))  # it has no parser, so it is only imported
        else:
            runpy.run_path(str(source), run_name="__main__")


def run_command(words):
    match words:
        case ["lear", *arguments]:
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert result.exit_code == 0, f"{' '.join(words)}\n{result.output}"
        case ["unshare", "-n", *rest]:
            run_command(rest)
        case ["python", "-m", "pytest"]:
            pass
        case ["python", "-m", name, *arguments]:
            run_module(name, arguments)
        case ["pip", "install", "torch", "--index-url", _]:
            pass
        case ["pip", "install", *_, target]:
            extras = re.fullmatch(r"\.(?:\[(.+)\])?", target)[1]
            assert not extras or set(extras.split(",")) <= set(PROJECT["optional-dependencies"])
        case [assignment] if re.match(r"\w+=", assignment):
            pass
        case [program, *rest]:
            assert program in OTHER_PROGRAMS and "lear" not in rest, f"cannot check {words}"


def run_examples(page):
    """They share a folder and their variables, as they do for a reader who goes down the page."""
    variables = {}
    for block in blocks(page):
        if block.info == "python":
            code = compile("\n" * (block.map[0] + 1) + block.content, page, "exec")
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(code, variables)
            assert printed.getvalue() or "print(" not in block.content, "its loop never ran"
        elif block.info == "sh":
            for words in commands(block.content):
                run_command(words)
        else:
            assert block.info in ("csv", "text"), f"line {block.map[0] + 1}: name its language"
            assert not re.search(r"\b(lear|import) ", block.content), "this is code, not data"


@each_page
def test_a_page_s_examples_run(page, workspace):
    run_examples(page)


@pytest.mark.parametrize("span", WHOLE_COMMANDS)
def test_a_whole_command_in_running_text_runs(span, workspace):
    for words in commands(span):
        run_command(words)


@each_page
def test_parts_of_commands_in_running_text_are_real(page, workspace):
    anywhere = [LEAR, *LEAR.commands.values()]
    for span in spans(page):
        first, *rest = words = span.split()
        if span.startswith(("python ", "unshare ", "pip ")):
            run_command(words)
        elif first == "lear" or first.startswith("--"):
            named = first == "lear" and rest and not rest[0].startswith("-")
            meant = [LEAR.commands[rest[0]]] if named else anywhere
            options = {word for word in words if re.match(r"--?[a-z]", word)}
            assert any(options <= options_of(command).keys() for command in meant), span


@each_page
def test_calls_in_running_text_have_real_keywords(page):
    for span in spans(page):
        name = span.partition("(")[0]
        if name in tracker.__all__ and (keywords := re.findall(r"[(,] ?(\w+)=", span)):
            inspect.signature(getattr(tracker, name)).bind_partial(**dict.fromkeys(keywords))


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nlear track talk.mp4 -o out --no-such-option\n```",
        "```sh\nlear track absent.mp4 -o out\n```",
        "```sh\nlear train absent/\n```",
        "```sh\nsudo lear demo\n```",
        "```bash\nlear demo\n```",
        "```text\nlear demo\n```",
        "    lear demo",
        "1. In a list:\n\n   ```python\n   assert False\n   ```",
        "```python\nfor face in []:\n    print(face)\n```",
    ],
)
def test_no_example_escapes(text, workspace):
    Path("page.md").write_text(text)
    with pytest.raises(AssertionError):
        run_examples(Path("page.md"))
