"""Smiles: the mouth's corners go up, and stay up for a moment."""

from collections.abc import Iterator

from tracker.study.signals import Signals, Span, spans_of

# `mouthSmile` must pass the first, and the smile lasts while it stays above the second.
SMILING, FADED = 0.6, 0.4
MIN_SECONDS = 0.5  # seconds above the first; a vowel stretches the lips for less


def smiles(stretch: Signals) -> Iterator[Span]:
    for first, last in spans_of(stretch.smile >= FADED):
        during = slice(first, last + 1)
        if stretch.duration[during][stretch.smile[during] >= SMILING].sum() >= MIN_SECONDS:
            yield first, last
