import numpy as np
import pytest

from tests.clips import SCENE, write_clip
from tracker import Tracker, track_file


def test_only_the_faces_own_pixels_count_even_in_a_reused_array():
    tracker, image = Tracker(), SCENE.clip(0, 250)

    def change(time):
        (face,) = tracker.update(image, time)
        return face.change

    assert np.isnan(change(0)) and change(0.04) == 0
    image[:, :20] = 255
    assert change(0.08) == 0
    image[:, 20:] += 4
    assert change(0.12) == pytest.approx(4)


def test_a_file_shows_its_repeated_frames(tmp_path):
    images = [np.roll(SCENE, 2 * (n // 3), axis=1) for n in range(9)]
    change = track_file(write_clip(tmp_path / "a.mp4", images)).change
    assert np.flatnonzero(change > 2).tolist() == [3, 6]
