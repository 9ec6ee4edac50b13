"""Faces that do not really change: repeated frames, frozen calls, and pictures."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import median_filter, uniform_filter1d

from tracker.study.blinks import PARTED
from tracker.study.signals import MIN_VISIBILITY, Signals, degrees_between, rows_of, spans_of

# A step is how far the points move from one frame to the next, in shares of the face's size.
CLEAR_STEP = 0.012  # compression and noise alone stay under this
# A repeated frame has under this share of the change of a new one near it.
REPEAT_SHARE = 0.2
MAX_REPEATS = 16
RATE_SAMPLES = 31  # frames with a clear step, over which the rate is a median

# Compression leaves this many grey levels of change in a repeated frame, or this step.
FROZEN_CHANGE, FROZEN_STEP = 0.06, 0.0003
FROZEN_SECONDS, FROZEN_FRAMES = 0.25, 3  # a freeze outlasts both
# Noise can hide a freeze from the pixels, but nobody awake stays this slow for this long.
MOTIONLESS_SPEED, MOTIONLESS_SECONDS = 0.015, 3.0  # sizes a second
MAX_REST_SECONDS, MAX_REST_TURN = 3.0, 1.5  # degrees

# How far a print on moving cloth can seem to stray from its usual look.
PICTURE_TURN, PICTURE_GAZE = 4.5, 6.0  # degrees
PICTURE_BLENDSHAPE = 0.25
PICTURE_GAP = 0.03  # of lids and lips, in sizes
# A person strays further for at least this share of the time, if only by blinking.
MIN_LIVELY_SHARE = 0.004
MIN_PICTURE_SECONDS = 2.0


def frame_rate(person: Signals) -> np.ndarray:
    """For each row, how many new pictures a second there are around it.

    Repeats show only while the face moves, so the rate is taken there, and holds in between.
    """
    steps = _steps(person)
    moving = np.flatnonzero(steps >= CLEAR_STEP)
    with np.errstate(divide="ignore"):
        nominal = 1 / median_filter(np.nan_to_num(person.duration, nan=np.inf), RATE_SAMPLES)
    if len(moving) < 5:
        return nominal
    change = np.pad(np.nan_to_num(person.change) if _has_change(person) else steps, MAX_REPEATS)
    around = sliding_window_view(change, 2 * MAX_REPEATS + 1)[moving]
    is_new = around >= REPEAT_SHARE * around[:, [MAX_REPEATS]]
    # How many rows away the nearest new picture is, and the next, in each direction.
    (back, back_two), (on, on_two) = (
        [(side.cumsum(axis=1) < count).sum(axis=1) + 1 for count in (1, 2)]
        for side in (is_new[:, MAX_REPEATS - 1 :: -1], is_new[:, MAX_REPEATS + 1 :])
    )
    # Two intervals, since 12 pictures in 30 frames alternate between two frames and three.
    rows = median_filter(np.min([back_two, back + on, on_two], axis=0), RATE_SAMPLES) / 2
    return nominal / np.interp(np.arange(len(person)), moving, rows)


def frozen(person: Signals, rate: np.ndarray) -> np.ndarray:
    """The rows in which the face's picture stands still, given its `frame_rate`."""
    steps = _steps(person)
    same = person.change < FROZEN_CHANGE if _has_change(person) else steps < FROZEN_STEP
    slow = uniform_filter1d(steps, person.rows_in(0.5)) < MOTIONLESS_SPEED * person.duration
    awake = ~(person.shut.mean(axis=1) >= PARTED)
    with np.errstate(divide="ignore"):
        seconds = max(FROZEN_SECONDS, FROZEN_FRAMES / np.median(rate))
    return (
        person.lasting(same, seconds)
        | (person.duration >= seconds)
        | person.lasting(slow & awake, MOTIONLESS_SECONDS)
    )


def rests(person: Signals, frozen: np.ndarray) -> np.ndarray:
    """The brief freezes after which the head is where it was, so that they hide no gesture."""
    sight, last = person.line_of_sight, len(person) - 1
    turns = degrees_between(sight, sight[np.minimum(np.arange(len(person)) + 1, last)])
    brief = (span for span in spans_of(frozen) if person.seconds_of(span) <= MAX_REST_SECONDS)
    return rows_of((span for span in brief if turns[span[1]] <= MAX_REST_TURN), len(person))


def is_picture(person: Signals) -> bool:
    """Whether the face never turns, blinks, glances or changes its expression."""
    # Something that passes in front moves the fit, and a covered mouth's points wander.
    mouth_hidden = person.lips_visibility < MIN_VISIBILITY
    is_masked = mouth_hidden.mean() > 0.5
    eyes_hidden = person.eyes_visibility.max(axis=1) < MIN_VISIBILITY
    seen = person[~eyes_hidden & (is_masked | ~mouth_hidden)]
    if not seen.duration.sum() >= max(MIN_PICTURE_SECONDS, person.duration.sum() / 2):
        return False
    gaze_in_head = np.einsum("nji,nj->ni", seen.rotation, seen.gaze)
    signs = [
        np.degrees(seen.line_of_sight) / PICTURE_TURN,
        np.degrees(gaze_in_head) / PICTURE_GAZE,
        np.column_stack([seen.shut, seen.brows]) / PICTURE_BLENDSHAPE,
        seen.lids_apart / seen.size / PICTURE_GAP,
    ]
    if not is_masked:
        signs += [seen.smile / PICTURE_BLENDSHAPE, seen.lips_apart / seen.size / PICTURE_GAP]
    known = np.column_stack([sign for sign in np.column_stack(signs).T if np.isfinite(sign).any()])
    lively = (np.abs(known - np.nanmedian(known, axis=0)) > 1).any(axis=1)
    # A long freeze must not outweigh the time in which someone was seen to live.
    running = np.count_nonzero(~frozen(person, frame_rate(person)))
    return bool(lively.sum() <= MIN_LIVELY_SHARE * running)


def _has_change(person: Signals) -> bool:
    return bool(np.isfinite(person.change).any())


def _steps(person: Signals) -> np.ndarray:
    moves = np.linalg.norm(np.diff(person.points, axis=0, prepend=person.points[:1]), axis=2)
    return moves.mean(axis=1) / person.size
