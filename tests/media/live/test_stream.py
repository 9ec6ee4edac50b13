"""HLS and certificates, against servers on loopback."""

import base64
import contextlib
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest
import trustme
from cryptography.hazmat.primitives import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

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
        self.moved_to, self.key, self.is_open = "/live/a.m3u8", "", False
        self.requests, self.logins = [], []

    def playlist(self):
        lines = ["#EXTM3U", "#EXT-X-TARGETDURATION:1", "#EXT-X-MEDIA-SEQUENCE:0", self.key]
        lines += [f"#EXTINF:0.4,\n{self.segments_at}a{n}.ts" for n in range(self.published)]
        return "\n".join([*lines, "#EXT-X-ENDLIST\n" if self.ended else ""]).encode()

    def handle_error(self, *_):
        pass  # clients hang up


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        folder, _, name = unquote(self.path).rpartition("/")
        self.server.logins.append(self.headers["Authorization"])
        if self.server.down:
            self.answer(503)
        elif self.headers["Authorization"] != LOGIN and not self.server.is_open:
            self.answer(401, **{"WWW-Authenticate": 'Basic realm="camera"'})
        elif folder != "/live":
            self.answer(302 if name == "moved" else 404, Location=self.server.moved_to)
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


@pytest.fixture(params=["redirect", "segments"])
def lead(request):
    """Makes one server's playlist lead to another server, in either way that it can."""

    def lead(server, other):
        server.ended = other.ended = True
        other.is_open = True
        address = f"{other.root.replace('ada:hunter%402@', '')}/live/"
        if request.param == "segments":
            server.segments_at = address
            return server.url
        server.moved_to = f"{address}a.m3u8"
        return f"{server.root}/moved"

    return lead


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (TRUSTED, UNKNOWN, "not trusted"),
        (None, UNKNOWN, "not trusted"),
        (TRUSTED, None, "not served over HTTPS"),
    ],
    ids=["https to untrusted", "http to untrusted", "https to http"],
)
def test_nothing_is_fetched_from_an_unsafe_second_server(serve, lead, first, second, cause):
    server, other = serve(first), serve(second)
    with pytest.raises(CameraError, match=cause):
        open_camera(lead(server, other))
    # FFmpeg follows a redirect to plain HTTP, but only to learn that a playlist is there.
    allowed = [] if second else ["GET /live/a.m3u8 HTTP/1.1"]
    assert other.requests in ([], allowed) and not any(other.logins)


@pytest.mark.parametrize(("authority", "verify"), [(TRUSTED, True), (UNKNOWN, False)])
def test_http_that_leads_to_https_plays(serve, lead, authority, verify):
    server, other = serve(), serve(authority)
    assert len(list(Stream(lead(server, other), verify).frames())) == 30
    assert not any(other.logins)


def test_a_playlist_cannot_name_a_local_file(serve, segments):
    server = serve()
    server.segments_at, server.ended = f"{segments.as_uri()}/", True
    with pytest.raises(CameraError):
        open_camera(server.url)


@pytest.mark.parametrize("authority", [None, TRUSTED], ids=["http", "https"])
def test_encrypted_segments_with_odd_names_play(serve, segments, tmp_path, authority):
    key = bytes(range(16))
    (tmp_path / "key").write_bytes(key)
    for number in range(3):
        padder = padding.PKCS7(128).padder()
        plain = padder.update((segments / f"a{number}.ts").read_bytes()) + padder.finalize()
        cipher = Cipher(algorithms.AES(key), modes.CBC(number.to_bytes(16))).encryptor()
        (tmp_path / f"é a{number}.ts").write_bytes(cipher.update(plain))
    server = serve(authority)
    server.folder, server.segments_at, server.ended = tmp_path, "é ", True
    server.key = '#EXT-X-KEY:METHOD=AES-128,URI="key"'
    assert len(list(Stream(server.url, verify=True).frames())) == 30
