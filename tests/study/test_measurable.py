import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.kit import make_face
from tests.study.acting import RATE, actor, during, lively, played, summarised, summary_of, swing
from tracker.face import Gaze
from tracker.study.measurable import Reason

BLINKS = [(start, start + 0.2) for start in (1, 3, 5, 7)]
WITH_AND_WITHOUT_CHANGE = pytest.mark.parametrize("has_change", [True, False])


def hiding(*points):
    return np.float32(~np.isin(np.arange(68), np.r_[*points]))


def person_of(face, seconds=8, rate=RATE):
    (person,) = summary_of(lambda t: [face(t)], seconds, rate).people
    return person


def replayed(face, shown, has_change, rate=RATE):
    """A swaying `face` in a video whose frame n shows the moment `shown(n)`, counted in frames."""

    def frame(time):
        number = round(time * rate)
        moment = shown(number) / rate
        seen = lively(face(moment), moment)
        change = 5.0 * (shown(number) != shown(number - 1)) if has_change else np.nan
        return replace(seen, points=seen.points + np.float32(40 * moment), change=change)

    return frame


@pytest.mark.parametrize(
    ("face", "rate", "measured", "reason"),
    [
        (actor(), 25, {"blinks", "smiles", "nods"}, Reason.ALONE),
        (actor(), 10, {"smiles", "nods"}, Reason.FEW_FRAMES),
        (actor(scale=0.35), 25, {"smiles", "nods"}, Reason.SMALL),
        (actor(scale=0.15), 25, set(), Reason.SMALL),
        (actor(yaw=70), 25, {"nods"}, Reason.TURNED),
        (actor(score=0.3), 25, set(), Reason.POOR_FIT),
        (actor(visibility=hiding(range(48, 68))), 25, {"blinks", "nods"}, Reason.MOUTH_COVERED),
        (actor(visibility=hiding(range(36, 48))), 25, {"smiles", "nods"}, Reason.EYES_COVERED),
        (actor(irises=np.full((2, 2), np.nan)), 25, {"smiles", "nods"}, Reason.EYES_COVERED),
        (make_face(change=1.0), 25, {"nods"}, Reason.NO_DETAILS),
    ],
)
def test_what_cannot_be_measured_is_empty_with_the_reason(face, rate, measured, reason):
    person = person_of(lambda t: face, 4, rate)
    measures = ("blinks", "smiles", "nods", "looking_seconds")
    assert {name for name in measures if getattr(person, name) is not None} == measured
    assert (person.eyes_closed_share is None) == (person.blinks is None)
    assert reason in person.why_empty


def test_a_photo_and_a_glimpse_say_so():
    assert (
        person_of(lambda t: actor(), 0.04).why_empty == f"Eyes, mouth, head, gaze: {Reason.PHOTO}"
    )
    assert f"Eyes, mouth, head: {Reason.BRIEF}" in person_of(lambda t: actor(), 0.6).why_empty


def test_one_eye_behind_glare_leaves_the_other():
    hidden = hiding(range(42, 48))
    assert (
        person_of(lambda t: actor(shut=during(t, *BLINKS), left=0, visibility=hidden)).blinks == 4
    )


def test_eyes_that_seem_hidden_only_while_they_blink_still_count():
    def face(time):
        shut = during(time, *BLINKS)
        return actor(shut=shut, visibility=np.full(68, 1 - shut, np.float32))

    assert person_of(face).blinks_per_minute == pytest.approx(30)


def test_hidden_eyes_are_closed_only_if_they_were_seen_to_close():
    def share(start):
        def face(time):
            shut = float(time >= start)
            return actor(shut=shut, visibility=hiding(range(36, 48)) if shut else np.ones(68))

        return person_of(face).eyes_closed_share

    assert share(2) == pytest.approx(0.75) and share(0) is None


def test_frames_that_a_slow_live_run_skipped_lower_the_frame_rate_but_not_the_time():
    frames = played(lambda t: [actor(shut=during(t, *BLINKS))], 8, 30)
    assert summarised(frames[::2]).people[0].blinks_per_minute == pytest.approx(30)
    assert Reason.FEW_FRAMES in summarised(frames[::3]).people[0].why_empty


@WITH_AND_WITHOUT_CHANGE
def test_a_freeze_adds_no_time(has_change):
    def face(time):
        return actor(shut=during(time, *BLINKS), smile=during(time, (3.4, 4.6)))

    person = person_of(replayed(face, lambda n: min(n, 100) + max(n - 600, 0), has_change), 28)
    assert person.blinks_per_minute == pytest.approx(30, rel=0.02)
    assert person.smiling_seconds == pytest.approx(1.2, abs=0.1)


def test_a_freeze_in_a_blink_is_no_closure():
    face = replayed(lambda t: actor(shut=during(t, (4, 4.2))), lambda n: min(n, 102), True)
    assert person_of(face).eyes_closed_share == 0


def test_a_frame_that_is_shown_for_long_is_a_freeze():
    frames = played(lambda t: [actor(shut=during(t, *BLINKS))], 8)
    for frame, _ in frames[100:]:
        frame.time += 20
    assert summarised(frames).people[0].blinks_per_minute == pytest.approx(30, rel=0.02)


@WITH_AND_WITHOUT_CHANGE
@pytest.mark.parametrize(("new", "counts"), [(24, True), (15, True), (12, False), (5, False)])
def test_only_new_frames_make_the_frame_rate(has_change, new, counts):
    face = replayed(lambda t: actor(), lambda n: n * new // 30 * 30 / new, has_change, 30)
    person = person_of(face, 4, 30)
    assert (person.blinks is not None) == counts
    assert (Reason.FEW_FRAMES in person.why_empty) != counts


def test_a_nod_between_perfectly_still_rests_counts():
    def face(time):
        pitch = 12 * (swing(time, 1, 0.6) + swing(time, 3, 0.6))
        seen = actor(pitch=pitch, change=2.0 * (pitch > 0))
        return replace(seen, points=seen.points + np.float32(pitch))

    assert person_of(face, 5).nods == 2


def test_a_picture_is_marked_and_is_no_company():
    def scene(time):
        shirt = actor(1, smile=1, at=(300 + 20 * np.sin(9 * time), 0, 1000), change=4.0)
        moved = replace(shirt, points=shirt.points + np.float32(9 * time))
        return [actor(0, at=(-300, 0, 1000), gaze=(1, 0, 0)), moved]

    summary = summary_of(scene)
    wearer, shirt = summary.people
    assert (wearer.picture, shirt.picture, shirt.smiling_seconds) == (False, True, None)
    assert summary.events == [] and Reason.ALONE in wearer.why_empty


def test_a_picture_with_a_covered_mouth_is_a_picture_too():
    hidden = hiding(range(48, 68))
    assert person_of(lambda t: actor(smile=t % 1, visibility=hidden, change=2.0)).picture


def test_one_blink_shows_a_still_person_to_be_no_picture():
    assert not person_of(lambda t: actor(shut=during(t, (9, 9.12)), change=2.0), 20).picture


@pytest.mark.parametrize(
    ("confidence", "other", "reason"),
    [(0.4, (300, 0, 1000), Reason.GAZE_UNSURE), (0.9, (-120, 0, 500), Reason.IN_LINE)],
)
def test_a_doubtful_look_is_neither_a_look_nor_none(confidence, other, reason):
    way = np.subtract(other, (-300, 0, 1000))
    gaze = Gaze(way / np.linalg.norm(way), confidence)
    pair = [replace(actor(0, at=(-300, 0, 1000)), gaze=gaze), actor(1, at=other)]
    first = summary_of(lambda t: pair).people[0]
    assert first.looking_seconds is None and reason in first.why_empty


@settings(max_examples=30)
@given(
    levels=st.lists(st.floats(0, 1), min_size=1, max_size=6),
    hold=st.sampled_from([1, 3, 60]),
    rate=st.sampled_from([1, 8, 25, 120]),
)
def test_any_steps_give_no_warning_and_no_more_time_than_there_is(levels, hold, rate):
    def face(time):
        level = levels[round(time * rate) // hold]
        return actor(pitch=20 * level, yaw=-20 * level, shut=level, smile=level)

    with warnings.catch_warnings(action="error"):
        person = person_of(face, len(levels) * hold / rate, rate)
    for seconds in (person.eyes_seconds, person.mouth_seconds, person.head_seconds):
        assert seconds is None or 1 <= round(seconds, 3) <= round(person.seconds, 3)
