"""Faces made by hand, a fake camera, a stream on loopback, and the command as a process."""

import base64
import csv
import struct
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np

from tracker import Face, Mode, Pose
from tracker.pose.model import head_model

LEAR = [sys.executable, "-m", "tracker"]


def lear(*arguments, **options):
    command = [*LEAR, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def packets(receiver):
    """What has arrived since the last call."""
    found = []
    with suppress(BlockingIOError):
        while True:
            found.append(struct.unpack("<6d", receiver.recv(100)))
    return found


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def turn(axis, degrees):
    return cv2.Rodrigues(np.radians(degrees) * np.eye(3)["xyz".index(axis)])[0]


def make_face(centre=(320, 240), scale=1.5, *, id=0, rotation=None, at=(0, 0, 600), **fields):
    usual = {
        "points": (head_model().basis[0, :2].T * scale + centre).astype(np.float32),
        "confidence": np.ones(68, np.float32),
        "visibility": np.ones(68, np.float32),
        "score": 0.9,
        "mode": Mode(1, 0, 0, 1),
        "pose": Pose(np.eye(3) if rotation is None else rotation, np.array(at, float)),
    }
    return Face(id=id, **usual | fields)


class FakeCamera:
    """Stands in for `cv2.VideoCapture`. It has one mode, whatever it is asked for."""

    def __init__(self, image, rate=100):
        self.image, self.rate = image, rate
        self.plugged, self.busy = True, False
        self.running = threading.Event()
        self.running.set()
        self.asked = []
        self.backend = cv2.CAP_V4L2
        self.handles = self.given = 0

    def __call__(self, index):
        self.handles += 1
        self.opened = self.plugged and index == 0
        return self

    def isOpened(self):
        return self.opened

    def set(self, setting, value):
        self.asked.append((setting, value))
        return True

    def get(self, setting):
        fourcc = cv2.VideoWriter.fourcc(*"YUYV")
        told = {
            cv2.CAP_PROP_FPS: self.rate,
            cv2.CAP_PROP_FOURCC: fourcc,
            cv2.CAP_PROP_BACKEND: self.backend,
        }
        return float(told.get(setting, 0))

    def read(self):
        self.running.wait()
        time.sleep(1 / self.rate)
        if self.busy or not self.plugged:
            return False, None
        self.given += 1
        image = self.image.copy()
        image[0, 0, :2] = divmod(self.given, 256)
        return True, image

    def release(self):
        self.handles -= 1

    @staticmethod
    def number_of(frame):
        return int(frame.image[0, 0, 0]) * 256 + int(frame.image[0, 0, 1])


class StreamServer(ThreadingHTTPServer):
    """An IP camera: MJPEG over HTTP behind a password. It also serves `file` as /file.mp4."""

    def __init__(self, image, file):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.jpeg, self.file = cv2.imencode(".jpg", image)[1].tobytes(), file
        self.frames_per_connection = 10**6
        self.connections = 0
        self.stalled = self.offline = False
        self.closed = threading.Event()
        self.name = f"http://127.0.0.1:{self.server_port}"
        self.url = self.name.replace("//", "//ada:hunter2@")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] != f"Basic {base64.b64encode(b'ada:hunter2').decode()}":
            self._answer(401, {"WWW-Authenticate": 'Basic realm="camera"', "Content-Length": 0})
        elif self.path == "/file.mp4":
            self._answer(200, {"Content-Length": self.server.file.stat().st_size})
            self.wfile.write(self.server.file.read_bytes())
        elif self.server.offline:
            self._answer(
                200, {"Content-Type": "image/jpeg", "Content-Length": len(self.server.jpeg)}
            )
            self.wfile.write(self.server.jpeg)
        else:
            self.server.connections += 1
            self._answer(200, {"Content-Type": "multipart/x-mixed-replace; boundary=next"})
            with suppress(ConnectionError):
                self._stream(self.server)

    def _stream(self, server):
        part = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n"
        for _ in range(server.frames_per_connection):
            if server.closed.wait(0.02):
                return
            if not server.stalled:
                self.wfile.write(part % (len(server.jpeg), server.jpeg))

    def _answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass
