"""Videos made from portraits on a wall."""

import cv2
import numpy as np

from tracker.media.frame import ArrayFrame

WALL = cv2.resize(np.random.default_rng(0).integers(40, 220, (6, 8, 3), np.uint8), (640, 480))


def scene(*heads, wall=WALL):
    """Each head is a square picture and the x of its middle; later ones stand in front."""
    image = wall.copy()
    for head, x in heads:
        move = np.array([[1, 0, x - len(head) / 2], [0, 1, 240 - len(head) / 2]])
        cv2.warpAffine(head, move, (640, 480), image, borderMode=cv2.BORDER_TRANSPARENT)
    return image


def ids(tracker, images, fps=30):
    return [[face.id for face in tracker.update(image, n / fps)] for n, image in enumerate(images)]


def frames_of(images, fps=30):
    return (ArrayFrame(n, n / fps, image) for n, image in enumerate(images))
