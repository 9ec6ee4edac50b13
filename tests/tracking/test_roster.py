"""Who gets a lost track's id, with made-up signatures."""

import numpy as np
import pytest

from tracker import Landmarker
from tracker.picture import as_picture
from tracker.tracking.roster import Roster
from tracker.tracking.thresholds import Count
from tracker.tracking.track import State, Track

ANN, BOB, STRANGER = np.eye(3, dtype=np.float32)


@pytest.fixture
def face(portrait):
    picture = as_picture(portrait)
    return Landmarker().fitter.model.start(picture, Landmarker().detect(portrait)[0].box), picture


def passed(face, *groups):
    """A roster that has seen each group of people together, for a second, and lost them."""
    roster, (fit, picture) = Roster(), face
    for now, group in enumerate(groups):
        for person in group:
            roster.live.append(track := Track(fit, person, picture, now - 1.0))
            track.companions = {other.id for other in roster.live[:-1]}
            track.state, track.id = State.CONFIRMED, len(roster.lost) + len(track.companions)
        roster.change_scene()
    return roster


@pytest.fixture
def returning(face):
    """The id that someone gets in the place of the lost `groups`, an hour later."""

    def id_for(signature, *groups):
        track = passed(face, *groups).match(face[0], signature, 3600.0)
        return track and track.id

    return id_for


def test_each_person_gets_their_own_id_back(returning):
    assert [returning(signature, [ANN, BOB]) for signature in (BOB, ANN)] == [1, 0]


def test_a_stranger_gets_nobodys_id(returning):
    assert returning(STRANGER, [ANN, BOB]) is None


def test_a_face_like_two_people_gets_neither_id(returning):
    between = (ANN + BOB) / 2**0.5
    assert returning(between, [ANN]) == 0
    assert returning(between, [ANN, BOB]) is None
    assert returning(between, [ANN], [BOB]) is None


def test_someone_who_has_had_two_ids_gets_no_third_but_twins_are_not_guessed_at(returning):
    assert returning(ANN, [ANN], [ANN]) in (0, 1)
    assert returning(ANN, [ANN, ANN]) is None


def test_only_the_people_seen_last_are_remembered(face):
    people = np.random.default_rng(0).choice(np.float32([-1, 1]), (Count.REMEMBERED + 5, 256)) / 16
    roster = passed(face, *people[:, None])
    known = [roster.match(face[0], person, 3600.0) is not None for person in people]
    assert known == [False] * 5 + [True] * Count.REMEMBERED
