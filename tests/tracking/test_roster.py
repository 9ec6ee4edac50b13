"""Who gets a lost track's id, with made-up signatures."""

import numpy as np
import pytest

from tracker import Landmarker
from tracker.picture import as_picture
from tracker.tracking.roster import Roster
from tracker.tracking.track import Track

ANN, BOB, STRANGER = np.eye(3, dtype=np.float32)


@pytest.fixture
def returning(portrait):
    """Loses a track for each of `people`, then gives the id that someone in their place gets."""
    picture = as_picture(portrait)
    fit = Landmarker().fitter.model.start(picture, Landmarker().detect(portrait)[0].box)

    def id_for(signature, people):
        roster = Roster()
        for person in people:
            roster.add(Track(fit, person, picture, 0.0), person, 0.0)
        for track in roster.live[:]:
            roster.lose(track)
        track = roster.match(fit, signature, 1.0)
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
