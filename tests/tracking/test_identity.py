import cv2

from tracker import Landmarker
from tracker.picture import ArrayPicture
from tracker.tracking.identity import signature_of


def test_a_signature_outlasts_a_change_of_light_size_and_roll(portrait):
    moved = cv2.warpAffine(portrait, cv2.getRotationMatrix2D((256, 250), 20, 0.7), (512, 600)) // 2
    first, second = (
        signature_of(ArrayPicture(image), Landmarker().detect(image)[0].points.copy())
        for image in (portrait, moved)
    )
    assert first @ second > 0.8
