from pathlib import Path

import pytest

from tests.clips import lear, scenes, visible, write_clip
from tests.systems import only_windows
from tracker.cli.paths import expanded


@pytest.mark.parametrize(
    ("argument", "names"),
    [
        ("*.mp4", ["a [1].mp4", "a 1.mp4"]),
        ("a [1].mp?", ["a [1].mp4"]),
        ("a [1].mp4", ["a [1].mp4"]),
        ("*.avi", ["*.avi"]),
    ],
)
def test_wildcards_are_expanded_and_brackets_are_none(tmp_path, monkeypatch, argument, names):
    monkeypatch.chdir(tmp_path)
    for name in ("a 1.mp4", "a [1].mp4", "b.png"):
        Path(name).touch()
    assert expanded(argument) == sorted(names)


def test_the_home_folder_is_expanded_and_a_password_is_not():
    assert expanded("~") == [str(Path.home())]
    url = "rtsp://ada:pa$$%%word*@127.0.0.1/live?a=1"
    assert expanded(url) == [url]


@only_windows
def test_the_command_expands_what_the_shell_has_not(tmp_path):
    write_clip(tmp_path / "a.mp4", scenes(2))
    lear("track", tmp_path / "*.mp4", "-o", tmp_path / "out", "--no-overlay")
    assert visible(tmp_path / "out") == ["a.csv"]
