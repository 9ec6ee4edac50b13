import threading
import warnings

import cv2
import pytest
from PIL import Image

from tracker import open_video
from tracker.media.read.silence import silenced_warnings


def test_only_the_silenced_thread_is_silent():
    with warnings.catch_warnings(record=True, action="always") as caught:
        with silenced_warnings():
            warnings.warn("hidden", stacklevel=1)
            warnings.warn("ours to mend", DeprecationWarning, stacklevel=1)
            other = threading.Thread(target=warnings.warn, args=("another thread's",))
            other.start()
            other.join()
        warnings.warn("later", stacklevel=1)
    assert [str(each.message) for each in caught] == ["ours to mend", "another thread's", "later"]


@pytest.mark.parametrize(("action", "shown"), [("always", 20), ("default", 1)])
def test_reading_photos_leaves_the_callers_warnings_as_they_are(
    portrait, tmp_path, monkeypatch, action, shown
):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 200_000)  # so that Pillow warns of each
    for number in range(20):
        cv2.imwrite(str(tmp_path / f"{number}.png"), portrait)
    with warnings.catch_warnings(record=True, action=action) as caught:
        for _ in open_video(tmp_path):
            warnings.warn("mine", stacklevel=1)
    assert [str(each.message) for each in caught] == ["mine"] * shown
