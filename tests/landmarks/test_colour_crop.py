"""The colour crop, against OpenCV's warp of the whole converted picture."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.landmarks.colour_crop import cut_colour
from tracker.media.frame import ArrayFrame
from tracker.media.yuv import YuvFrame, as_yuv
from tracker.picture import Stretched, as_picture

NOISE = np.random.default_rng(0).integers(40, 215, (9, 11, 3), dtype=np.uint8)
IMAGE = cv2.resize(NOISE, (330, 270), interpolation=cv2.INTER_CUBIC)


def padded(frame):
    """With chroma rows as a decoder leaves them: parts of longer ones."""
    luma, *chroma = frame.planes
    planes = [np.pad(plane, ((0, 0), (0, 7)))[:, :-7] for plane in chroma]
    return YuvFrame(0, 0.0, [np.ascontiguousarray(luma), *planes], frame.tags)


YUV = padded(as_yuv(ArrayFrame(0, 0.0, IMAGE)))
PICTURES = {
    "bgr": as_picture(IMAGE),
    "bgra": as_picture(cv2.cvtColor(IMAGE, cv2.COLOR_BGR2BGRA)),
    "yuv": YUV,
    "stretched": Stretched(YUV, 1.5),
}


def cut(picture, placement):
    crop = np.empty((3, 20, 24), np.float32)
    cut_colour(picture, np.array(placement, np.float32), crop)
    return crop


@pytest.mark.parametrize("kind", PICTURES)
@given(st.floats(0.3, 3.5), st.floats(-3.2, 3.2))
def test_every_kind_of_picture_gives_its_colours(kind, scale, roll):
    a, b = scale * np.cos(roll), scale * np.sin(roll)
    placement = np.array([[a, -b, 165], [b, a, 135]])
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    expected = cv2.warpAffine(IMAGE, placement, (24, 20), flags=flags).transpose(2, 0, 1)
    assert np.abs(cut(PICTURES[kind], placement) - expected).mean() < 1.5


def test_a_grey_picture_gives_three_equal_planes():
    crop = cut(as_picture(IMAGE[:, :, 1]), [[1, 0, 50], [0, 1, 60]])
    assert (crop == IMAGE[60:80, 50:74, 1]).all()


@pytest.mark.parametrize("kind", PICTURES)
def test_past_the_edge_the_edge_repeats(kind):
    crop = cut(PICTURES[kind], [[1, 0, 900], [0, 1, 900]])
    assert np.abs(crop - IMAGE[-1, -1, :, None, None]).max() < 6
