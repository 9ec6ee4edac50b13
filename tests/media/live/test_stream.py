"""HLS and certificates, against servers on loopback."""

import base64
import contextlib
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from tests.clips import scenes, write_clip
from tracker import CameraError, open_camera
from tracker.media.live.stream import Stream

LOGIN = f"Basic {base64.b64encode(b'ada:hunter@2').decode()}"
TRUSTED, UNKNOWN = trustme.CA(), trustme.CA()


class Broadcast(ThreadingHTTPServer):
    """HLS behind a password, with segments of ten frames, of which `published` are listed."""

    def __init__(self, folder, certificate):
        super().__init__(("127.0.0.1", 0), Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        scheme = "https" if certificate else "http"
        self.root = f"{scheme}://ada:hunter%402@127.0.0.1:{self.server_port}"
        self.url = f"{self.root}/live/a.m3u8"
        self.folder, self.segments_at = folder, ""
        self.published, self.ended, self.down = 3, False, False
        self.requests = []

    def playlist(self):
        lines = ["#EXTM3U", "#EXT-X-TARGETDURATION:1", "#EXT-X-MEDIA-SEQUENCE:0"]
        lines += [f"#EXTINF:0.4,\n{self.segments_at}a{n}.ts" for n in range(self.published)]
        return "\n".join([*lines, "#EXT-X-ENDLIST\n" if self.ended else ""]).encode()

    def handle_error(self, *_):
        pass  # clients hang up


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        folder, _, name = self.path.rpartition("/")
        if self.server.down:
            self.answer(503)
        elif self.headers["Authorization"] != LOGIN:
            self.answer(401, **{"WWW-Authenticate": 'Basic realm="camera"'})
        elif folder != "/live":
            self.answer(302 if name == "moved" else 404, Location="/live/a.m3u8")
        elif name == "a.m3u8":
            self.answer(200, self.server.playlist(), **{"Content-Type": "audio/mpegurl"})
        else:
            self.answer(200, (self.server.folder / name).read_bytes())

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        self.server.requests.append(self.requestline)


@pytest.fixture(scope="module")
def segments(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hls")
    options = {"g": "10", "bf": "0", "sc_threshold": "0"}
    write_clip(folder / "a.m3u8", scenes(60), options=options, muxer={"hls_time": "0.4"})
    return folder


@pytest.fixture
def serve(segments, tmp_path, monkeypatch, impatient):
    TRUSTED.cert_pem.write_to_path(tmp_path / "trusted.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "trusted.pem"))
    with contextlib.ExitStack() as stack:

        def serve(authority=None, host="127.0.0.1"):
            server = stack.enter_context(
                Broadcast(segments, authority and authority.issue_cert(host))
            )
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield serve


@pytest.mark.parametrize("authority", [None, TRUSTED], ids=["http", "https"])
def test_live_hls_goes_on_after_an_outage_shows_nothing_twice_and_ends(serve, authority):
    server = serve(authority)
    stream, shown = Stream(server.url, verify=True), []

    def play(**changes):
        for frame in stream.frames():
            shown.append(frame)
            vars(server).update(changes)

    with pytest.raises(CameraError, match="broke off"):
        play(down=True)
    assert len(shown) >= 20 and not stream.finite
    server.published, server.down = 4, False
    play(published=6, ended=True)
    assert len(shown) == 60
    assert list(stream.frames()) == []


def test_live_hls_that_stays_down_is_an_error(serve):
    server = serve()
    frames = open_camera(server.url, retry=0.2)
    server.down = True
    with pytest.raises(CameraError, match="gave up"):
        list(frames)


@pytest.mark.parametrize("path", ["/live/a.m3u8", "/moved", "/live/a0.ts"])
@pytest.mark.parametrize(("authority", "verify"), [(TRUSTED, True), (UNKNOWN, False)])
def test_a_certificate_that_is_trusted_or_waived_plays(serve, path, authority, verify):
    server = serve(authority)
    server.ended = True
    assert len(list(Stream(server.root + path, verify).frames())) == (10 if ".ts" in path else 30)


@pytest.mark.parametrize("scheme", ["https", "rtsps"])
@pytest.mark.parametrize(("authority", "host"), [(UNKNOWN, "127.0.0.1"), (TRUSTED, "other.test")])
def test_nothing_is_sent_to_a_server_with_a_bad_certificate(serve, scheme, authority, host):
    server = serve(authority, host)
    url = server.url.replace("https", scheme)
    with pytest.raises(CameraError, match=r"not trusted.*--no-verify"):
        open_camera(url)
    assert not server.requests
    with contextlib.suppress(CameraError):  # it speaks no RTSP
        open_camera(url, verify=False).close()
    assert server.requests


@pytest.mark.parametrize(("authority", "cause"), [(UNKNOWN, "not trusted"), (None, "not served")])
def test_the_segments_of_a_secure_playlist_are_secure_too(serve, authority, cause):
    server, other = serve(TRUSTED), serve(authority)
    server.segments_at = other.root.replace("ada:hunter%402@", "") + "/live/"
    server.ended = True
    with pytest.raises(CameraError, match=cause):
        open_camera(server.url)
    assert not other.requests
