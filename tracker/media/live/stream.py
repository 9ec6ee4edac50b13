"""Network streams, through PyAV."""

from collections.abc import Generator

import av

from tracker.errors import CameraError, MediaError
from tracker.media.frame import Frame
from tracker.media.live.feed import STALL, Source
from tracker.media.read.decoder import DECODER_OPTIONS, Decoder
from tracker.urls import redacted

OPTIONS = {
    "analyzeduration": "500000",  # FFmpeg would watch for 5 s before the first frame
    "rtsp_flags": "prefer_tcp",  # UDP loses parts of pictures, and firewalls stop it
}
SEGMENTED = ("hls", "dash")  # these deliver seconds of video at once
BROKEN = "the stream broke off; check the sender and the network"


class Stream(Source):
    """Anything at a URL that FFmpeg plays: RTSP, MJPEG over HTTP, HLS, or a plain file."""

    def __init__(self, url: str) -> None:
        self.name = redacted(url)
        self._url = url

    def frames(self) -> Generator[Frame, None, None]:
        decoder = None
        try:
            with av.open(
                self._url,
                "r",
                options=DECODER_OPTIONS,
                container_options=OPTIONS,
                metadata_errors="replace",
                timeout=(2 * STALL, STALL),
            ) as container:
                decoder = Decoder(container, self.name, low_latency=True)
                self.rate, self.encoding = decoder.rate, decoder.stream.codec_context.name
                form = container.format.name
                # Some MJPEG cameras announce a huge size to keep the connection open.
                self.finite = bool(container.duration or (container.size and form != "mpjpeg"))
                self.paced = self.finite or form in SEGMENTED
                yield from decoder.frames()
        except av.FFmpegError as error:
            problem = _explained(error, playing=bool(decoder and decoder.decoded))
        except MediaError as error:  # a server that is starting up may have no video yet
            raise CameraError(error) from None
        else:
            if self.finite:
                return
            problem = BROKEN
        # Raised out here, so that it keeps no link to FFmpeg's error, which quotes the URL.
        raise CameraError(f"{self.name}: {problem}")


def _explained(error: av.FFmpegError, playing: bool) -> str:
    if isinstance(error, av.ExitError | TimeoutError):
        return "stalled; check the sender and the network"
    if playing:
        return BROKEN
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return "access refused; check the user and password, with @ : / # written %40 %3A %2F %23"
    return f"{error.strerror}; check the address, and that the stream is running"
