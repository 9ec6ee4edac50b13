"""Who is it? Tracks get their ids here, by one assignment to the people who are absent.

A face is reported whether or not it is recognised. Every `odds` here is a logarithm.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tracker.face import Box, bounds
from tracker.landmarks.model import Fit
from tracker.picture import Picture
from tracker.tracking.appearance import Appearance, FaceChanges
from tracker.tracking.scene import Scene
from tracker.tracking.signature import Signature, Views, same_person_odds, signature_of, stacked
from tracker.tracking.track import COAST_SECONDS, Track

# The prior log odds that a new track is any one of the absent people, and not someone new.
# Lower gives one person two ids more often; higher gives two people one id more often.
RETURN_ODDS = -2.0
# The same for a person who has just been lost in that very place, and if a cut lies between.
SAME_PLACE_ODDS, SAME_PLACE_ODDS_AFTER_CUT = 5.0, -1.0
# These fall by 1 for each PLACE_SECONDS of absence, and each PLACE_SIZES face sizes of distance.
PLACE_SECONDS, PLACE_SIZES = 0.3, 0.3
# The prior log odds that a followed face is still its person's: as a rule, after a sudden change,
# and in a cross-fade.
CONTINUITY_ODDS, SUDDEN_ODDS, FADE_ODDS = 8.0, 3.0, -3.0
# Faster than this, in face sizes a second, a face's own motion explains any change.
MAX_CALM_SPEED = 1.0
# A track that got a new id may go back to a remembered one for this long.
PROVISIONAL_SECONDS = 1.0
# If it began in a cross-fade, its appearance starts afresh with each signature for this long.
FADE_IN_SECONDS = 0.5
# The most seconds between a track's signatures; and the same while it is provisional, or after one
# with less than DOUBTFUL_ODDS.
CHECK_INTERVAL, DOUBTFUL_CHECK_INTERVAL, DOUBTFUL_ODDS = 1.0, 0.2, 8.0
# The prior log odds that the face that has just replaced someone is theirs after all.
REPLACED_ODDS = -5.0
# A track must be this much likelier one person's than that of anyone seen together with them.
RIVAL_MARGIN = 1.0
MAX_REMEMBERED = 500


@dataclass(eq=False)
class Person:
    id: int
    appearance: Appearance
    track: Track
    """Their latest."""
    seconds: float = 0.0
    """How long their earlier tracks lasted."""
    replaced_at: float = -math.inf
    """When their last track ended because someone else was in their place."""
    companions: set[int] = field(default_factory=set)
    """The ids seen together with them, which are surely other people's."""


@dataclass
class _Naming:
    person: Person
    changes: FaceChanges
    provisional_until: float = -math.inf
    is_doubtful: bool = False


class People:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._present: dict[Track, _Naming] = {}
        self._absent: list[Person] = []
        """In the order in which they were last seen."""
        self._to_retry: list[Track] = []
        """The provisional tracks that have a new signature."""
        self._next_id = 0

    def id_of(self, track: Track) -> int:
        return self._present[track].person.id

    def appearance_of(self, track: Track) -> Appearance:
        return self._present[track].person.appearance

    def is_provisional(self, track: Track, now: float) -> bool:
        """Whether the track's id may still change."""
        return track in self._present and now < self._present[track].provisional_until

    def is_someone_else(self, track: Track, fit: Fit, picture: Picture, now: float) -> bool:
        """Whether the track's next fit clearly shows another person. If not, it is learnt."""
        if not (naming := self._present.get(track)):
            return False
        is_provisional = now < naming.provisional_until
        interval = (
            DOUBTFUL_CHECK_INTERVAL if is_provisional or naming.is_doubtful else CHECK_INTERVAL
        )
        if not naming.changes.is_check_due(picture, fit.points, now, interval):
            return False
        signature, person = signature_of(picture, fit.points), naming.person
        if (
            is_provisional
            and now - track.born < FADE_IN_SECONDS
            and self._scene.is_fading(track.box)
        ):
            # The track began in this fade, so its earlier signatures are partly someone else's.
            person.appearance = Appearance(signature, now)
        odds = person.appearance.odds(signature)
        if self.outweighs_continuity(odds, naming.changes, track):
            person.replaced_at = now
            person.appearance.forget_recent()
            return True
        naming.is_doubtful = odds < DOUBTFUL_ODDS
        person.appearance.learn(signature, now)
        if is_provisional:
            self._to_retry.append(track)
        return False

    def outweighs_continuity(self, odds: float, changes: FaceChanges, track: Track) -> bool:
        """Whether a signature's `odds` of being the track's person are low enough to end the track.

        A turn or a grimace lowers them too, so the prior depends on what the picture did.
        """
        prior = CONTINUITY_ODDS
        if track.speed < MAX_CALM_SPEED and odds + FADE_ODDS < 0:
            if self._scene.is_fading(track.box):
                prior = FADE_ODDS
            elif changes.was_sudden():
                prior = SUDDEN_ODDS
        return odds + prior < 0

    def leave(self, track: Track) -> None:
        """The track has ended. Its person is remembered."""
        if naming := self._present.pop(track, None):
            naming.person.seconds += track.seen - track.born
            self._absent.append(naming.person)
            del self._absent[:-MAX_REMEMBERED]

    def own_odds(self, track: Track, picture: Picture) -> float:
        """The log odds that the track's face is its person's; the lowest if it has no id yet."""
        if not (naming := self._present.get(track)):
            return -math.inf
        return naming.person.appearance.odds(signature_of(picture, track.fit.points))

    def earlier_track(self, fit: Fit, picture: Picture, now: float) -> Track | None:
        """The last track of the absent person that a new face is, if any."""
        if not self._absent:
            return None
        odds = self._odds(signature_of(picture, fit.points), bounds(fit.points), now)
        (person,) = self._assigned([odds])
        return person.track if person else None

    def identify(self, tracks: Sequence[Track], picture: Picture, now: float) -> list[Track]:
        """Give each new track an id, and each provisional one another chance.

        Returns the earlier tracks of the people who are back.
        """
        signatures = {}
        for track in tracks:
            if track not in self._present:
                signatures[track] = signature_of(picture, track.fit.points)
            elif track in self._to_retry:
                signatures[track] = self._present[track].person.appearance.mean
        self._to_retry, resumed = [], []
        if not signatures:
            return []
        rows = [self._odds(each, t.first_box, t.born) for t, each in signatures.items()]
        for (track, signature), known in zip(signatures.items(), self._assigned(rows), strict=True):
            if known:
                resumed.append(known.track)
                self._bring_back(known, track, signature, picture, now)
            elif track not in self._present:
                self._add_person(track, signature, picture, now)
        ids = {naming.person.id for naming in self._present.values()}
        for naming in self._present.values():
            naming.person.companions |= ids - {naming.person.id}
        return resumed

    def _bring_back(
        self, person: Person, track: Track, signature: Signature, picture: Picture, now: float
    ) -> None:
        self._absent.remove(person)
        person.appearance.learn(signature, now)
        track.continue_from(person.track)
        person.track, person.replaced_at = track, -math.inf
        self._present[track] = _Naming(person, FaceChanges(picture, track.fit.points, now))

    def _add_person(self, track: Track, signature: Signature, picture: Picture, now: float) -> None:
        person = Person(self._next_id, Appearance(signature, now), track)
        self._next_id += 1
        until = now + PROVISIONAL_SECONDS if self._absent else -math.inf
        self._present[track] = _Naming(person, FaceChanges(picture, track.fit.points, now), until)

    def _assigned(self, rows: list[np.ndarray]) -> list[Person | None]:
        """The likeliest person for each row of `_odds`, none twice. None is someone new."""
        odds, count = np.array(rows), len(self._absent)
        if not (odds > 0).any():
            return [None] * len(rows)
        from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

        with_newcomers = np.hstack([odds.clip(min=-1), np.zeros((len(rows), len(rows)))])
        columns = linear_sum_assignment(with_newcomers, maximize=True)[1]
        return [self._absent[column] if column < count else None for column in columns]

    def _odds(self, signature: Signature, box: Box, born: float) -> np.ndarray:
        """For each absent person, the log odds that a track is theirs against someone new."""
        people = self._absent
        if not people:
            return np.zeros(0)
        # Those who have been seen the longest are the likeliest to come back.
        shares = np.sqrt([person.seconds + 0.1 for person in people])
        anywhere = RETURN_ODDS + np.log(shares / shares.sum())
        nearby = [self._place_odds(person.track, box, born) for person in people]
        known = stacked(person.appearance.mean for person in people)
        apart = same_person_odds(known, signature, Views.APART)
        onward = same_person_odds(known, signature, Views.ONE_TRACK)
        # The face that has just replaced someone may be half theirs, in a fade.
        replaced = [born - person.replaced_at < COAST_SECONDS for person in people]
        odds = np.where(
            replaced, REPLACED_ODDS + onward, np.logaddexp(anywhere + apart, nearby + onward)
        )
        odds[[person.track.seen >= born for person in people]] = -np.inf
        # Of look-alikes who are known to be two people, neither is guessed at.
        likely = np.flatnonzero(odds > 0).tolist()
        rivals = [
            [odds[k] + RIVAL_MARGIN for k in likely if people[k].id in people[j].companions]
            for j in likely
        ]
        odds[likely] -= [np.logaddexp.reduce([0, *each]) for each in rivals]
        return odds

    def _place_odds(self, last: Track, box: Box, born: float) -> float:
        odds = SAME_PLACE_ODDS_AFTER_CUT if last.seen < self._scene.began else SAME_PLACE_ODDS
        return odds - (born - last.seen) / PLACE_SECONDS - last.distance(box, born) / PLACE_SIZES
