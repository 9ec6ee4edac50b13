"""The part of a picture that a search for new faces takes in."""

import numpy as np
import pytest

from tracker.face import Box
from tracker.picture import as_picture
from tracker.tracking.motion import SearchArea

WHOLE = (0, 0, 641, 479)


def wall(brightness=180):
    return np.full((479, 641, 3), brightness, np.uint8)


def watching(image):
    area = SearchArea(WHOLE[2:], 24)
    assert area.take(as_picture(image), [], 0) == WHOLE
    return area


def holds(window, box):
    return np.all(np.less_equal(window[:2], box[:2]) & np.greater_equal(window[2:], box[2:]))


@pytest.mark.parametrize(("brightness", "contrast"), [(180, 5), (20, 1)])
def test_a_faint_patch_of_the_smallest_size_is_searched_once_wherever_it_is(brightness, contrast):
    for left, top in np.random.default_rng(0).integers(0, (618, 456), (40, 2)).tolist():
        area, image = watching(wall(brightness)), wall(brightness)
        image[top : top + 24, left : left + 24] -= contrast
        window = area.take(as_picture(image), [], 0.5)
        assert holds(window, (left, top, left + 24, top + 24))
        assert window[2] - window[0] < 130
        assert area.take(as_picture(image), [], 1) is None


def test_slow_changes_add_up():
    area = watching(wall())
    windows = [area.take(as_picture(wall(180 + step)), [], step / 2) for step in range(1, 6)]
    assert windows == [None, None, None, WHOLE, None]


def test_given_boxes_are_searched_though_nothing_has_changed():
    boxes = [Box(100, 50, 140, 90), Box(300, 200, 360, 260)]
    window = watching(wall()).take(as_picture(wall()), boxes, 0.5)
    assert window != WHOLE and all(holds(window, box) for box in boxes)


def test_the_window_is_never_empty_or_outside_a_picture_of_any_size():
    rng = np.random.default_rng(0)
    for _ in range(200):
        width, height = rng.integers(1, 200, 2).tolist()
        area = SearchArea((width, height), rng.uniform(12, 300))
        picture = as_picture(np.zeros((height, width, rng.choice([1, 3, 4])), np.uint8))
        area.take(picture, [], 0)
        x, y = rng.uniform(-500, 700, 2)
        left, top, right, bottom = area.take(picture, [Box(x, y, x + 20, y + 20)], 0.5)
        assert 0 <= left < right <= width and 0 <= top < bottom <= height
