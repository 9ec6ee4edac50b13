from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker import MediaError, open_video
from tracker.urls import redacted

FORMS = [
    "rtsp://me:{}@cam:554/a",
    "rtsp://cam:554/a?pwd={}",
    "rtsp://cam:554/p={}",
    "rtsp//me:{}@cam:554/a",
    "me:{}@cam:554/a",
]


@given(
    st.text("XYZ@:/\\#?% ", min_size=1),
    st.sampled_from(FORMS),
    st.sampled_from([str, PurePosixPath, PureWindowsPath]),
)
def test_no_part_of_a_password_is_left(password, form, kind):
    name = redacted(kind(form.format(f"X{password}")))
    assert name in ("rtsp://cam:554", "the stream")


@pytest.mark.parametrize(
    "path", ["a.mp4", "C:/clips/me@home.mp4", "C:\\me@home.mp4", "10:30:00.mp4", "a/d@2x.png"]
)
def test_a_path_stays_whole(path):
    assert redacted(path) == path


@pytest.mark.parametrize("kind", [str, Path])
def test_a_url_given_for_a_file_is_refused_without_its_password(kind):
    with pytest.raises(MediaError, match=r"^rtsp://cam: not a local file"):
        open_video(kind("rtsp://me:hunter2@cam/a"))
