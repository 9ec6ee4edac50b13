import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.live.vmc.test_sender import REST
from tracker import Tracker, open_video
from tracker.live.vmc.blendshapes import weights
from tracker.live.vmc.vowels import VOWELS, LipSync

TEETH = [shape + side for shape in ("mouthLowerDown", "mouthUpperUp") for side in ("Left", "Right")]


@pytest.mark.parametrize(
    ("preset", "shapes"),
    [
        ("A", ["jawOpen"]),
        ("I", TEETH),
        ("U", ["mouthPucker"]),
        ("E", ["jawOpen", *TEETH]),
        ("O", ["jawOpen", "mouthPucker"]),
        ("O", ["jawOpen", "mouthFunnel"]),
        ("Joy", ["mouthSmileLeft", "mouthSmileRight"]),
        ("LookLeft", ["eyeLookOutLeft", "eyeLookInRight"]),
    ],
)
def test_presets(preset, shapes):
    lips, expression = LipSync(), REST | dict.fromkeys(shapes, 1.0)
    lips.update(REST)
    found = weights(expression, lips.update(expression), 1.0)
    assert {name: found[name] for name in found if found[name] and name not in REST} == {preset: 1}


def test_full_lips_at_rest_are_not_rounded_even_after_speech():
    lips = LipSync()
    for shapes in [{"mouthPucker": 0.6}] * 30 + [{"jawOpen": 0.3}] * 100 + [{"mouthPucker": 0.6}]:
        assert lips.update(REST | shapes)["U"] == 0
    assert lips.update(REST | {"mouthPucker": 0.95})["U"] > 0.5


def test_a_talkers_first_shut_pucker_is_not_taken_for_rest():
    lips = LipSync()
    for _ in range(20):
        lips.update(REST | {"jawOpen": 0.3})
    assert lips.update(REST | {"mouthPucker": 0.7})["U"] == 1


@given(st.fixed_dictionaries(dict.fromkeys(REST, st.floats(0, 1))), st.floats(0, 10))
def test_vowels_never_add_up_past_one_mouth(expression, gain):
    found = weights(expression, LipSync().update(expression), gain)
    assert all(0 <= value <= 1 for value in found.values())
    assert sum(found[vowel] for vowel in VOWELS) <= 1 + 1e-9


def vowels_of(path):
    tracker, lips = Tracker(max_faces=1), LipSync()
    frames = {
        frame.index: lips.update(face.expression)
        for frame in open_video(path)
        for face in tracker.update(frame, frame.time)
    }
    return frames, {vowel: np.array([each[vowel] for each in frames.values()]) for vowel in VOWELS}


def test_speech_in_a_small_clip_opens_the_mouth_and_its_shut_pucker_does_not(data):
    frames, series = vowels_of(data / "video" / "speech.mpg")
    assert np.percentile(series["A"], 75) > 0.5
    assert frames[28]["A"] < 0.1 and frames[28]["U"] > 0.3
    assert sum(frames[48].values()) < 0.3  # the lips meet


def test_relaxed_lips_send_no_vowel(data):
    _, series = vowels_of(data / "video" / "low_light.wmv")
    assert max(values.max() for values in series.values()) < 0.1
