"""One person's charts: lines and bars over the input's time, as SVG paths in 1000 x 200."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from tracker.study.measurable import sure_of_gaze
from tracker.study.people import Observed
from tracker.study.signals import Recording, spans_of

BINS = 250
WIDTH, HEIGHT = 1000, 200


class Chart(NamedTuple):
    title: str
    low: int
    high: int
    paths: dict[str, str]


def bars(observed: Observed, recording: Recording) -> dict[str, str]:
    """When the person is seen, and when each kind of event lasts."""
    own = observed.signals
    breaks = np.flatnonzero(np.diff(own.frame) > 1)
    starts, ends = own.time[np.r_[0, breaks + 1]], (own.time + own.duration)[np.r_[breaks, -1]]
    periods = defaultdict(list, seen=list(zip(starts, ends, strict=True)))
    for event in sorted(observed.events, key=lambda event: event.event):
        periods[event.event].append((event.start, event.end))
    paths = {}
    for kind, times in periods.items():
        covered = np.zeros(WIDTH, bool)
        for first, last in _places(np.array(times), recording, WIDTH):
            covered[first : last + 1] = True
        paths[kind] = "".join(
            f"M{first} 0H{last + 1}V1H{first}z" for first, last in spans_of(covered)
        )
    return paths


def charts(observed: Observed, recording: Recording) -> Iterator[Chart]:
    """Those that have anything to show. Lines break where the face cannot be measured."""
    own = observed.signals
    count = min(BINS, recording.frames)
    bins = _places(own.time, recording, count)
    used = np.unique(_places(recording.times, recording, count))
    xs = (used + 0.5) * WIDTH / count

    def means(values: np.ndarray, usable: np.ndarray | bool = True) -> np.ndarray:
        rows = usable & np.isfinite(values)
        totals = np.bincount(bins[rows], values[rows], count)
        with np.errstate(invalid="ignore"):
            return (totals / np.bincount(bins[rows], minlength=count))[used]

    mouth, gaze = observed.parts["mouth"].usable, sure_of_gaze(own)
    expression = {
        "smile": means(own.smile, mouth),
        "jaw open": means(own.jaw, mouth),
        "brows up": means(own.brows, mouth),
        "eyes shut": means(own.shut.mean(axis=1), observed.parts["eyes"].usable),
    }
    looking = {
        "yaw": means(own.gaze_angles[:, 1], gaze),
        "pitch": means(own.gaze_angles[:, 0], gaze),
    }
    pitch, yaw, roll = map(means, own.angles.T)
    yield from _chart("Expression", xs, expression)
    yield from _chart("Gaze", xs, looking, in_degrees=True)
    yield from _chart("Head pose", xs, {"yaw": yaw, "pitch": pitch, "roll": roll}, in_degrees=True)
    yield from _chart("Fit", xs, {"confidence": means(own.score)})


def _places(times: np.ndarray, recording: Recording, count: int) -> np.ndarray:
    """The bin of each time, when the recording has `count` of them."""
    shares = (times - recording.times[0]) / (recording.seconds or 1)
    return (shares * count + 1e-3).astype(int).clip(0, count - 1)


def _chart(
    title: str, xs: np.ndarray, lines: Mapping[str, np.ndarray], in_degrees: bool = False
) -> Iterator[Chart]:
    lines = {name: line for name, line in lines.items() if np.isfinite(line).any()}
    if lines:
        low, high = 0, 1
        if in_degrees:
            high = 15 * (int(np.nanmax(np.abs(list(lines.values()))) // 15) + 1)
            title, low = f"{title}, degrees", -high
        ys = {name: HEIGHT * (high - line) / (high - low) for name, line in lines.items()}
        yield Chart(title, low, high, {name: _path(xs, ys[name]) for name in lines})


def _path(xs: np.ndarray, ys: np.ndarray) -> str:
    """The pen lifts over gaps, and a lone value shows as a dot."""
    steps, drawing = [], False
    for x, y in zip(xs.tolist(), ys.tolist(), strict=True):
        if known := not math.isnan(y):
            steps.append(f"L{x:.0f} {y:.0f}" if drawing else f"M{x:.0f} {y:.0f}h0")
        drawing = known
    return "".join(steps)
