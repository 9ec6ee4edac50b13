"""The pictures of an evaluation."""

import warnings
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tracker.face import bounds
from tracker.geometry import side
from tracker.markup import CLOSED_CONTOURS, OPEN_CONTOURS
from tracker.text import printable
from tracker.training.evaluation.metrics import FAILURE, NORMALISER, summarise
from tracker.training.evaluation.scoring import Evaluation

PLOTS = ("ced.png", "calibration.png", "faces.png")
SHOWN = 6


def write_plots(evaluation: Evaluation, folder: Path) -> None:
    for name, plot in zip(PLOTS, (_ced, _calibration, _sheet), strict=True):
        figure = Figure((6, 4.5), dpi=130, layout="constrained")
        plot(figure, evaluation)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # a file's name in a script the font lacks
            figure.savefig(folder / name)


def _ced(figure: Figure, evaluation: Evaluation) -> None:
    axes, limits = figure.subplots(), np.linspace(0, FAILURE, 501)
    for count, errors in evaluation.face_errors.items():
        nme, auc, _ = summarise(errors)
        shares = np.searchsorted(np.sort(errors), limits, side="right") / len(errors)
        axes.plot(100 * limits, 100 * shares, label=f"{count} points: NME {nme:.2f}, AUC {auc:.1f}")
    axes.set(title="Cumulative error distribution", xlim=(0, 100 * FAILURE), ylim=(0, 101))
    axes.set(xlabel=f"Mean error, % of the {NORMALISER}", ylabel="Faces with no more error, %")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")


def _calibration(figure: Figure, evaluation: Evaluation) -> None:
    axes, bins = figure.subplots(), evaluation.reliability
    axes.plot((0, 1), (0, 1), ":", color="grey", label="calibrated")
    axes.plot(bins.stated, bins.observed, "o-", label="this model, with each bin's points")
    for stated, observed, cases in zip(*bins, strict=True):
        axes.annotate(cases, (stated, observed), (4, -11), textcoords="offset points", size=8)
    axes.set(title=f"Calibration: expected error {bins.error:.1%}", xlabel="Stated confidence")
    axes.set_ylabel("Share of points within the tolerance")
    axes.legend(loc="upper left")


def _sheet(figure: Figure, evaluation: Evaluation) -> None:
    errors = evaluation.errors.mean(axis=1)
    order = errors.argsort()
    figure.set_size_inches(2.2 * SHOWN, 5.4)
    figure.suptitle("Best faces above, worst below. The fit is in blue, the labels in orange.")
    for row, indices in zip(figure.subplots(2, SHOWN), (order, order[::-1]), strict=True):
        for axes in row:
            axes.set_axis_off()
        for axes, index in zip(row, indices, strict=False):
            sample = evaluation.samples[index]
            _show(axes, sample.image(), sample.points, evaluation.faces[index].points)
            title = f"{printable(sample.picture.name)[-28:]}\nNME {100 * errors[index]:.2f}"
            axes.set_title(title, size=9, parse_math=False)


def _show(axes: Axes, image: np.ndarray, truth: np.ndarray, points: np.ndarray) -> None:
    middle, reach = (truth.min(axis=0) + truth.max(axis=0)) / 2, 0.7 * side(bounds(truth))
    corners = np.array([middle - reach, middle + reach + 1]).clip(0).astype(int)
    (left, top), (right, bottom) = corners
    axes.imshow(image[top:bottom, left:right, ::-1])
    axes.autoscale(False)
    axes.plot(*(truth - corners[0]).T, ".", markersize=2.5, color="#e69f00")
    for contour in (*OPEN_CONTOURS, *(closed + closed[:1] for closed in CLOSED_CONTOURS)):
        axes.plot(*(points[list(contour)] - corners[0]).T, color="#56b4e9", linewidth=1)
