"""Media and results made for the tests."""

import csv
import subprocess
import sys
from fractions import Fraction

import cv2  # before av
import numpy as np
from matplotlib import cbook

from tracker.face import Face, Mode, Pose

import av  # isort: skip

RATE = 25
TICK = Fraction(1, 1000)
LEAR = [sys.executable, "-m", "tracker"]
SCENE = cv2.resize(
    cv2.imread(str(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)))[:400],
    (256, 200),
    interpolation=cv2.INTER_AREA,
)


def scenes(count):
    """The portrait, sliding to the right and back."""
    return [np.roll(SCENE, 20 - abs(n % 40 - 20), axis=1) for n in range(count)]


def write_clip(
    path,
    images,
    codec="libx264",
    *,
    times=None,
    pix_fmt="yuv420p",
    options=None,
    muxer=None,
    sound=None,
    beep=0.0,
    prepare=lambda stream: None,
):
    """`sound` is a codec: a second of silence and more, with a beep from `beep` seconds."""
    quality = {"crf": "14"} if codec in ("libx264", "libvpx-vp9") else {"qmax": "3"}
    with av.open(f"file:{path}", "w", options=muxer or {}) as output:
        stream = output.add_stream(codec, RATE, quality | (options or {}))
        encoder = stream.codec_context
        encoder.height, encoder.width = images[0].shape[:2]
        encoder.pix_fmt, encoder.thread_type = pix_fmt, "FRAME"
        if times is not None:
            encoder.time_base = TICK
        prepare(stream)
        seconds = max(len(images) / RATE, times[-1] if times else 0)
        packets = _beep(output, sound, beep, seconds + 1) if sound else []
        for number, image in enumerate(images):
            form = "bgra" if image.shape[2] == 4 else "bgr24"
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), form)
            frame.pts = number if times is None else round(times[number] / TICK)
            frame.time_base = Fraction(1, RATE) if times is None else TICK
            output.mux(stream.encode(frame))
            while packets and packets[0].pts * packets[0].time_base <= frame.time:
                output.mux(packets.pop(0))
        output.mux(stream.encode(None) + packets)
    return path


def _beep(output, codec, start, length):
    stream = output.add_stream(codec, 48000, layout="mono")
    time = np.arange(round(length * 48000)) / 48000
    wave = 0.5 * np.sin(2 * np.pi * 1000 * time) * ((time >= start) & (time < start + 0.1))
    frame = av.AudioFrame.from_ndarray(wave[None].astype(np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts, frame.time_base = 48000, 0, Fraction(1, 48000)
    return stream.encode(frame) + stream.encode(None)


def cut(path, share=0.6):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    return path


def difference(image, other):
    assert image.shape == other.shape
    return cv2.absdiff(image, np.ascontiguousarray(other)).mean()


def made_up_face(id=0, score=0.9, angles=(0.1, -0.3, 0.2), mode=Mode(2, 0, 1, 1)):  # noqa: B008
    """`angles` are pitch, yaw and roll in radians."""
    random = np.random.default_rng(id)
    x, y, z = (cv2.Rodrigues(axis)[0] for axis in np.diag(angles))
    return Face(
        id=id,
        points=random.uniform(70, 150, (68, 2)).astype(np.float32),
        confidence=random.uniform(0, 1, 68).astype(np.float32),
        visibility=np.full(68, np.nan if mode is None else 0.75, np.float32),
        score=score,
        mode=mode,
        pose=Pose(x @ y @ z, np.array([10.0, -20, 500])),
    )


def lear(*arguments, **options):
    done = subprocess.run([*LEAR, *map(str, arguments)], capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr
    return done


def table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def visible(folder):
    """The files that a user sees in `folder`."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in names if ".lear/" not in name)
