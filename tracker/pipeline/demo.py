"""The demo's clip, made from a still: a head that sways and turns, and a ball that passes by."""

import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from matplotlib import cbook

from tracker.media.frame import ArrayFrame, Frame
from tracker.media.read.photo import read_photo
from tracker.media.write.encoder import VideoWriter

# A US Navy photograph of Grace Hopper, in the public domain. Matplotlib ships it.
PORTRAIT = "grace_hopper.jpg"
HEAD = 270, 225  # its middle in the portrait
WIDTH, HEIGHT, RATE, FRAMES = 640, 480, 30, 150
BALL_RADIUS = 46


def write_clip(path: Path) -> None:
    with closing(VideoWriter(path, RATE)) as writer:
        for frame in clip_frames():
            writer.write(frame)


def clip_frames() -> Iterator[Frame]:
    """The clip ends as it starts, so that it loops."""
    portrait = read_photo(Path(str(cbook.get_sample_data(PORTRAIT, asfileobj=False))))
    y, x = np.indices(portrait.shape[:2], dtype=np.float32)
    # A bulge stands in for the head's depth: shifting the nearer parts further looks like a turn.
    depth = np.exp(-(((x - HEAD[0]) / 85) ** 2) - ((y - HEAD[1]) / 125) ** 2)
    for index in range(FRAMES):
        phase = 2 * math.pi * index / FRAMES
        turn, nod = 27 * math.sin(phase), 9 * math.sin(2 * phase)
        turned = cv2.remap(portrait, x - turn * depth, y - nod * depth, cv2.INTER_LINEAR)
        sway = cv2.getRotationMatrix2D(HEAD, -9 * math.sin(phase), 1.3 - 0.08 * math.cos(phase))
        sway[0, 2] += WIDTH / 2 - HEAD[0] + 24 * math.sin(phase)
        sway[1, 2] += HEIGHT / 2 - HEAD[1] + nod
        image = cv2.warpAffine(turned, sway, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
        _throw_ball(image, (index / FRAMES - 0.25) / 0.65)
        yield ArrayFrame(index, index / RATE, image)


def _throw_ball(image: np.ndarray, progress: float) -> None:
    """It enters at `progress` 0, is in front of the mouth at 0.5, and has left at 1."""
    x = -BALL_RADIUS + progress * (WIDTH + 2 * BALL_RADIUS)
    y = 0.66 * HEIGHT + 0.7 * HEIGHT * (progress - 0.5) ** 2
    for light in np.linspace(0, 1, 16).tolist():  # ever smaller and lighter discs shade it
        shift = 0.35 * BALL_RADIUS * light
        centre = round(16 * (x - shift)), round(16 * (y - shift))
        colour = 25 + 110 * light**2, 30 + 120 * light**2, 150 + 105 * light
        radius = round(16 * BALL_RADIUS * (1 - 0.9 * light))
        cv2.circle(image, centre, radius, colour, cv2.FILLED, cv2.LINE_AA, shift=4)
