import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tracker import Landmarker
from tracker.picture import ArrayPicture
from tracker.tracking.identity import Gallery, Lineup, signature_of
from tracker.tracking.thresholds import Count

VIEWS = np.eye(64, dtype=np.float32)


def test_a_signature_outlasts_a_change_of_light_size_and_roll(portrait):
    moved = cv2.warpAffine(portrait, cv2.getRotationMatrix2D((256, 250), 20, 0.7), (512, 600)) // 2
    first, second = (
        signature_of(ArrayPicture(image), Landmarker().detect(image)[0].points.copy())
        for image in (portrait, moved)
    )
    assert first @ second > 0.7


def gallery_of(views):
    gallery = Gallery(VIEWS[views[0]])
    for now, view in enumerate(views[1:], 1):
        gallery.add(VIEWS[view], now)
    return gallery


@given(st.lists(st.integers(0, 63), min_size=1, max_size=60))
def test_a_gallery_keeps_its_first_and_latest_views(views):
    gallery = gallery_of(views)
    assert gallery.similarity(VIEWS[views[0]], until=0) == gallery.similarity(VIEWS[views[-1]]) == 1


def test_a_gallery_stays_small():
    assert len(gallery_of(range(64)).signatures) == Count.SIGNATURES
    assert len(gallery_of([0, 1] * 30).signatures) == 3


def test_a_gallery_knows_who_someone_was():
    gallery = gallery_of([0, 1, 2])
    assert [gallery.similarity(view, until=1) for view in VIEWS[:3]] == [1, 1, 0]
    gallery.forget(since=0)
    assert [gallery.similarity(view) for view in VIEWS[:3]] == [1, 0, 0]


@given(st.lists(st.lists(st.integers(0, 5), min_size=1), min_size=1))
def test_a_lineup_agrees_with_its_galleries(people):
    galleries = [gallery_of(views) for views in people]
    expected = [gallery.similarity(VIEWS[0]) for gallery in galleries]
    assert Lineup(galleries).similarities(VIEWS[0]).tolist() == expected
