import cv2
import numpy as np
import pytest

from tests.tracking.scenes import WALL, scene
from tracker.face import Box
from tracker.picture import as_picture
from tracker.tracking.scene import Scene

FACE = Box(270, 190, 370, 290)


def watched(images):
    watcher = Scene()
    cuts = [n for n, each in enumerate(images) if watcher.observe(as_picture(each), n / 30, False)]
    return watcher, cuts


def test_a_cut_is_told_from_a_pan_and_from_a_change_of_light():
    pan = [np.roll(WALL, 10 * n, axis=1) for n in range(10)]
    assert watched([*pan, pan[-1] // 2, 255 - WALL, WALL[:300]])[1] == [0, 11, 12]


@pytest.mark.parametrize("frames", [6, 30, 90])
def test_a_cross_fade_is_told_from_motion_and_from_dimming(head, stranger, frames):
    first, second, shares = scene((head, 320)), scene((stranger, 320)), np.linspace(0, 1, frames)
    fade = [cv2.addWeighted(first, 1 - share, second, share, 0) for share in shares]
    assert watched(fade)[0].is_fading(FACE)
    assert not watched([scene((head, 200 + 120 * share)) for share in shares])[0].is_fading(FACE)
    dimming = [cv2.convertScaleAbs(first, alpha=1 - 0.7 * share) for share in shares]
    assert not watched(dimming)[0].is_fading(FACE)


def test_a_face_anywhere_in_a_picture_of_any_size_can_be_asked_about():
    rng = np.random.default_rng(0)
    for _ in range(100):
        image = np.zeros((*rng.integers(1, 300, 2), rng.choice([1, 3, 4])), np.uint8)
        x, y, size = rng.uniform(-500, 700, 3)
        watcher, _ = watched([image] * int(rng.choice([1, 7, 120])))
        assert not watcher.is_fading(Box(x, y, x + abs(size), y + abs(size)))
