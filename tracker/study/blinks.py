"""Blinks: both eyes close quickly, and soon open again."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import maximum_filter1d

from tracker.study.signals import Signals, Span, spans_of
from tracker.study.smiles import SMILING

LEAST_SIZE, MOST_TURN = 40.0, 55.0
LEAST_RATE = 14.0  # frames a second; at fewer, blinks fall between frames
LEAST_CLARITY = 0.7  # the gaze's confidence, at its best in the seconds around

SHUT = 0.4  # the mean of both eyes' `eyeBlink`
OTHER_EYE = 0.15  # a wink leaves it more open than this
CLOSING, CLOSING_SECONDS = 0.4, 0.15  # a squint or a look down comes on more slowly
LONGEST = 0.7  # seconds


def eyes_show(person: Signals) -> np.ndarray:
    clarity = maximum_filter1d(np.nan_to_num(person.gaze_confidence), person.rows_in(2.0))
    often = np.median(person.duration) <= 1 / LEAST_RATE
    known = np.isfinite(person.shut).all(axis=1)
    return person.shows(LEAST_SIZE, MOST_TURN) & known & (clarity >= LEAST_CLARITY) & often


def blinks(stretch: Signals) -> Iterator[Span]:
    shut = stretch.shut.mean(axis=1)
    closing, second = stretch.rows_in(CLOSING_SECONDS), stretch.rows_in(1.0)
    for first, last in spans_of(shut >= SHUT):
        if first == 0 or last == len(stretch) - 1:  # it may have lasted any time
            continue
        during = slice(first, last + 1)
        brief = stretch.duration[during].sum() <= LONGEST
        rise = shut[first : first + closing].max() - shut[max(first - closing, 0) : first].min()
        both = stretch.shut[during].max(axis=0).min() >= OTHER_EYE
        # A laugh squeezes the eyes shut again and again; after a blink they stay open.
        laughing = stretch.smile[first] >= SMILING and shut[last + 1 :][:second].mean() >= SHUT
        if brief and rise >= CLOSING and both and not laughing:
            yield first, last
