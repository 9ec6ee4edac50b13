"""Results of people who do what a test tells them to."""

from dataclasses import replace

import numpy as np

from tests.clips import SCENE
from tests.kit import make_face, turn
from tracker import summarise
from tracker.face import Gaze
from tracker.media.frame import ArrayFrame
from tracker.pipeline.loop import run
from tracker.tables.tracks import tracks_of
from tracker.tables.writers import CsvWriter, Table

RATE = 25


def actor(
    id=0, *, pitch=0, yaw=0, roll=0, shut=0, left=None, smile=0, gaze=(0, 0, -1), scale=0.8, **rest
):
    """The pitch is about the head's own axis. `left` is the left eye, if it differs."""
    shapes = {"eyeBlinkRight": shut, "eyeBlinkLeft": shut if left is None else left}
    shapes |= dict.fromkeys(("mouthSmileRight", "mouthSmileLeft"), smile)
    direction = np.array(gaze) / np.linalg.norm(gaze)
    details = {
        "expression": shapes,
        "irises": np.full((2, 2), 100, np.float32),
        "change": 1.0,
        "gaze": Gaze(direction, 0.9) if shut < 0.7 else Gaze(np.full(3, np.nan), 0.0),
    }
    rotation = turn("z", roll) @ turn("y", yaw) @ turn("x", pitch)
    return make_face((128, 100), scale, id=id, rotation=rotation, **details | rest)


def lively(face, time):
    """With lids that drift a little, as no picture's do."""
    points = face.points.copy()
    points[[37, 44], 1] -= 0.05 * np.ptp(points[:, 0]) * (1 + np.sin(4 * time))
    return replace(face, points=points)


def played(scene, seconds, rate=RATE):
    """`scene` gives the faces at a time. Those with the usual `change` of 1 are made lively."""
    times = [n / rate for n in range(round(seconds * rate))]
    return [
        (ArrayFrame(n, time, SCENE), [lively(f, time) if f.change == 1 else f for f in scene(time)])
        for n, time in enumerate(times)
    ]


def summarised(frames, names=None):
    run(frames, [rows := Table()])
    return summarise(tracks_of(rows.take()), names)


def summary_of(scene, seconds=4, rate=RATE, names=None):
    return summarised(played(scene, seconds, rate), names)


def save(path, scene, seconds=4):
    path.parent.mkdir(parents=True, exist_ok=True)
    run(played(scene, seconds), [CsvWriter(path)])
    return path


def during(time, *periods):
    return float(any(start <= time + 1e-6 < end for start, end in periods))


def swing(time, start, period, cycles=1):
    """From 0 to 1 and back."""
    phase = 2 * np.pi * np.clip((time - start) / period, 0, cycles)
    return (1 - np.cos(phase)) / 2
