"""Fetching HLS ourselves, because FFmpeg applies its TLS options to the first playlist only."""

import base64
import io
import re
import string
import urllib.request
from http.client import HTTPException, HTTPResponse
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urljoin, urlsplit

import av

from tracker.media.live.feed import STALL
from tracker.media.live.tls import tls_context
from tracker.media.read.decoder import open_container
from tracker.version import PROGRAM

PLAYLIST_START = b"#EXTM3U"
PLAYLIST_LINK = re.compile(r'^[^#\s].*?(?=\s*$)|(?<=URI=")[^"]*', re.MULTILINE)
# How FFmpeg marks the address of a segment that is encrypted with AES-128.
ENCRYPTED = "crypto+"


class PlaylistFetcher:
    """Fetches playlists, keys and segments, as PyAV's `io_open`.

    An `http:` address may lead to HTTPS, but an `https:` one never leads to HTTP.
    """

    def __init__(self, url: str, verify: bool) -> None:
        self.failure: Exception | None = None
        """The first one. FFmpeg is given an empty file, for it cannot take an exception."""
        self._passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        self.url = self._without_login(url)
        self._opener = urllib.request.build_opener(
            _SchemeGuard(allow_http=self.url.startswith("http:")),
            _RefusalCloser(),
            urllib.request.HTTPSHandler(context=tls_context(verify)),
            urllib.request.HTTPCookieProcessor(),
            urllib.request.HTTPDigestAuthHandler(self._passwords),
            urllib.request.HTTPBasicAuthHandler(self._passwords),
        )
        self._opener.addheaders = [("User-Agent", PROGRAM)]  # some servers refuse urllib's

    def __call__(self, url: str, flags: int, options: dict[str, str]) -> io.BytesIO:
        try:
            data = self._fetch(url.removeprefix(ENCRYPTED), options)
            return io.BytesIO(_decrypted(data, options) if url.startswith(ENCRYPTED) else data)
        except (OSError, HTTPException, ValueError, av.FFmpegError) as error:
            self.failure = self.failure or error
            if isinstance(error, HTTPError):
                error.close()
            return io.BytesIO()

    def _fetch(self, url: str, options: dict[str, str]) -> bytes:
        # Playlists may have blanks and accents in their links, which urllib refuses.
        request = urllib.request.Request(quote(self._without_login(url), string.punctuation))
        if "end_offset" in options:
            request.add_header(
                "Range", f"bytes={options['offset']}-{int(options['end_offset']) - 1}"
            )
        with self._opener.open(request, timeout=STALL) as response:
            start = response.read(len(PLAYLIST_START))
            if url == self.url and start != PLAYLIST_START:  # the rest may be endless
                raise ValueError("not a playlist")
            data = start + response.read()
        if start != PLAYLIST_START:
            return data
        # FFmpeg does not learn of a redirect, and would follow links from the old address.
        playlist = data.decode(errors="replace")
        return PLAYLIST_LINK.sub(lambda link: urljoin(response.url, link[0]), playlist).encode()

    def _without_login(self, url: str) -> str:
        """The login is remembered, and goes to its own host alone."""
        parts = urlsplit(url)
        login, _, host = parts.netloc.rpartition("@")
        if login:
            user, _, password = map(unquote, login.partition(":"))
            self._passwords.add_password(None, f"{parts.scheme}://{host}", user, password)
        return parts._replace(netloc=host).geturl()


class _SchemeGuard(urllib.request.BaseHandler):
    """Sees every request before it is sent, also after a redirect."""

    def __init__(self, allow_http: bool) -> None:
        self._allowed = ("HTTP", "HTTPS") if allow_http else ("HTTPS",)

    def default_open(self, request: urllib.request.Request) -> None:
        if request.type.upper() not in (*self._allowed, "DATA"):  # a key may be inline
            raise OSError(0, f"part of it is not served over {' or '.join(self._allowed)}")


class _RefusalCloser(urllib.request.BaseHandler):
    """urllib leaves a 401's connection open when it asks again with the password."""

    handler_order = 100

    def http_error_401(
        self, _: urllib.request.Request, response: HTTPResponse, *__: object
    ) -> None:
        response.close()


def _decrypted(segment: bytes, options: dict[str, str]) -> bytes:
    """FFmpeg has the cipher, and `options` has the key."""
    url = f"{ENCRYPTED}data:application/octet-stream;base64,{base64.b64encode(segment).decode()}"
    cipher = {name: options[name] for name in ("key", "iv")}
    with open_container(url, format="data", container_options=cipher) as container:
        return b"".join(map(bytes, container.demux()))
