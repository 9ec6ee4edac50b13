"""A clip of several people, in which no two nearby frames of a face look the same."""

from importlib.resources import files

import cv2
import numpy as np

from tests.clips import SCENE

ASTRONAUT = cv2.imread(str(files("skimage") / "data" / "astronaut.png"))[20:220, 100:356]
PEOPLE = SCENE, ASTRONAUT, SCENE[:, ::-1]
WIDTH = SCENE.shape[1]


def crowd(count, absent=range(0)):
    """Three faces that sway and change their tint. The middle one is away in `absent` frames."""
    images = []
    for number in range(count):
        tiles = []
        for place, person in enumerate(PEOPLE):
            tile = np.roll(person, abs((number + 7 * place) % 24 - 12), axis=1)
            tile = cv2.add(tile, (12 * ((number + place) % 3), 0, 0, 0))
            tiles.append(np.full_like(tile, 120) if place == 1 and number in absent else tile)
        images.append(np.hstack(tiles))
    return images
