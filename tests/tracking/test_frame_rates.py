"""Ids and recall on one eventful scene, scored as real footage is, at several frame rates."""

import cv2
import numpy as np
import pytest

from benchmarks.footage import score
from tests.tracking.scenes import WALL, frames_of, scene
from tracker import Landmarker, Tracker
from tracker.geometry import middle, side
from tracker.pipeline.loop import track_now
from tracker.tracking.offline import track_ahead

SECONDS = 8


def places(time):
    """Ann stays, under a shaking camera. Bob walks in, and out. After a cut they change sides."""
    shake = 14 * np.sin(9 * time)
    if time >= 5.5:
        return {"Ann": 480 + shake, "Bob": 150 + shake}
    return {"Ann": 130 + shake, "Bob": shake + np.interp(time, (1, 2, 3, 4), (800, 400, 400, 800))}


@pytest.mark.parametrize("fps", [30, 15, 7.5])
@pytest.mark.parametrize(("way", "least_found"), [(track_ahead, 0.99), (track_now, 0.95)])
def test_everyone_is_found_and_has_one_id(head, stranger, fps, way, least_found):
    heads, rng = {"Ann": head, "Bob": stranger}, np.random.default_rng(0)
    boxes = {name: Landmarker().detect(scene((heads[name], 320)))[0].box for name in heads}
    times = np.arange(0, SECONDS, 1 / fps)
    noises = rng.normal(0, 3, (5, *WALL.shape)).astype(np.float32)

    def filmed(number, time):
        wall = np.roll(WALL if time < 5.5 else 255 - WALL, round(14 * np.sin(9 * time)), axis=1)
        image = scene(*((heads[name], x) for name, x in places(time).items()), wall=wall)
        light = 0.7 + 0.3 * np.cos(time)
        return cv2.convertScaleAbs(cv2.blur(image, (3, 1)) * np.float32(light) + noises[number % 5])

    labels = [
        {"frame": number, "person": name, "x": x + dx - 320, "y": y, "size": side(boxes[name])}
        for number, time in enumerate(times)
        for name, x in places(time).items()
        for dx, y in [middle(boxes[name])]
        if x < 580
    ]
    frames = frames_of((filmed(*each) for each in enumerate(times)), fps)
    result = score(labels, {frame.index: faces for frame, faces in way(Tracker(), frames)})
    assert result.found >= least_found and result.idf1 >= 0.97 and result.mixed == 0
    assert result.ids == result.people == 2
