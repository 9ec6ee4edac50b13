"""Make the README's animation from the demo's clip: python -m scripts.animate_readme [GIF]."""

import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from tracker import Tracker
from tracker.live.view import View
from tracker.media.frame import ArrayFrame, Frame
from tracker.pipeline.demo import clip_frames
from tracker.tracking.offline import track_ahead

WINDOW = np.s_[50:430, 125:495]  # the part of the clip that is shown
MARGIN = 150  # pixels added on the right, for the expression bars
STEP, MILLISECONDS = 5, 120  # a GIF is large: one frame in five is kept, and shown this long
GREYS, COLOURS = 16, 64
LEAR_VIEW = range(120, 144)  # these frames show the regions and votes
LIMIT = 1_500_000  # bytes


def muted(frame: Frame) -> Frame:
    """In a few greys and without grain: the overlay stands out, and the file is half the size."""
    grey = cv2.bilateralFilter(cv2.cvtColor(frame.image, cv2.COLOR_BGR2GRAY), 9, 18, 4)
    levels = np.round(grey / 255 * (GREYS - 1)) * 235 / (GREYS - 1)
    widened = np.pad(levels.astype(np.uint8), ((0, 0), (0, MARGIN)))
    return ArrayFrame(frame.index, frame.time, widened)


def shared_palette(pictures: np.ndarray) -> Image.Image:
    """A ramp of greys, then the overlay's colours. One for all frames, so that none flickers."""
    coloured = Image.fromarray(pictures[np.ptp(pictures, axis=2) > 12][None]).quantize(COLOURS)
    coloured.putpalette([*np.arange(0, 256, 4).repeat(3).tolist(), *coloured.getpalette()])
    return coloured


def main(path: str = "docs/demo.gif") -> None:
    frames = (ArrayFrame(frame.index, frame.time, frame.image[WINDOW]) for frame in clip_frames())
    pictures = []
    for frame, faces in track_ahead(Tracker(explain=True), frames):
        if frame.index % STEP == 0:
            view = View(mirrored=False, lear=frame.index in LEAR_VIEW)
            (face,) = faces
            yaw, pitch, roll = map(round, (face.pose.yaw, face.pose.pitch, face.pose.roll))
            readings = [f"yaw {yaw:+}  pitch {pitch:+}  roll {roll:+}"]
            shown = view.render(muted(frame), faces, readings, expression=face.expression)
            pictures.append(shown[..., ::-1])
    palette = shared_palette(np.vstack(pictures))
    first, *rest = (
        Image.fromarray(picture).quantize(palette=palette, dither=Image.Dither.NONE)
        for picture in pictures
    )
    first.save(
        path, save_all=True, append_images=rest, duration=MILLISECONDS, loop=0, optimize=False
    )
    size = Path(path).stat().st_size
    print(f"{path}: {size:,} bytes")
    if size > LIMIT:
        sys.exit(f"That is over {LIMIT:,}: lower GREYS.")


if __name__ == "__main__":
    main(*sys.argv[1:])
