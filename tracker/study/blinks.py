"""Blinks, in which both eyes close quickly and soon open again, and longer closures."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.ndimage import median_filter

from tracker.study.peaks import peaks_of
from tracker.study.signals import Signals, Span, rows_of, spans_of
from tracker.study.smiles import SMILING

# The mean of both eyes' `eyeBlink`. A blurred blink rises by little more than the first. Eyes that
# are narrowed already, by a smile or a look down, waver more, and must shut fully.
MIN_RISE, FULLY_SHUT, NARROWED = 0.3, 0.8, 0.3
CLOSING = 0.15  # seconds for that rise; a squint comes on more slowly
OTHER_EYE = 0.15  # in a wink, it rises by less than this
MAX_SECONDS = 0.7
# A closure has both eyes past the first, about PERCLOS's 80%, and lasts while past the second.
CLOSED, PARTED = 0.85, 0.7
FLICKER = 0.07  # seconds; no eye opens and closes again so fast


def blinks(stretch: Signals) -> Iterator[Span]:
    """Each lasts while the lids are over half way down from where they were."""
    shut = np.nan_to_num(stretch.shut.mean(axis=1))
    closing, second = stretch.rows_in(CLOSING), stretch.rows_in(1.0)
    taken = rows_of(closures(stretch), len(stretch))
    for peak in peaks_of(shut, MIN_RISE, 0, MAX_SECONDS * second, reach=second):
        first, last = math.ceil(peak.left), math.floor(peak.right)
        lead_in = slice(max(first - closing, 0), peak.row + 1)
        before = shut[lead_in].min()
        deep = shut[peak.row] >= np.interp(before, (0, NARROWED), (MIN_RISE, FULLY_SHUT))
        falling = np.arange(first, peak.row + 1)
        quick = (shut[falling] - shut[np.maximum(falling - closing, 0)]).max() >= MIN_RISE
        both = np.ptp(stretch.shut[lead_in.start : last + 1], axis=0).min() >= OTHER_EYE
        # A laugh squeezes the eyes shut again and again; after a blink they stay open.
        stay_open = np.count_nonzero(shut[last + 1 :][:second] < before + MIN_RISE) >= second / 2
        laughing = stretch.smile[first] >= SMILING and not stay_open
        if deep and quick and both and not laughing and not taken[first : last + 1].any():
            taken[first : last + 1] = True  # two equal peaks can top one blink
            yield first, last


def closures(stretch: Signals) -> Iterator[Span]:
    """Both eyes stay closed for longer than a blink."""
    window = 2 * stretch.rows_in(FLICKER) + 1
    shut = median_filter(np.nan_to_num(stretch.shut.min(axis=1)), window, mode="nearest")
    for first, last in spans_of(shut >= PARTED):
        is_long = stretch.seconds_of((first, last)) > MAX_SECONDS
        if is_long and np.median(shut[first : last + 1]) >= CLOSED:
            yield first, last
