"""Draws docs/modes.png: the mean shape of each mode of the shipped LEAR models.

python -m scripts.draw_modes
"""

from matplotlib.figure import Figure

from tracker import markup
from tracker.landmarks.loading import load_model

CONTOURS = [*markup.OPEN_CONTOURS, *((*loop, loop[0]) for loop in markup.CLOSED_CONTOURS)]

if __name__ == "__main__":
    poses = [
        (f"{name}, pose {number}", shapes)
        for name in ("default", "lgbp")
        for number, shapes in enumerate(load_model(name).engine.shapes.priors.reshape(-1, 2, 68, 2))
    ]
    figure = Figure((13, 3.9), layout="constrained")
    for column, (title, shapes) in zip(figure.subplots(2, len(poses)).T, poses, strict=True):
        column[0].set_title(title, fontsize=10)
        for expression, (axes, shape) in enumerate(zip(column, shapes, strict=True)):
            for contour in CONTOURS:
                axes.plot(*shape[list(contour)].T, ".-", color="#31688e", ms=3, lw=0.8)
            axes.set(xlim=(8, 88), ylim=(88, 8), aspect=1, xticks=[], yticks=[])
            if title == poses[0][0]:
                axes.set_ylabel(f"eyes and mouth {expression}")
    figure.savefig("docs/modes.png", dpi=90)
