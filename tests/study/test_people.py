import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.kit import make_face
from tests.study.acting import actor, during, summary_of, swing
from tracker import summarise, track_file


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
    def counts(face):
        (person,) = summary_of(lambda t: [face(t)]).people
        return person.nods, person.shakes

    assert counts(lambda t: actor(yaw=10 * np.sin(4 * np.pi * np.clip(t, 1, 2)))) == (0, 2)
    assert counts(lambda t: actor(yaw=30 * swing(t, 1, 0.8))) == (0, 0)
    assert counts(lambda t: actor(pitch=20 * swing(t, 0.5, 3))) == (0, 0)


def test_head_speed_is_in_degrees_a_second_and_skips_absences():
    summary = summary_of(lambda t: [actor(yaw=10 * t - 60 * (t > 2))] * (not 1.8 < t < 2.2))
    assert summary.people[0].head_speed == pytest.approx(10, rel=0.06)


def test_a_look_is_towards_someone_and_lasts_through_a_blink():
    def scene(time):
        gaze = (1, 0, -0.2) if 1 <= time < 3 else (0.3, 0, -1)
        return [
            actor(0, at=(-300, 0, 1000), gaze=gaze, shut=during(time, (2, 2.2))),
            actor(1, at=(300, 0, 1000)),
            actor(2, at=(-60, 0, 250)),  # nearly in the line from the first to the camera
        ]

    summary = summary_of(scene)
    looks = [(e.face_id, e.towards) for e in summary.events if e.event == "look"]
    assert looks == [(0, 1)] and times_of(summary, "look") == [(1, 3)]
    assert [p.looking_seconds for p in summary.people] == pytest.approx([2, 0, 0])


@pytest.mark.parametrize(
    ("face", "rate", "measured"),
    [
        (actor(), 25, {"blinks", "smiles", "nods"}),
        (actor(), 10, {"smiles", "nods"}),
        (actor(scale=0.35), 25, {"smiles", "nods"}),
        (actor(scale=0.15), 25, set()),
        (actor(yaw=70), 25, {"nods"}),
        (actor(score=0.3), 25, set()),
        (actor(visibility=np.float32(np.arange(68) < 48)), 25, {"blinks", "nods"}),
        (make_face(), 25, {"nods"}),
    ],
)
def test_what_cannot_be_measured_is_empty(face, rate, measured):
    (person,) = summary_of(lambda t: [face], rate=rate).people
    measures = ("blinks", "smiles", "nods", "looking_seconds")
    assert {name for name in measures if getattr(person, name) is not None} == measured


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
    assert first("profile_turn.avi").smiling_seconds == 0
    assert first("webcam_talking.mp4", start=14, end=20).nods == 0  # his jaw drops twice
