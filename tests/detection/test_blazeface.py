import subprocess
import sys
from importlib.util import find_spec

import cv2
import pytest

PROGRAM = """
import cv2, sys
from tracker import Tracker
(face,) = Tracker(detector="mediapipe").update(cv2.imread(sys.argv[1]), 0)
print(face.pose.roll)
"""


@pytest.mark.skipif(not find_spec("mediapipe"), reason="needs the mediapipe extra")
def test_mediapipe_finds_a_tilted_face(portrait, tmp_path, without_network):
    if not without_network:
        pytest.skip("needs `unshare`, to keep MediaPipe from reporting usage")
    image = cv2.warpAffine(portrait, cv2.getRotationMatrix2D((200, 300), 25, 0.9), (512, 512))
    cv2.imwrite(str(tmp_path / "a.png"), image)
    command = [*without_network, sys.executable, "-c", PROGRAM, str(tmp_path / "a.png")]
    roll = float(subprocess.run(command, capture_output=True, check=True).stdout)
    assert roll == pytest.approx(-27, abs=4)
