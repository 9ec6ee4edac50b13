"""Smiles: the mouth's corners go up, and stay up for a moment."""

from collections.abc import Iterator

import numpy as np

from tracker.study.signals import Signals, Span, spans_of

LEAST_SIZE, MOST_TURN = 26.0, 50.0
# `mouthSmile` must pass the first, and the smile lasts while it stays above the second.
SMILING, FADED = 0.6, 0.4
SHORTEST = 0.5  # seconds above the first; a vowel stretches the lips for less


def mouth_shows(person: Signals) -> np.ndarray:
    hidden = person.lips_visibility < 0.5
    return person.shows(LEAST_SIZE, MOST_TURN) & np.isfinite(person.smile) & ~hidden


def smiles(stretch: Signals) -> Iterator[Span]:
    for first, last in spans_of(stretch.smile >= FADED):
        during = slice(first, last + 1)
        if stretch.duration[during][stretch.smile[during] >= SMILING].sum() >= SHORTEST:
            yield first, last
