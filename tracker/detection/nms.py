"""From the cells that fire to one box for each face."""

import math

import numpy as np

from tracker.kernel import kernel

SCORE, X, Y, SIZE, COS, SIN = range(6)
"""The columns of a square box; its roll is a vector, whose length says how sure that is."""
# Boxes show one face if their middles are nearer than this share of their mean size...
SAME_PLACE = 0.45
# ...and neither is this many times as large as the other.
SAME_SIZE = 2.0


@kernel
def weighted_nms(boxes: np.ndarray) -> np.ndarray:
    """Weighted non-maximum suppression of `boxes` (n, 6), sorted by falling score, to (m, 6).

    Each keeps the best score of its group, and takes the group's weighted mean for the rest.
    """
    merged, taken, count = np.zeros(boxes.shape, np.float32), np.zeros(len(boxes), np.bool_), 0
    for first in range(len(boxes)):
        if taken[first]:
            continue
        best, total = boxes[first], 0.0
        for other in range(first, len(boxes)):
            box = boxes[other]
            distance = math.sqrt((box[X] - best[X]) ** 2 + (box[Y] - best[Y]) ** 2)
            near = distance < SAME_PLACE * (box[SIZE] + best[SIZE]) / 2
            if near and not taken[other] and 1 / SAME_SIZE < box[SIZE] / best[SIZE] < SAME_SIZE:
                taken[other], weight = True, box[SCORE] ** 3
                total += weight
                for column in range(X, boxes.shape[1]):
                    merged[count, column] += weight * box[column]
        for column in range(X, boxes.shape[1]):
            merged[count, column] /= total
        merged[count, SCORE] = best[SCORE]
        count += 1
    return merged[:count]
