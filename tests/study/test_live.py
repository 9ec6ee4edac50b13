import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.study.acting import actor, during, played, summary_of, swing
from tracker import EventDetector, InputError


def heard(frames, detector=None):
    """Each event, with the time at which it was given."""
    detector = detector or EventDetector()
    return [(e, frame.time) for frame, faces in frames for e in detector.update(faces, frame.time)]


@settings(max_examples=5)
@given(shift=st.floats(0, 1), period=st.floats(0.4, 1), rate=st.sampled_from([15, 30]))
def test_the_events_are_the_summarys_and_come_soon(shift, period, rate):
    def scene(time):
        time -= shift
        shut = during(time, (2, 2.2), (2.6, 2.9), (4, 5.5))
        yaw = 10 * np.sin(4 * np.pi * np.clip(time, 6, 7))
        return [actor(0, shut=shut, yaw=yaw), actor(3, pitch=12 * swing(time, 2, period, 3))]

    def brief(events):
        return sorted((e.face_id, e.event, e.first_frame, e.last_frame) for e in events)

    events, times = zip(*heard(played(scene, 9, rate)), strict=True)
    assert len(events) == 8 and brief(events) == brief(summary_of(scene, 9, rate).events)
    delays = [time - event.end for event, time in zip(events, times, strict=True)]
    assert all(
        d < (0.35 if e.event == "blink" else 0.8) for e, d in zip(events, delays, strict=True)
    )


def test_a_long_closure_shows_while_it_lasts_and_is_given_once():
    frames, detector = played(lambda t: [actor(shut=during(t, (2, 12)))], 13), EventDetector()
    assert heard(frames[:275], detector) == []
    (ongoing,) = detector.ongoing
    assert ongoing.event == "eyes_closed" and ongoing.seconds == pytest.approx(9, abs=0.25)
    ((event, _),) = heard(frames[275:], detector)
    assert (event.start, event.end, event.first_frame) == pytest.approx((2, 12, 51))
    assert detector.ongoing == detector.finish() == []


def test_a_closure_ends_with_the_face_or_with_the_video():
    frames = played(lambda t: [actor(shut=during(t, (1, 9)))] * (t < 3), 4)
    assert [event.end for event, _ in heard(frames)] == [pytest.approx(3)]
    detector = EventDetector()
    assert heard(frames[:75], detector) == []
    assert [event.end for event in detector.finish()] == [pytest.approx(3)]


def test_a_video_that_starts_again_gives_its_events_again():
    frames = played(lambda t: [actor(shut=during(t, (2, 2.2)))], 3)
    assert [event.start for event, _ in heard(frames + frames)] == [2, 2]


def test_it_says_why_it_sees_nothing():
    heard(played(lambda t: [actor(0), actor(1, scale=0.35)], 2), detector := EventDetector())
    assert detector.why_empty == {0: "", 1: "Eyes: the face is too small"}


@pytest.mark.parametrize("time", [None, float("nan"), "1"])
def test_a_time_is_needed(time):
    with pytest.raises(InputError, match="time must be a number"):
        EventDetector().update([], time)
