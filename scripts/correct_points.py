"""A small editor for `.pts` files: python -m scripts.correct_points FOLDER

Drag the points, and close the window to save them and go on. Ctrl-C in the terminal stops.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.backend_bases import MouseButton, MouseEvent

from tracker.atomic import atomic_write
from tracker.errors import LearError
from tracker.markup import CLOSED_CONTOURS, OPEN_CONTOURS
from tracker.tables.writers import pts_text
from tracker.training.data.datasets import all_files, read_dataset

CONTOURS = [*map(list, OPEN_CONTOURS), *([*ring, ring[0]] for ring in CLOSED_CONTOURS)]
REACH = 12  # screen pixels within which a click takes hold of a point


class Editor:
    """A window in which the mouse moves `points`."""

    def __init__(self, title: str, image: np.ndarray, points: np.ndarray) -> None:
        self.points = points.copy()
        self._held: int | None = None
        figure, self._axes = plt.subplots(num=title, figsize=(9, 9), layout="constrained")
        self._axes.imshow(image[..., ::-1])
        margin = 0.2 * np.ptp(points, axis=0).max()
        (left, top), (right, bottom) = points.min(axis=0) - margin, points.max(axis=0) + margin
        self._axes.set(xlim=(left, right), ylim=(bottom, top), xticks=[], yticks=[])
        self._lines = [self._axes.plot(*points[c].T, ".-", linewidth=0.7)[0] for c in CONTOURS]
        figure.canvas.mpl_connect("button_press_event", self._take)
        figure.canvas.mpl_connect("motion_notify_event", self._drag)

    def _take(self, event: MouseEvent) -> None:
        distances = np.hypot(*(self._axes.transData.transform(self.points) - (event.x, event.y)).T)
        is_zooming = event.canvas.widgetlock.locked()
        self._held = int(distances.argmin()) if distances.min() < REACH and not is_zooming else None

    def _drag(self, event: MouseEvent) -> None:
        if self._held is None or not event.inaxes or MouseButton.LEFT not in event.buttons:
            return
        self.points[self._held] = event.xdata, event.ydata
        for line, contour in zip(self._lines, CONTOURS, strict=True):
            line.set_data(*self.points[contour].T)
        event.canvas.draw_idle()


def correct(file: Path) -> None:
    (sample,) = read_dataset([file])
    editor = Editor(str(file), sample.image(), sample.points)
    plt.show()
    if not np.array_equal(editor.points, sample.points):
        with atomic_write(file) as unfinished:
            unfinished.write_text(pts_text(editor.points), encoding="ascii", newline="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, nargs="+", help="folders, or single .pts files")
    try:
        for place in parser.parse_args().labels:
            for file in all_files(place) if place.is_dir() else [place]:
                if file.suffix.lower() == ".pts":
                    correct(file)
    except LearError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
