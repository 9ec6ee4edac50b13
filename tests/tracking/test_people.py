"""Who gets which id, with made-up signatures."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tracker.detection.face_odds import Found
from tracker.landmarks.model import Fit
from tracker.picture import as_picture
from tracker.tracking import people as module
from tracker.tracking.people import MAX_REMEMBERED, People
from tracker.tracking.scene import Scene
from tracker.tracking.signature import Signature
from tracker.tracking.track import Track

ANN, BOB, CY = np.eye(3, dtype=np.float32)
PICTURE = as_picture(np.zeros((200, 200), np.uint8))
SHAPE = np.random.default_rng(0).uniform(0, 100, (68, 2)).astype(np.float32)
CLEAR, COVERED = 0.8, 0.2


class Video:
    """Each face is at a place of its own, and looks as it is told to."""

    def __init__(self, monkeypatch):
        self.people, self.now, self.looks = People(scene := Scene()), 0.0, {}
        scene.observe(PICTURE, -1.0, is_restart=False)
        monkeypatch.setattr(module, "signature_of", lambda _, points: self.looks[points[0, 0]])

    def enter(self, *faces, quality=CLEAR, place=None):
        tracks = []
        for face in faces:
            points = SHAPE + 1000 * (len(self.looks) if place is None else place)
            tracks.append(
                Track(Found(Fit(points, points[:, 0], points[:, 0], 1.0), 1, 9), self.now)
            )
            self.look(tracks[-1], face, quality)
        self.people.identify(tracks, PICTURE, self.now)
        return tracks

    def look(self, track, face, quality=CLEAR):
        unit = face / np.linalg.norm(face)
        self.looks[track.fit.points[0, 0]] = Signature(unit, quality, quality**4)

    def watch(self, track, seconds):
        """The track's id in each frame; None once it shows someone else."""
        found = []
        for _ in range(round(30 * seconds)):
            self.now += 1 / 30
            if self.people.is_someone_else(track, track.fit, PICTURE, self.now):
                return [*found, None]
            track.seen = self.now
            self.people.identify([track], PICTURE, self.now)
            found.append(self.people.id_of(track))
        return found

    def visit(self, *faces, pause=3600, **how):
        """The ids of people who are seen together for a moment."""
        tracks = self.enter(*faces, **how)
        found = [self.people.id_of(track) for track in tracks]
        for track in tracks:
            self.people.leave(track)
        self.now += pause
        return found


@pytest.fixture
def video(monkeypatch):
    return Video(monkeypatch)


@settings(max_examples=30, deadline=None)
@given(st.lists(st.lists(st.integers(0, 7), min_size=1, unique=True), max_size=8))
def test_each_person_always_gets_their_own_id(groups):
    with pytest.MonkeyPatch.context() as monkeypatch:
        video, ids = Video(monkeypatch), {}
        for group in groups:
            expected = [ids.setdefault(person, len(ids)) for person in group]
            assert video.visit(*np.eye(8, dtype=np.float32)[group]) == expected


def test_of_two_who_look_like_one_absent_person_the_liker_gets_the_id(video):
    video.visit(ANN)
    assert video.visit(ANN + 0.6 * BOB, ANN) == [1, 0]


def test_a_face_like_two_people_who_were_seen_together_gets_neither_id(video):
    video.visit(ANN, BOB)
    assert video.visit(ANN + BOB) == [2]


def test_twins_are_not_guessed_at_unless_their_places_tell(video):
    video.visit(ANN, ANN, pause=0.1)
    assert video.visit(ANN, place=1) == [1]
    assert video.visit(ANN) == [2]


def test_a_covered_face_has_its_id_by_its_place_alone(video):
    assert video.visit(ANN, quality=COVERED, place=0, pause=0.1) == [0]
    assert video.visit(ANN, quality=COVERED, place=0, pause=5) == [0]
    assert video.visit(ANN, quality=COVERED, place=0) == [1]


@pytest.mark.parametrize(("hidden_for", "last_id"), [(0.5, 0), (1.5, 1)])
def test_a_new_track_may_go_back_to_a_remembered_id_in_its_first_second(video, hidden_for, last_id):
    video.visit(ANN)
    (track,) = video.enter(CY, quality=COVERED)
    assert set(video.watch(track, hidden_for)) == {1}
    video.look(track, ANN)
    found = video.watch(track, 3)
    assert found[-1] == last_id and found == sorted(found, reverse=True)


@pytest.mark.parametrize("is_fading", [True, False])
def test_a_face_that_slowly_becomes_anothers_ends_its_track_in_a_fade(
    video, monkeypatch, is_fading
):
    monkeypatch.setattr(Scene, "is_fading", lambda *_: is_fading)
    (track,) = video.enter(ANN)
    found = video.watch(track, 1)
    for share in np.linspace(0, 0.8, 25):
        video.look(track, (1 - share) * ANN + share * BOB)
        found += video.watch(track, 0.1)
    found += video.watch(track, 0.5)
    assert set(found[:60]) == {0} and (None in found) == is_fading


def test_only_the_people_seen_last_are_remembered(video):
    people = np.random.default_rng(0).choice(np.float32([-1, 1]), (MAX_REMEMBERED + 5, 128))
    video.visit(*people)
    assert video.visit(people[5], people[-1], people[4]) == [5, len(people) - 1, len(people)]
