"""Draws docs/points.png and docs/axes.png from the shipped 3D face.

python -m scripts.draw_conventions
"""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tracker import Pose, markup
from tracker.pose.model import head_model
from tracker.tables.reader import rotation_of

CONTOURS = [*markup.OPEN_CONTOURS, *((*loop, loop[0]) for loop in markup.CLOSED_CONTOURS)]
INK, GREY = "#31688e", "#666666"
X_COLOUR, Y_COLOUR, Z_COLOUR = "#d55e00", "#009e73", "#0072b2"
TURN = 30  # degrees
GAP = 3.0  # mm from a point to its number


def mean_face() -> np.ndarray:
    """(68, 3), in mm."""
    return head_model().basis[0].T.copy()


def open_mouthed() -> np.ndarray:
    """So that the inner lips can be told apart."""
    face = mean_face()
    face[[*range(55, 60), *markup.LOWER_LIP], 1] += 11
    face[[48, 54, 60, 64], 1] += 4
    face[list(markup.JAW), 1] += 11 * np.sin(np.linspace(0, np.pi, len(markup.JAW))) ** 2
    return face


def outline(axes: Axes, points: np.ndarray, colour: str = INK, dot: float = 3) -> None:
    for contour in CONTOURS:
        axes.plot(*points[list(contour), :2].T, ".-", color=colour, ms=dot, lw=0.9)
    axes.set(aspect=1, xlim=(-100, 100), ylim=(100, -95))
    axes.set_axis_off()


def label_places(points: np.ndarray) -> np.ndarray:
    """Beside each point, outside its contour; inside it for the inner lips."""
    places = points.copy()
    for contour in CONTOURS:
        line = points[list(contour)]
        along = np.gradient(line, axis=0)
        if contour[0] == contour[-1]:
            along[[0, -1]] = line[1] - line[-2]
        outwards = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
        flipped = contour[0] in (markup.JAW[0], markup.NOSE_BASE[0], markup.INNER_LIPS[0])
        places[list(contour)] = line + (-GAP if flipped else GAP) * outwards
    places[[60, 64], 0] += GAP, -GAP  # further in, where the lips have parted
    return places


def draw_points(path: str) -> None:
    points, figure = open_mouthed()[:, :2], Figure((7.5, 7.2), layout="constrained")
    axes = figure.subplots()
    outline(axes, points, dot=7)
    for number, (x, y) in enumerate(label_places(points)):
        axes.text(x, y, str(number), ha="center", va="center", fontsize=9)
    (left, top), (right, bottom) = points.min(axis=0) - 7, points.max(axis=0) + 7
    axes.text(left, bottom, "the subject's right", color=GREY, va="bottom")
    axes.text(right, bottom, "the subject's left", color=GREY, va="bottom", ha="right")
    axes.set(xlim=(left, right), ylim=(bottom, top))
    figure.savefig(path, dpi=90)


def arrow(axes: Axes, start: np.ndarray, step: np.ndarray, colour: str) -> None:
    style = {"arrowstyle": "<|-", "color": colour, "lw": 2, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", start[:2], (start + step)[:2], arrowprops=style)


def camera_axes(axes: Axes, face: np.ndarray) -> None:
    outline(axes, face, "#bbbbbb")
    corner = np.array([-88.0, -84.0])
    arrow(axes, corner, np.array([90, 0]), X_COLOUR)
    arrow(axes, corner, np.array([0, 150]), Y_COLOUR)
    axes.plot(*corner, "o", color=Z_COLOUR, mfc="white", ms=13, mew=1.5, zorder=4)
    axes.plot(*corner, "x", color=Z_COLOUR, ms=8, mew=1.5, zorder=5)
    axes.text(6, -84, "x: right", color=X_COLOUR, va="center")
    axes.text(-96, 82, "y: down", color=Y_COLOUR)
    axes.text(-80, -66, "z: away from the camera", color=Z_COLOUR)
    axes.set_title("As the camera sees it\nall angles 0")


def draw_axes(path: str) -> None:
    face, figure = mean_face(), Figure((11, 3.4), layout="constrained")
    first, *others = figure.subplots(1, 4)
    camera_axes(first, face)
    words = {"pitch": "head down", "yaw": "to the subject's right", "roll": "clockwise"}
    for axes, angles, name in zip(others, TURN * np.eye(3), words, strict=True):
        pose = Pose(rotation_of(np.radians(angles)), np.zeros(3))
        turned = face @ pose.rotation.T
        outline(axes, turned)
        if name != "roll":  # there the nose points at the camera
            arrow(axes, turned[markup.NOSE_TIP], -130 * pose.rotation[:, 2], "black")
        axes.set_title(f"{name} = {getattr(pose, name):+.0f}°\n{words[name]}")
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    draw_points("docs/points.png")
    draw_axes("docs/axes.png")
