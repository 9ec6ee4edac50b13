"""Network streams, through PyAV."""

import errno
import logging
import ssl
import zlib
from collections import deque
from collections.abc import Generator
from contextlib import suppress
from typing import Any
from urllib.error import HTTPError, URLError

import av
from av.container import InputContainer

from tracker.errors import CameraError, MediaError
from tracker.media.frame import Frame
from tracker.media.live.feed import STALL, Source
from tracker.media.live.hls import PlaylistFetcher
from tracker.media.live.tls import tls_options
from tracker.media.read.decoder import DECODER_OPTIONS, Decoder, open_container
from tracker.urls import redacted

OPTIONS = {
    "analyzeduration": "500000",  # FFmpeg would watch for 5 s before the first frame
    "rtsp_flags": "prefer_tcp",  # UDP loses parts of pictures, and firewalls stop it
    # HLS: connections that are kept cannot be the fetcher's, and PyAV aborts when one fails.
    "http_persistent": "0",
    "http_multiple": "0",
}
SEGMENTED = ("hls", "dash")  # these deliver seconds of video at once
REMEMBERED = 4000  # frames: a minute's worth, which is more than a playlist offers again
ENDED = "%s: the broadcast has ended"
BROKEN = "the stream broke off; check the sender and the network"
REFUSED = "access refused; check the user and password, with @ : / # written %40 %3A %2F %23"
UNTRUSTED = "its certificate is not trusted; for a self-signed camera use --no-verify"

log = logging.getLogger(__name__)


class Stream(Source):
    """Anything at a URL that FFmpeg plays: RTSP, MJPEG over HTTP, HLS, or a plain file.

    `verify` says whether certificates are checked.
    """

    def __init__(self, url: str, verify: bool) -> None:
        self.name = redacted(url)
        self._url, self._verify = url, verify
        self._fetcher: PlaylistFetcher | None = None
        self._playing = self._has_played = self._is_broadcast = False
        self._shown: deque[tuple[int, int]] = deque(maxlen=REMEMBERED)

    def frames(self) -> Generator[Frame, None, None]:
        self._playing, self._fetcher = False, None
        failure: Exception | None = None
        try:
            with self._connect() as container:
                ended = yield from self._play(container)
        except av.FFmpegError as error:
            failure, ended = error, False
        except MediaError as error:  # a server that is starting up may have no video yet
            raise CameraError(error) from None
        failure = (self._fetcher and self._fetcher.failure) or failure
        if self._playing and self._is_broadcast and self._playlist_has_ended():
            log.info(ENDED, self.name)
        elif failure or not ended:
            # Raised out here, so that it keeps no link to FFmpeg's error, which quotes the URL.
            raise CameraError(f"{self.name}: {self._explained(failure)}")

    def _playlist_has_ended(self) -> bool:
        """FFmpeg stops alike at a broadcast's end and at an outage. An ended one has a duration."""
        with suppress(av.FFmpegError), self._connect() as container:
            return bool(container.duration)
        return False

    def _connect(self) -> InputContainer:
        if not self._url.lower().startswith(("http:", "https:")):
            return _open(self._url, tls_options(self._verify))
        others = ",".join(av.formats_available.difference(SEGMENTED))
        with suppress(av.ArgumentError):  # as FFmpeg refuses a playlist, before it follows it
            return _open(self._url, tls_options(self._verify) | {"format_whitelist": others})
        self._fetcher = PlaylistFetcher(self._url, self._verify)
        return _open(self._fetcher.url, {}, format="hls", io_open=self._fetcher)

    def _play(self, container: InputContainer) -> Generator[Frame, None, bool]:
        """The frames of one connection. Returns whether their end is the end of the stream."""
        form = container.format.name
        segmented = form in SEGMENTED
        # A playlist's size is its own, and some MJPEG cameras announce a huge one.
        finite = bool(container.duration or (container.size and not segmented and form != "mpjpeg"))
        if self._has_played and finite:
            if segmented:
                log.info(ENDED, self.name)
            return segmented  # anything else is a stand-in, such as a "no signal" picture
        decoder = Decoder(container, self.name, low_latency=True)
        self.rate, self.encoding = decoder.rate, decoder.stream.codec_context.name
        self.finite, self.paced = finite, finite or segmented
        self._is_broadcast = segmented and not finite
        replayed = set(self._shown)  # a playlist is joined some segments before its end
        for frame in decoder.frames():
            if segmented:
                mark = _fingerprint(frame, decoder.timeline.first_timestamp or 0)
                if mark in replayed:
                    continue
                self._shown.append(mark)
            self._playing = self._has_played = True
            yield frame
        return finite

    def _explained(self, error: BaseException | None) -> str:
        if isinstance(error, URLError) and isinstance(error.reason, OSError):
            error = error.reason
        if isinstance(error, ssl.SSLCertVerificationError):
            return UNTRUSTED
        if isinstance(error, av.ExitError | TimeoutError):
            return "stalled; check the sender and the network"
        if error is None or self._playing:
            return BROKEN
        if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
            return REFUSED
        may_use_tls = self._url.lower().startswith(("http:", "https:", "rtsps:", "rtmps:"))
        if may_use_tls and self._verify and getattr(error, "errno", None) == errno.EIO:
            return f"the host is unknown, or {UNTRUSTED}"  # FFmpeg has one code for both
        cause = f"HTTP error {error.code}" if isinstance(error, HTTPError) else None
        cause = cause or getattr(error, "strerror", None) or "no proper answer"
        return f"{cause}; check the address, and that the stream is running"


def _open(url: str, options: dict[str, str], **more: Any) -> InputContainer:
    return open_container(
        url,
        options=DECODER_OPTIONS,
        container_options=OPTIONS | options,
        timeout=(2 * STALL, STALL),
        **more,
    )


def _fingerprint(frame: Frame, first_timestamp: float) -> tuple[int, int]:
    """The time alone would not do: a sender that restarts uses its timestamps again."""
    ticks = round((first_timestamp + frame.time) * 90000)
    return ticks, zlib.crc32(frame.pixels[::16, ::16].tobytes())
