"""Stages of ferns, and the kernels that ask them.

A stage reads a pool of pixels at places indexed to the current shape. Each of its ferns turns
`DEPTH` thresholded differences of them into a pattern (the paper's equation 2), and looks the
pattern's answer up in a table. The stage's answer is the sum.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from tracker.errors import ModelError
from tracker.kernel import kernel, subkernel
from tracker.markup import POINTS
from tracker.model_file import ModelFile

DEPTH = 5
# The length of an answer. As int8 it is one cache line, and memory is what a fern costs.
WIDTH = 64
# Grey levels; keeps the noise of a flat patch from being scaled up to a face's contrast.
NOISE = 1.0


class Stages(NamedTuple):
    """Each array's first axis is the stage."""

    anchors: np.ndarray
    """uint8 (stages, pool, 2): a pixel lies near the line between these two points."""
    places: np.ndarray
    """float32 (stages, pool, 3): how far along that line, then an offset on the mean shape."""
    pairs: np.ndarray
    """uint16 (stages, ferns, DEPTH, 2): the pixels whose difference is tested."""
    thresholds: np.ndarray
    """float32 (stages, ferns, DEPTH), in deviations of the pool."""
    answers: np.ndarray
    """int8 (stages, ferns, 2 ** DEPTH, WIDTH)."""
    units: np.ndarray
    """float32 (stages, WIDTH): what 1 in an answer stands for."""

    @classmethod
    def read(cls, file: ModelFile) -> Self:
        """The stages of a file, checked so that no kernel can read out of bounds."""
        anchors = file.array("anchors", np.uint8, None, None, 2)
        count, pool, _ = anchors.shape
        pairs = file.array("pairs", np.uint16, count, None, DEPTH, 2)
        ferns = pairs.shape[1]
        if anchors.max() >= POINTS or pairs.max() >= pool:
            raise ModelError("its ferns test points or pixels that do not exist")
        return cls(
            anchors,
            file.array("places", np.float32, count, pool, 3),
            pairs,
            file.array("thresholds", np.float32, count, ferns, DEPTH),
            _aligned(file.array("answers", np.int8, count, ferns, 2**DEPTH, WIDTH)),
            file.array("units", np.float32, count, WIDTH),
        )


def _aligned(answers: np.ndarray) -> np.ndarray:
    """A copy in which no answer straddles two cache lines."""
    room = np.empty(answers.size + WIDTH, np.int8)
    copy = room[-room.ctypes.data % WIDTH :][: answers.size].reshape(answers.shape)
    copy[:] = answers
    return copy


@kernel
def read_pool(
    crop: np.ndarray,
    points: np.ndarray,
    from_mean: np.ndarray,
    anchors: np.ndarray,
    places: np.ndarray,
) -> np.ndarray:
    """One stage's shape-indexed pixels (pool,), scaled to unit deviation.

    `from_mean` (2, 3) takes the mean shape to `points` (68, 2).
    """
    pool = np.empty(len(anchors), np.float32)
    zero, one, last = np.float32(0), np.float32(1), np.float32(len(crop) - 1.001)
    total = squares = 0.0
    for i in range(len(pool)):
        a, b = anchors[i, 0], anchors[i, 1]
        along, u, v = places[i, 0], places[i, 1], places[i, 2]
        x = points[a, 0] + along * (points[b, 0] - points[a, 0])
        y = points[a, 1] + along * (points[b, 1] - points[a, 1])
        x = x + from_mean[0, 0] * u + from_mean[0, 1] * v
        y = y + from_mean[1, 0] * u + from_mean[1, 1] * v
        x = (x if x < last else last) if x > zero else zero  # NaN gives zero
        y = (y if y < last else last) if y > zero else zero
        left, top = np.uint32(x), np.uint32(y)
        right, bottom = left + np.uint32(1), top + np.uint32(1)
        x, y = x - np.float32(left), y - np.float32(top)
        upper = crop[top, left] * (one - x) + crop[top, right] * x
        lower = crop[bottom, left] * (one - x) + crop[bottom, right] * x
        value = upper + y * (lower - upper)
        pool[i], total, squares = value, total + value, squares + value * value
    mean = total / len(pool)
    gain = np.float32(1 / (math.sqrt(abs(squares / len(pool) - mean * mean)) + NOISE))
    for i in range(len(pool)):
        pool[i] = (pool[i] - np.float32(mean)) * gain
    return pool


@subkernel
def stage_output(
    crop: np.ndarray,
    points: np.ndarray,
    from_mean: np.ndarray,
    stages: Stages,
    stage: int,
    basis: np.ndarray,
) -> np.ndarray:
    """The sum of one stage's answers, spelt out in `basis` (WIDTH, n)."""
    pool = read_pool(crop, points, from_mean, stages.anchors[stage], stages.places[stage])
    pairs, thresholds = stages.pairs[stage], stages.thresholds[stage]
    patterns = np.empty(len(pairs), np.uint8)
    for fern in range(len(pairs)):
        pattern = 0
        for bit in range(DEPTH):
            difference = pool[pairs[fern, bit, 0]] - pool[pairs[fern, bit, 1]]
            pattern = 2 * pattern + (difference > thresholds[fern, bit])
        patterns[fern] = pattern
    # A loop of its own, so that the processor waits for many answers at once.
    answers, total = stages.answers[stage], np.zeros(WIDTH, np.int32)
    for fern in range(len(pairs)):
        row = answers[fern, patterns[fern]]
        for k in range(len(row)):
            total[k] += row[k]
    result = np.zeros(basis.shape[1], np.float32)
    for k in range(WIDTH):
        weight = np.float32(total[k]) * stages.units[stage, k]
        for i in range(len(result)):
            result[i] += weight * basis[k, i]
    return result
