"""Tracks from birth to death, on scenes made from two portraits."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from tests.tracking.scenes import WALL, frames_of, ids, scene
from tracker import Detection, InputError, Landmarker, Tracker, open_video
from tracker.detection.network import NetFinder
from tracker.markup import lid_opening
from tracker.picture import as_picture
from tracker.pipeline.loop import track_now
from tracker.tracking.offline import track_ahead


@pytest.fixture
def detections(monkeypatch):
    """Grows by one with every run of a detector."""
    runs, find = [], NetFinder.find
    monkeypatch.setattr(NetFinder, "find", lambda *both: runs.append(1) or find(*both))
    return runs


@pytest.mark.parametrize("model", ["default", "lgbp"])
def test_a_tracked_frame_runs_no_detector_and_tests_fewer_locations(head, detections, model):
    tracker, tested = Tracker(model, max_faces=1), []
    for n in range(90):
        ((_, track),) = tracker.step(as_picture(scene((head, 200 + n))), n / 30)
        tested.append(track.fit.tested)
    assert len(detections) == 1
    assert 0 < max(tested[1:]) < tested[0] / 2


def test_a_users_detector_runs_when_ours_would(detections):
    class Blind:
        def detect(self, image):
            return detections.append(1) or []

    def frames_searched(tracker):
        detections.clear()
        panning = (np.roll(WALL, 2 * n, axis=1) for n in range(60))
        counts = [tracker.update(wall, n / 30) or len(detections) for n, wall in enumerate(panning)]
        return np.flatnonzero(np.diff(counts, prepend=0)).tolist()

    assert frames_searched(Tracker(detector=Blind())) == frames_searched(Tracker())
    gaps = np.diff(frames_searched(Tracker()))
    assert gaps.mean() > 3 and gaps.max() <= 13


def test_a_users_detector_runs_once_a_frame_however_many_faces_are_lost(head):
    class Counting:
        places, runs = (110, 320, 530), 0

        def detect(self, image):
            self.runs += 1
            return [Detection((x - 42, 200, x + 48, 292)) for x in self.places]

    detector = Counting()
    tracker = Tracker(detector=detector)
    assert ids(tracker, [scene(*((head, x) for x in detector.places))] * 5)[-1] == [0, 1, 2]
    detector.places, detector.runs = (), 0
    assert not any(tracker.update(WALL, n / 30) for n in range(5, 10))
    assert detector.runs == 5


def test_a_still_picture_is_searched_only_now_and_then(detections):
    # Plain, because whatever a search takes for a face is looked at again.
    ids(Tracker(), [np.full_like(WALL, 128)] * 150)
    assert len(detections) == 2


def test_a_face_that_waits_without_moving_gets_a_place_that_falls_free(head, stranger):
    both, alone = scene((stranger, 120), (head, 520)), scene((head, 520))
    tracker = Tracker(max_faces=1)
    ids(tracker, [scene((stranger, 120))] * 5 + [both] * 15 + [alone] * 65)
    (face,) = tracker.update(alone, 85 / 30)
    assert face.box.left > 400


@pytest.mark.parametrize("fps", [10, 25, 60])
def test_a_face_that_enters_is_picked_up_within_half_a_second(head, fps):
    small = cv2.resize(head, (50, 50), interpolation=cv2.INTER_AREA)
    found = ids(Tracker(), [scene()] + [scene((small, 400))] * (fps // 2), fps)
    assert found[-1] == [0]


@pytest.mark.parametrize(("model", "slack"), [("default", 3), ("lgbp", 5), ("ferns", 15)])
def test_a_face_is_held_through_fast_motion(head, model, slack):
    tracker = Tracker(model)
    at_rest = Tracker(model).update(scene((head, 320)), 0)[0].points[27:, 0].mean() - 320
    for n in range(50):
        x = 320 + 200 * np.cos(n / 6)
        (face,) = tracker.update(scene((head, x)), n / 30)
        assert face.id == 0 and face.points[27:, 0].mean() == pytest.approx(x + at_rest, abs=slack)


def test_a_face_is_held_through_a_whole_turn_of_roll(head):
    tracker = Tracker()
    for n in range(61):
        turned = cv2.warpAffine(
            scene((head, 320)), cv2.getRotationMatrix2D((320, 240), -6 * n, 1), (640, 480)
        )
        (face,) = tracker.update(turned, n / 30)
        assert face.id == 0 and abs((face.pose.roll - 6 * n + 180) % 360 - 180) < 8


def test_a_face_that_goes_is_dropped_at_once_and_has_its_id_when_it_is_back(head):
    found = ids(Tracker(), [scene((head, 200))] * 10 + [scene()] * 90 + [scene((head, 450))] * 14)
    assert found[:100] == [[0]] * 10 + [[]] * 90
    assert found[-2:] == [[0], [0]]


def test_a_stranger_in_the_same_place_gets_another_id(head, stranger):
    for between, wall in (([], WALL), ([], 255 - WALL), ([scene()] * 20, WALL)):
        found = ids(
            Tracker(max_faces=1),
            [scene((head, 320))] * 9 + between + [scene((stranger, 320), wall=wall)] * 30,
        )
        assert [0] not in found[9:] and found[-1] == [1]


@pytest.mark.parametrize("mirrored", [1, -1])
def test_a_stranger_who_is_lined_up_with_the_last_face_gets_another_id(
    portrait, astronaut, mirrored
):
    tracker, other = Tracker(), np.ascontiguousarray(astronaut[:, ::mirrored])
    (face,), theirs = tracker.update(portrait, 0), Landmarker().detect(other)[0]
    move = cv2.estimateAffinePartial2D(theirs.points, face.points, method=cv2.LMEDS)[0]
    swapped, middle = portrait.copy(), np.s_[130:350, 160:370]
    swapped[middle] = cv2.warpAffine(other, move, (512, 600))[middle]
    found = ids(tracker, [portrait] + [swapped] * 30)
    assert [0] not in found[1:] and found[-1] == [1]


def test_a_stranger_who_is_half_hidden_gets_another_id(portrait, astronaut):
    tracker, other = Tracker(), Landmarker().detect(astronaut)[0]
    move = cv2.estimateAffinePartial2D(other.points, tracker.update(portrait, 0)[0].points)[0]
    masked, middle = portrait.copy(), np.s_[130:350, 160:370]
    masked[middle] = cv2.warpAffine(astronaut, move, (512, 600))[middle]
    masked[255:350, 160:370] = 200
    found = ids(tracker, [portrait] + [masked] * 30)
    assert [0] not in found[1:] and found[-1] == [1]


def fading(first, second, frames):
    shares = np.linspace(0, 1, frames + 2)[1:-1]
    return [cv2.addWeighted(first, 1 - share, second, share, 0) for share in shares]


def ids_in_a_file(tracker, images, fps=30):
    frames = frames_of(images, fps)
    return [[face.id for face in faces] for _, faces in track_ahead(tracker, frames)]


@pytest.mark.parametrize("way", [ids, ids_in_a_file])
@pytest.mark.parametrize(("frames", "fps"), [(8, 30), (8, 60), (30, 30), (90, 30)])
def test_a_cross_fade_hands_no_id_over(portrait, astronaut, way, frames, fps):
    first = scene((cv2.resize(portrait[80:400, 100:420], (200, 200)), 320))
    points = (Landmarker().detect(image)[0].points for image in (astronaut, first))
    lined_up = cv2.warpAffine(astronaut, cv2.estimateAffinePartial2D(*points)[0], (640, 480))
    second = scene((lined_up[140:340, 220:420], 320))
    fade = fading(first, second, frames)
    images = [first] * 5 + fade + [second] * fps + fade[::-1] + [first] * fps
    found = way(Tracker(), images, fps)
    assert found[4] == found[-1] == [0] and found[4 + frames + fps] == [1]
    assert [0] not in found[5 + frames :][:fps] and [1] not in found[-fps:]
    assert set().union(*found) == {0, 1}


def test_a_fade_of_the_light_or_the_background_is_no_change_of_person(head):
    first = scene((head, 320))
    for second in (first // 4, scene((head, 320), wall=255 - WALL)):
        assert ids(Tracker(), [first, *fading(first, second, 20), second]) == [[0]] * 22


@pytest.mark.parametrize("way", [ids, ids_in_a_file])
@pytest.mark.parametrize("seconds", [15, 300])
def test_someone_who_returns_has_their_id(head, stranger, way, seconds):
    visit = [scene((stranger, 200))] * 2
    images = [scene((head, 200))] * 2 + visit + [scene()] * seconds + [scene((head, 450))] * 2
    found = way(Tracker(), images, fps=1)
    assert found[1] == found[-1] == [0] and found[3] == [1]


def test_tiles_that_change_places_keep_their_ids(head, stranger):
    tracker = Tracker()
    images = [scene((head, 110), (stranger, 530))] * 5 + [scene((head, 530), (stranger, 110))] * 15
    sides = [
        {face.id: face.box.left > 320 for face in tracker.update(image, n / 30)}
        for n, image in enumerate(images)
    ]
    swapped = {number: not right for number, right in sides[0].items()}
    assert len(swapped) == 2 and sides[-1] == swapped
    assert all(each.items() <= swapped.items() for each in sides[5:])


def test_of_far_faces_the_largest_is_taken(head):
    image = np.full((1080, 1920, 3), 90, np.uint8)
    image[100:180, 100:180], image[800:920, 1600:1720] = (
        cv2.resize(head, (s, s)) for s in (80, 120)
    )
    assert Tracker(max_faces=1).update(image, 0)[0].box.left > 1500


def test_a_flash_is_no_change_of_person(head):
    steady = [scene((head, 320))] * 5
    assert ids(Tracker(), [*steady, scene((head, 320), wall=255 - WALL), *steady]) == [[0]] * 11


def test_crossing_faces_keep_their_ids_and_never_share_a_face(head, stranger):
    tracker, places = Tracker(), []
    for n, x in enumerate(np.linspace(120, 520, 70)):
        faces = tracker.update(scene((head, x), (stranger, 640 - x)), n / 30)
        places.append({face.id: face.points[:, 0].mean() for face in faces})
        assert len(faces) < 2 or np.ptp(list(places[-1].values())) > 25
    assert places[-1].keys() == places[0].keys() == {0, 1}
    assert all(abs(places[-1][n] + places[0][n] - 640) < 40 for n in (0, 1))


def test_the_lock_stays_on_its_subject_when_a_larger_face_enters(head, stranger):
    large, tracker = cv2.resize(stranger, (280, 280)), Tracker(max_faces=1)
    images = [scene((head, 110))] * 5 + [scene((head, 110), (large, 470))] * 30
    images[20:26] = [scene((large, 470))] * 6  # and the subject is hidden for a moment
    faces = [face for n, image in enumerate(images) for face in tracker.update(image, n / 30)]
    assert len(faces) == 29 and all(face.box.right < 200 for face in faces)


def swaying(head, n):
    return head, 400 + 10 * np.sin(n / 5)


def middles(tracker, images):
    """The x of the one face in each frame; 0 where there is none."""
    found = (tracker.update(image, n / 30) for n, image in enumerate(images))
    return np.array([faces[0].points[:, 0].mean() if faces else 0 for faces in found])


def test_a_poster_gives_up_its_place_to_a_person(head, stranger):
    images = [scene((head, 110), *[swaying(stranger, n)] * (n > 20)) for n in range(100)]
    x = middles(Tracker(max_faces=1), images)
    assert (x[:50] < 200).all() and (x[80:] > 300).all()


def test_a_person_who_comes_back_takes_the_place_from_a_poster_at_once(head, stranger):
    images = [scene((head, 110), *[swaying(stranger, n)] * (not 20 < n < 90)) for n in range(110)]
    x = middles(Tracker(max_faces=1), images)
    assert 0 < x[89] < 200 and (x[102:] > 300).all()


def test_a_person_who_has_moved_keeps_the_place_while_sitting_still(head, stranger):
    images = [
        scene((head, 110 + min(n, 8)), *[swaying(stranger, n)] * (n > 20)) for n in range(150)
    ]
    assert middles(Tracker(max_faces=1), images) == pytest.approx(115, abs=12)


def test_someone_tracked_earlier_does_not_take_a_hidden_subjects_place(head, stranger):
    def frame(n):
        earlier, subject = n < 10 or n > 90, n > 20 and not 100 < n < 125
        return scene(*[(head, 110 + n % 9)] * earlier, *[swaying(stranger, n)] * subject)

    x = middles(Tracker(max_faces=1), [frame(n) for n in range(145)])
    assert not x[102:125].any() and (x[138:] > 300).all()


def test_one_poster_does_not_displace_another(head, stranger):
    assert ids(Tracker(max_faces=1), [scene((head, 110), (stranger, 400))] * 100) == [[0]] * 100


def test_a_region_chooses_the_subject_and_min_face_leaves_small_ones_out(head):
    image = scene((head, 110), (cv2.resize(head, (280, 280)), 470))
    assert Tracker(max_faces=1).update(image, 0)[0].box.left > 300
    assert [face.box.right < 200 for face in Tracker(region=(0, 0, 250, 480)).update(image, 0)] == [
        True
    ]
    assert [face.box.left > 300 for face in Tracker(min_face=150).update(image, 0)] == [True]


def test_there_is_no_cap_on_faces(head):
    crowd = np.tile(cv2.resize(head, (120, 120), interpolation=cv2.INTER_AREA), (5, 8, 1))
    assert ids(Tracker(), [crowd] * 3)[-1] == list(range(40))


@pytest.mark.parametrize(
    "times", [[0, 0, 0, 0, 0], [5, 5.1, 0, 0.1, 0.2], [0, 0.001, 3, 3.5, 1e6], [None] * 5]
)
def test_odd_times_give_right_results(head, times):
    tracker = Tracker()
    for n, time in enumerate(times):
        (face,) = tracker.update(scene((head, 300 + 3 * n)), time)
        assert face.id == 0 and face.points[:, 0].mean() == pytest.approx(301 + 3 * n, abs=3)


def test_a_change_of_size_keeps_the_id_and_moves_the_points(head):
    tracker, image = Tracker(), scene((head, 200))
    (small,), (large,) = (
        tracker.update(image, 0),
        tracker.update(cv2.resize(image, (1280, 960)), 0.04),
    )
    assert large.id == 0 and np.abs(large.points - 2 * small.points - 0.5).mean() < 2


def test_reset_starts_afresh_and_threads_share_nothing(head):
    def run(tracker, step):
        return [tracker.update(scene((head, 320 + step * n)), n / 30)[0].points for n in range(30)]

    tracker = Tracker()
    alone = [tracker.reset() or run(tracker, step) for step in (4, -5)]
    with ThreadPoolExecutor(2) as pool:
        assert np.array_equal(list(pool.map(run, (Tracker(), Tracker()), (4, -5))), alone)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Tracker(max_faces=0), "max_faces"),
        (lambda: Tracker(min_face=2), "min_face"),
        (lambda: Tracker(region=(5, 5, 1, 1)), "region"),
        (lambda: Tracker(detector="haar"), "haar"),
        (lambda: Tracker().update(WALL, float("nan")), "time"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_in_a_file_a_new_track_reaches_back_to_where_the_face_came_in(head):
    images = [scene()] * 15 + [scene((head, 320))] * 20
    live, ahead = (
        [len(f) for _, f in way(Tracker(), frames_of(images))] for way in (track_now, track_ahead)
    )
    assert ahead == [0] * 15 + [1] * 20 != live


def test_in_a_file_the_frames_ahead_steady_the_points_further(head):
    rng, moves = np.random.default_rng(0), np.arange(50)
    images = [
        (scene((head, 250 + x)) + rng.normal(0, 8, WALL.shape)).clip(0, 255).astype(np.uint8)
        for x in moves
    ]
    live, ahead = (
        (
            np.array([faces[0].points[:, 0] for _, faces in way(Tracker(), frames_of(images))]).T
            - moves
        )
        .std(axis=1)
        .mean()
        for way in (track_now, track_ahead)
    )
    assert ahead < 0.9 * live


@pytest.mark.parametrize(
    ("name", "frames_per_id"),
    [
        ("low_light.wmv", [88]),
        ("skull_print.mkv", [65]),
        ("face_then_none.mov", [72]),
        ("no_face.mp4", []),
        ("three_people.avi", [702, 690, 702]),
    ],
)
def test_real_clips(data, name, frames_per_id):
    found = [
        face.id
        for _, faces in track_now(Tracker(), open_video(data / "video" / name))
        for face in faces
    ]
    assert sorted(np.bincount(found) if found else []) == pytest.approx(
        sorted(frames_per_id), rel=0.02
    )


def test_a_face_is_held_through_profile(data):
    """A portrait hangs in the background, and may be found too."""
    tracked = track_now(Tracker(), open_video(data / "video" / "profile_turn.avi"))
    found = [face.id for _, faces in tracked for face in faces if face.box.right > 80]
    assert found == [0] * 285


def test_lids_close_on_real_blinks(data):
    tracked = track_ahead(Tracker(max_faces=1), open_video(data / "video" / "blinks.mp4"))
    lids = lid_opening(np.array([faces[0].points for _, faces in tracked]))
    assert lids.min() < 0.3 * np.median(lids)


def test_without_a_time_a_frame_gives_its_own_and_arrays_come_at_a_steady_rate(head, stranger):
    def seen(faces):
        return [[(face.id, face.points.tolist()) for face in each] for each in faces]

    images = [scene((head, 110 + n), *[(stranger, 450)] * (n > 3)) for n in range(20)]
    for fps, untimed in ((30, images), (5, frames_of(images, 5))):
        expected = seen(faces for _, faces in track_now(Tracker(), frames_of(images, fps)))
        assert len(expected[-1]) == 2
        found = seen(map(Tracker().update, untimed))
        assert [[n for n, _ in each] for each in found] == [[n for n, _ in e] for e in expected]
        assert np.allclose(found[-1][0][1], expected[-1][0][1], atol=0.01)


def hidden(head):
    """All but the eyes."""
    (face,), covered = Landmarker().detect(head), np.full_like(head, 20)
    row = round(face.points[36:48, 1].mean())
    covered[row - 18 : row + 10] = head[row - 18 : row + 10]
    return covered


def test_a_face_is_reported_at_once_though_it_may_be_someone_absent(head, stranger):
    blurred = cv2.GaussianBlur(head, (0, 0), 3)
    for returning in (head, blurred, stranger):
        images = [scene((head, 200))] * 5 + [255 - WALL] * 30 + [scene((returning, 450))]
        assert len(ids(Tracker(), images)[-1]) == 1


def test_two_people_in_one_veil_do_not_share_an_id(head, stranger):
    first, second = (
        scene((hidden(each), 320)) for each in (head, cv2.resize(stranger, (160, 160)))
    )
    box = Landmarker().detect(scene((head, 320)))[0].box

    class Given:
        def detect(self, image):
            return [Detection(box)] * bool(image.std() > 1)

    found = ids(Tracker(detector=Given()), [first] * 10 + [0 * WALL] * 60 + [second] * 40)
    assert found[9] == [0] and [0] not in found[10:] and found[-1] == [1]


def test_a_detector_that_always_fires_leaves_no_ghost(head):
    class Always:
        def detect(self, image):
            return [Detection((278, 200, 368, 292))]

    found = ids(Tracker(detector=Always()), [scene((head, 320))] * 5 + [scene()] * 40)
    assert found == [[0]] * 5 + [[]] * 40


def test_two_subjects_who_are_hidden_together_are_back_together(head, stranger):
    both = [scene((head, 150), (stranger, 450))] * 5
    assert ids(Tracker(max_faces=2), both + [scene()] * 3 + both)[8:] == [[0, 1]] * 5
