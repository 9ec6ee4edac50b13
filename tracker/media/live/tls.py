"""Checking the certificates of HTTPS and RTSPS streams."""

import io
import re
import ssl
import urllib.request
from http.client import HTTPException
from urllib.parse import unquote, urljoin, urlsplit

import certifi

from tracker.media.live.feed import STALL

PLAYLIST_LINK = re.compile(r'^[^#\s].*?(?=\s*$)|(?<=URI=")[^"]*', re.MULTILINE)


def tls_options(verify: bool) -> dict[str, str]:
    """For FFmpeg, whose wheels for Linux do not know where the system keeps its authorities."""
    return {"tls_verify": "1", "ca_file": _authorities()} if verify else {"tls_verify": "0"}


class PlaylistFetcher:
    """Fetches the playlists and segments of HLS over HTTPS, as PyAV's `io_open`.

    FFmpeg applies its TLS options to the first playlist only.
    """

    def __init__(self, url: str, verify: bool) -> None:
        self.failure: Exception | None = None
        """The first one. FFmpeg is given an empty file, for it cannot take an exception."""
        context = ssl.create_default_context()
        context.load_verify_locations(_authorities())
        if not verify:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        parts, passwords = urlsplit(url), urllib.request.HTTPPasswordMgrWithDefaultRealm()
        login, _, host = parts.netloc.rpartition("@")
        if login:
            user, _, password = map(unquote, login.partition(":"))
            passwords.add_password(None, f"https://{host}", user, password)
        self.url = parts._replace(netloc=host).geturl()
        """Without the login, which goes to its own host alone."""
        self._opener = urllib.request.build_opener(
            urllib.request.HTTPSHandler(context=context),
            urllib.request.HTTPCookieProcessor(),
            urllib.request.HTTPDigestAuthHandler(passwords),
            urllib.request.HTTPBasicAuthHandler(passwords),
        )

    def __call__(self, url: str, flags: int, options: dict[str, str]) -> io.BytesIO:
        try:
            return io.BytesIO(self._fetch(url, options))
        except (OSError, HTTPException, ValueError) as error:
            self.failure = self.failure or error
            return io.BytesIO()

    def _fetch(self, url: str, options: dict[str, str]) -> bytes:
        if not url.startswith("https://"):
            raise OSError(0, "its segments are encrypted, or not served over HTTPS")
        request = urllib.request.Request(url)
        if "end_offset" in options:
            request.add_header(
                "Range", f"bytes={options['offset']}-{int(options['end_offset']) - 1}"
            )
        with self._opener.open(request, timeout=STALL) as response:
            data = response.read()
        if not data.startswith(b"#EXTM3U"):
            return data
        # FFmpeg does not learn of a redirect, and would follow links from the old address.
        return PLAYLIST_LINK.sub(
            lambda link: urljoin(response.url, link[0]), data.decode()
        ).encode()


def _authorities() -> str:
    return ssl.get_default_verify_paths().cafile or certifi.where()
