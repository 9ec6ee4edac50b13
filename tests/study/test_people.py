from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.kit import turn
from tests.study.acting import actor, during, summary_of, swing
from tracker import Pose, summarise, track_file


def times_of(summary, kind):
    return [(round(e.start, 2), round(e.end, 2)) for e in summary.events if e.event == kind]


def test_each_person_has_their_own_coverage():
    summary = summary_of(lambda t: [actor(0), *[actor(3, score=0.7)] * (t < 2)])
    found = [(p.face_id, p.seconds, p.coverage, p.confidence) for p in summary.people]
    assert np.allclose(found, [(0, 4, 1, 0.9), (3, 2, 0.5, 0.7)])


def test_nobody_gives_no_row():
    assert summary_of(lambda t: []).people == []


def test_blinks_are_listed_with_their_times_and_rate():
    blinks = [(1.0, 1.2), (1.4, 1.44), (3.0, 3.4)]
    summary = summary_of(lambda t: [actor(shut=during(t, *blinks))], 6)
    assert times_of(summary, "blink") == blinks
    assert (summary.events[0].first_frame, summary.events[0].last_frame) == (26, 30)
    assert summary.people[0].blinks_per_minute == pytest.approx(30)


@pytest.mark.parametrize(
    "face",
    [
        pytest.param(lambda t: actor(shut=during(t, (1, 1.3)), left=0), id="wink"),
        pytest.param(lambda t: actor(shut=during(t, (1, 2.2))), id="rest"),
        pytest.param(lambda t: actor(shut=0.55 * swing(t, 1, 1.5), smile=1), id="squint"),
        pytest.param(lambda t: actor(shut=during(t, (1, 1.3), (1.5, 2.5)), smile=1), id="laugh"),
    ],
)
def test_what_is_no_blink(face):
    assert summary_of(lambda t: [face(t)]).people[0].blinks == 0


@pytest.mark.parametrize("rest", [0.2, 0.5])
def test_narrowed_eyes_blink_too(rest):
    summary = summary_of(lambda t: [actor(shut=max(rest, during(t, (1, 1.2), (3, 3.2))))])
    assert times_of(summary, "blink") == [(1, 1.2), (3, 3.2)]


@pytest.mark.parametrize("period", [(2, 4.6), (0, 3), (5, 8), (0, 8)])
def test_a_closure_is_an_event_and_a_share(period):
    summary = summary_of(lambda t: [actor(shut=during(t, period) * (t != 2.8))], 8)
    assert [event.event for event in summary.events] == ["eyes_closed"]
    assert times_of(summary, "eyes_closed") == [period]
    assert summary.people[0].eyes_closed_share == pytest.approx(np.ptp(period) / 8)


def test_blinks_winks_and_lowered_lids_are_no_closure():
    def scene(time):
        shut = during(time, (1, 1.4)) + 0.65 * during(time, (5, 7))
        return [actor(shut=shut + during(time, (2, 4)), left=shut)]

    assert summary_of(scene, 8).people[0].eyes_closed_share == 0


def test_a_smile_must_last_and_a_blink_in_it_counts():
    summary = summary_of(
        lambda t: [actor(smile=during(t, (0.2, 0.4), (1, 3)), shut=during(t, (2, 2.2)))]
    )
    assert times_of(summary, "smile") == [(1, 3)] and times_of(summary, "blink") == [(2, 2.2)]
    assert summary.people[0].smiling_seconds == pytest.approx(2)


@settings(max_examples=25)
@given(
    degrees=st.floats(8, 30),
    period=st.floats(0.35, 1.1),
    cycles=st.integers(1, 3),
    yaw=st.floats(-65, 65),
    roll=st.floats(-180, 180),
    rate=st.sampled_from([15, 25, 60]),
)
def test_nods_are_counted_in_any_pose(degrees, period, cycles, yaw, roll, rate):
    def scene(time):
        return [actor(pitch=degrees * swing(time, 0.3, period, cycles), yaw=yaw, roll=roll)]

    (person,) = summary_of(scene, rate=rate).people
    assert (person.nods, person.shakes) == (cycles, 0)


def test_a_shake_goes_both_ways_and_a_glance_is_none():
    assert gestures_of(lambda t: actor(yaw=10 * np.sin(4 * np.pi * np.clip(t, 1, 2)))) == (0, 2)
    assert gestures_of(lambda t: actor(yaw=30 * swing(t, 1, 0.8))) == (0, 0)
    assert gestures_of(lambda t: actor(pitch=20 * swing(t, 0.5, 3))) == (0, 0)


def gestures_of(face):
    (person,) = summary_of(lambda t: [face(t)]).people
    return person.nods, person.shakes


def filmed(face, camera):
    """`face`, as a camera that has turned sees it."""
    return replace(face, pose=Pose(camera @ face.pose.rotation, camera @ face.pose.translation))


@settings(max_examples=20)
@given(
    axis=st.sampled_from("xyz"),
    degrees=st.floats(2, 8),
    hertz=st.floats(1, 3),
    yaw=st.floats(-60, 60),
)
def test_a_swinging_camera_makes_no_gesture(axis, degrees, hertz, yaw):
    def face(time):
        return filmed(actor(yaw=yaw), turn(axis, degrees * np.sin(2 * np.pi * hertz * time)))

    assert gestures_of(face) == (0, 0)


@pytest.mark.parametrize("axis", "xy")
def test_a_swinging_camera_hides_no_nod(axis):
    def face(time):
        return filmed(actor(pitch=10 * swing(time, 1, 0.6, 3)), turn(axis, 4 * np.sin(12 * time)))

    assert gestures_of(face) == (3, 0)


def test_a_head_that_bobs_without_turning_does_not_nod():
    assert gestures_of(lambda t: actor(at=(0, 30 * np.sin(12 * t), 500))) == (0, 0)


def test_head_speed_is_in_degrees_a_second_and_skips_absences():
    summary = summary_of(lambda t: [actor(yaw=10 * t - 60 * (t > 2))] * (not 1.8 < t < 2.2))
    assert summary.people[0].head_speed == pytest.approx(10, rel=0.06)


def test_a_look_is_towards_someone_and_lasts_through_a_blink():
    def scene(time):
        gaze = (1, 0, -0.2) if 1 <= time < 3 else (-0.3, 0, -1)
        return [
            actor(0, at=(-300, 0, 1000), gaze=gaze, shut=during(time, (2, 2.2))),
            actor(1, at=(300, 0, 1000), gaze=(0.3, 0, -1)),
            actor(2, at=(-60, 0, 250)),
        ]

    summary = summary_of(scene)
    looks = [(e.face_id, e.towards) for e in summary.events if e.event == "look"]
    assert looks == [(0, 1)] and times_of(summary, "look") == [(1, 3)]
    assert [p.looking_seconds for p in summary.people] == pytest.approx([2, 0, 0])


def test_ids_of_one_name_are_one_person_and_no_frame_counts_twice():
    def scene(time):
        shut = during(time, (1, 1.2), (3, 3.2))
        return [actor(1, shut=shut)] * (time < 2.4) + [actor(5, shut=shut)] * (time >= 2)

    summary = summary_of(scene, names={1: "Ada", 5: "Ada"})
    (ada,) = summary.people
    assert (ada.name, ada.face_ids, ada.coverage, ada.blinks) == ("Ada", (1, 5), 1, 2)
    assert {(event.face_id, event.name) for event in summary.events} == {(1, "Ada")}


def test_real_clips(data):
    def first(name, **span):
        return summarise(track_file(data / "video" / name, **span)).people[0]

    assert first("blinks.mp4", end=7).blinks == 4
    assert first("expressions.mp4", end=7).eyes_closed_share == pytest.approx(0.83, abs=0.05)
    assert first("profile_turn.avi").smiling_seconds == 0
    assert first("webcam_talking.mp4", start=14, end=20).nods == 0  # his jaw drops twice
