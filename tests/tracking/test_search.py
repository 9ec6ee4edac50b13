"""The part of a picture that a search for new faces takes in."""

import numpy as np
import pytest

from tracker.detection.detector import Search
from tracker.face import Box
from tracker.picture import as_picture
from tracker.tracking.search import SearchPlanner

WHOLE = (0, 0, 641, 479)


def wall(brightness=180):
    return np.full((479, 641, 3), brightness, np.uint8)


def window_of(planner, image, now, followed=()):
    search = planner.take(as_picture(image), followed, now, 1 / 30)
    return search and search.window


def watching(image):
    planner = SearchPlanner(WHOLE[2:], 24, windowed=True)
    assert window_of(planner, image, 0) == WHOLE
    return planner


def noted(planner, boxes, min_face=24):
    planner.note(Search(min_face), boxes)
    return planner


def holds(window, box):
    return np.all(np.less_equal(window[:2], box[:2]) & np.greater_equal(window[2:], box[2:]))


@pytest.mark.parametrize(("brightness", "contrast"), [(180, 5), (20, 1)])
def test_a_faint_patch_of_the_smallest_size_is_searched_once_wherever_it_is(brightness, contrast):
    for left, top in np.random.default_rng(0).integers(0, (618, 456), (40, 2)).tolist():
        planner, image = watching(wall(brightness)), wall(brightness)
        image[top : top + 24, left : left + 24] -= contrast
        window = window_of(planner, image, 0.5)
        assert holds(window, (left, top, left + 24, top + 24))
        assert window[2] - window[0] < 130
        assert window_of(planner, image, 1) is None


def test_slow_changes_add_up():
    planner = watching(wall())
    windows = [window_of(planner, wall(180 + step), step / 2) for step in range(1, 6)]
    assert windows == [None, None, None, WHOLE, None]


def test_given_boxes_are_searched_though_nothing_has_changed():
    boxes = [Box(100, 50, 140, 90), Box(300, 200, 360, 260)]
    window = window_of(noted(watching(wall()), boxes), wall(), 0.5)
    assert window != WHOLE and all(holds(window, box) for box in boxes)


def test_the_window_is_never_empty_or_outside_a_picture_of_any_size():
    rng = np.random.default_rng(0)
    for _ in range(200):
        width, height = rng.integers(1, 200, 2).tolist()
        min_face, picture = (
            rng.uniform(12, 300),
            np.zeros((height, width, rng.choice([1, 3, 4])), np.uint8),
        )
        planner = SearchPlanner((width, height), min_face, windowed=True)
        window_of(planner, picture, 0)
        x, y = rng.uniform(-500, 700, 2)
        noted(planner, [Box(x, y, x + 20, y + 20)], min_face)
        left, top, right, bottom = window_of(planner, picture, 0.5)
        assert 0 <= left < right <= width and 0 <= top < bottom <= height


def test_motion_is_searched_sooner_unless_it_is_a_followed_persons_own():
    moved, face = wall(), Box(300, 100, 400, 200)
    moved[300:400, 280:420] = 60
    assert holds(window_of(watching(wall()), moved, 0.2), (280, 300, 420, 400))
    planner = watching(wall())
    assert window_of(planner, moved, 0.2, [face]) is None
    assert holds(window_of(planner, moved, 0.5, [face]), (280, 300, 420, 400))
