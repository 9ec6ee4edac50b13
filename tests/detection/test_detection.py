import json
import subprocess
import sys
from importlib.util import find_spec

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.detection.blazeface import BlazeFace
from tracker.detection.looks import TILE, Looks
from tracker.face import Box
from tracker.geometry import iou
from tracker.picture import as_picture

THEIR_BOXES = """
import cv2, json, sys
from tracker import Landmarker
from tracker.detection.mediapipe_runtime import MediaPipeDetector
image = cv2.imread(sys.argv[1])
assert len(Landmarker(detector="mediapipe").detect(image)) == 1
print(json.dumps([MediaPipeDetector(far).detect(image)[0] for far in (False, True)]))
"""


@pytest.mark.skipif(not find_spec("mediapipe"), reason="needs the mediapipe extra")
@pytest.mark.parametrize("degrees", [0, 25])
def test_our_boxes_match_mediapipes(portrait, tmp_path, without_network, degrees):
    if not without_network:
        pytest.skip("needs `unshare`, to keep MediaPipe from reporting usage")
    image = cv2.warpAffine(portrait, cv2.getRotationMatrix2D((200, 300), degrees, 0.9), (512, 512))
    cv2.imwrite(str(tmp_path / "a.png"), image)
    command = [*without_network, sys.executable, "-c", THEIR_BOXES, str(tmp_path / "a.png")]
    theirs = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    for far, (box, score, roll) in zip((False, True), theirs, strict=True):
        ours = BlazeFace(far).detect(image)[0]
        assert iou(ours.box, Box(*box)) > 0.9
        assert (ours.score, ours.roll / 50) == pytest.approx((score, roll / 50), abs=0.04)


def test_a_face_is_found_in_the_dark(portrait):
    assert BlazeFace(far=False).detect(portrait // 16)[0].score > 0.7


@pytest.mark.parametrize("far", [False, True])
def test_a_look_in_the_mirror_gives_the_mirror_image_of_the_answer(portrait, far):
    image = cv2.warpAffine(portrait, cv2.getRotationMatrix2D((150, 300), 25, 0.8), (512, 512))
    (left, top, right, bottom), _, roll = BlazeFace(far).detect(cv2.flip(image, 1))[0]
    found = BlazeFace(far).detect(image, mirrored=True)[0]
    assert found.box == pytest.approx((511 - right, top, 511 - left, bottom), abs=1)
    assert found.roll == pytest.approx(-roll, abs=1) and found.roll < -15


@pytest.mark.parametrize("size", [(1280, 720), (700, 1250), (384, 1280), (1020, 1080), (768, 384)])
def test_the_far_net_places_a_small_face_rightly_in_any_shape(portrait, size):
    image = np.full((*size[::-1], 3), 120, np.uint8)
    image[-250:-100, -228:-100] = cv2.resize(portrait, (128, 150), interpolation=cv2.INTER_AREA)
    (look,) = Looks("blazeface", None).far(*size)
    left, top, right, bottom = look.run(as_picture(image))[0].box
    middle = ((left + right) / 2, (top + bottom) / 2)
    assert middle == pytest.approx((size[0] - 162, size[1] - 194), abs=8)


@given(width=st.integers(60, 8000), height=st.integers(60, 5000), seed=st.integers(0, 99))
def test_the_smallest_face_lies_whole_in_some_small_tile(width, height, seed):
    x, y = np.random.default_rng(seed).uniform(0, (width - 50, height - 50))
    looks = Looks("blazeface", 50).far(width, height)
    assert any(
        left <= x <= right - 50
        and top <= y <= bottom - 50
        and max(right - left, bottom - top) <= 50 * TILE + 1
        for left, top, right, bottom in (look.window for look in looks if look.smallest == 50)
    )
