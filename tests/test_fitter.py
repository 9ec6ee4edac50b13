"""`Landmarker` and `Tracker` in thread pools and in other processes."""

import copy
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tracker import Camera, Detection, Landmarker, Tracker
from tracker.detection.loading import DEFAULT_FILE
from tracker.model_file import locate
from tracker.shipped import LANDMARK_MODELS


def contents(faces):
    return [pickle.dumps(face) for face in faces]


@pytest.mark.parametrize("model", LANDMARK_MODELS)
def test_threads_that_share_a_landmarker_get_what_one_thread_gets(portrait, model):
    landmarker = Landmarker(model)
    images = [np.roll(portrait[:, :: (-1) ** n], 9 * n, axis=0) for n in range(8)]
    alone = [contents(landmarker.detect(image)) for image in images]
    with ThreadPoolExecutor(4) as pool:
        shared = [contents(faces) for faces in pool.map(landmarker.detect, images * 5)]
    assert all(alone) and shared == alone * 5


def test_a_pickled_landmarker_works_from_another_folder(portrait, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(locate("default"), "model.npz")
    shutil.copy(DEFAULT_FILE, "detector.npz")
    landmarker = Landmarker("model.npz", detector="detector.npz", camera=Camera(fov=30))
    monkeypatch.chdir(tmp_path.parent)
    again = pickle.loads(pickle.dumps(landmarker))
    assert contents(again.detect(portrait)) == contents(landmarker.detect(portrait)) != []


class Fixed:
    def detect(self, image):
        return [Detection((172, 165, 352, 335))]


@pytest.mark.parametrize("detector", ["default", Fixed()])
@pytest.mark.parametrize("copied", [copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t))])
def test_a_copied_tracker_goes_on_where_it_was(portrait, copied, detector):
    def run(tracker, numbers):
        return [contents(tracker.update(np.roll(portrait, 2 * n, 1), n / 30)) for n in numbers]

    tracker = Tracker(max_faces=2, detector=detector)
    run(tracker, range(5))
    again = copied(tracker)
    assert run(again, range(5, 20)) == run(tracker, range(5, 20)) != [[]] * 15
