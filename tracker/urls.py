"""Telling a stream's URL from a path, and naming it without its credentials."""

import os
import re

# `Path` turns a URL's `://` into `:/`, and on Windows into `:\`. A drive has one letter.
SCHEME = r"([A-Za-z][\w+.-]+):[/\\]+"
# A login with no scheme, or with a mistyped one: "no such file" would print its password.
LOGIN = r"(?![A-Za-z]:[/\\]).*:.*@"
# If a password has an unescaped / ? or #, no part is known to be the host, and this fails.
PLAIN_URL = SCHEME + r"(?:[^/\\?#]*@)?([\w.-]+(?::\d+)?|\[[\w:.]+\](?::\d+)?)(?:[/\\?#][^@]*)?"


def is_url(source: str | os.PathLike[str]) -> bool:
    """Whether `source` reads as a URL, and not as a path into a folder that exists."""
    text = os.fspath(source)
    if not re.match(f"{SCHEME}|{LOGIN}", text):
        return False
    return not os.path.lexists(text) and not os.path.isdir(os.path.dirname(text))  # noqa: PTH112, PTH120


def redacted(source: str | os.PathLike[str]) -> str:
    """`source` for a message or a file. A path stays whole.

    Of a URL, only scheme, host and port are left: cameras also put passwords in the path and
    the query.
    """
    text = os.fspath(source)
    if not is_url(text):
        return text
    plain = re.fullmatch(PLAIN_URL, text)
    return f"{plain[1]}://{plain[2]}" if plain else "the stream"
