"""Blinks: both eyes close quickly, and soon open again."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import maximum_filter1d

from tracker.study.signals import Signals, Span, spans_of
from tracker.study.smiles import SMILING

LEAST_SIZE, MOST_TURN = 40.0, 55.0
LEAST_RATE = 14.0  # frames a second; at fewer, blinks fall between frames
LEAST_CLARITY = 0.7  # the gaze's confidence, at its best in the seconds around

# The mean of both eyes' `eyeBlink`. A blurred blink reaches little more than the first; eyes that
# a smile has narrowed already must reach the second.
SHUT, FULLY_SHUT, NARROWED = 0.3, 0.8, 0.15
CLOSING = 0.15  # seconds; a squint or a look down comes on more slowly
OTHER_EYE = 0.15  # a wink leaves it more open than this
LONGEST = 0.7  # seconds


def eyes_show(person: Signals) -> np.ndarray:
    clarity = maximum_filter1d(np.nan_to_num(person.gaze_confidence), person.rows_in(2.0))
    often = np.median(person.duration) <= 1 / LEAST_RATE
    known = np.isfinite(person.shut).all(axis=1)
    return person.shows(LEAST_SIZE, MOST_TURN) & known & (clarity >= LEAST_CLARITY) & often


def blinks(stretch: Signals) -> Iterator[Span]:
    """Each lasts while the eyes are over half as shut as they get."""
    shut = stretch.shut.mean(axis=1)
    closing, second = stretch.rows_in(CLOSING), stretch.rows_in(1.0)
    for start, end in spans_of(shut >= SHUT):
        if start == 0 or end == len(stretch) - 1:  # it may have lasted any time
            continue
        depths = shut[start : end + 1]
        first, last = (start + np.flatnonzero(depths >= depths.max() / 2)[[0, -1]]).tolist()
        before = shut[max(start - closing, 0) : start].min()
        needed = np.interp(before, (0, NARROWED), (SHUT, FULLY_SHUT))
        quick = depths[:closing].max() >= needed
        brief = stretch.duration[first : last + 1].sum() <= LONGEST
        both = stretch.shut[first : last + 1].max(axis=0).min() >= OTHER_EYE
        # A laugh squeezes the eyes shut again and again; after a blink they stay open.
        laughing = stretch.smile[first] >= SMILING and np.median(shut[end + 1 :][:second]) >= SHUT
        if quick and brief and both and not laughing:
            yield first, last
