import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit import make_face, turn
from tracker import InputError, Landmarker, Pose, draw
from tracker.drawing.canvas import Canvas
from tracker.drawing.layers import AXIS_COLOURS, SCALE
from tracker.drawing.marks import LIGHT, Strokes
from tracker.drawing.overlay import Overlay, standard_layers
from tracker.live.view import View
from tracker.media.frame import ArrayFrame

GREY = np.full((480, 640, 3), 90, np.uint8)


def colour_at(picture, point):
    x, y = np.round(point).astype(int)
    return picture[y, x].tolist()


@pytest.mark.parametrize("shape", [(480, 640), (480, 640, 1), (480, 640, 3), (480, 640, 4)])
def test_any_image_gives_the_same_new_bgr_picture(shape):
    image = np.full(shape, 90, np.uint8)
    if shape[2:] == (4,):
        image[..., 3] = 255
    image.setflags(write=False)
    picture = draw(image[:, ::-1], [make_face()])
    assert np.array_equal(picture, draw(GREY, [make_face()]))
    assert not np.array_equal(picture, GREY)
    assert (GREY == 90).all()


@pytest.mark.parametrize(
    ("image", "cause"),
    [(None, "None"), (GREY / 255, "uint8"), (GREY[:0], "empty"), (GREY[..., :2], "shape")],
)
def test_a_wrong_array_is_named(image, cause):
    with pytest.raises(InputError, match=cause):
        draw(image, [])


def test_a_face_without_its_list_is_named(portrait):
    with pytest.raises(InputError, match="must be a list"):
        draw(portrait, Landmarker().detect(portrait)[0])


def test_points_show_confidence_and_whether_they_are_hidden():
    confidence, visibility = np.ones(68, np.float32), np.full(68, np.nan, np.float32)
    confidence[2], visibility[4] = 0, 0.1
    face = make_face(scale=3, confidence=confidence, visibility=visibility, mode=None)
    picture = draw(GREY, [face], axes=False, labels=False)
    assert colour_at(picture, face.points[2]) == SCALE[0].tolist()
    assert colour_at(picture, face.points[3]) == SCALE[-1].tolist()
    assert colour_at(picture, face.points[4]) == [255, 255, 255]


def test_the_scale_reads_without_colour():
    assert (np.diff(SCALE[::8] @ (0.114, 0.587, 0.299)) > 0).all()


def test_marks_grow_with_the_face():
    inked = [(draw(GREY, [make_face(scale=s)], labels=False) != 90).sum() for s in (1, 3)]
    assert inked[1] > 4 * inked[0]


@pytest.mark.parametrize(
    ("rotation", "direction"), [(turn("y", 40), (-1, 0)), (turn("x", 40), (0, 1))]
)
def test_the_forward_axis_points_where_the_head_does(rotation, direction):
    face = make_face(rotation=rotation)
    tip = face.points[30] + np.multiply(direction, 33)
    assert colour_at(draw(GREY, [face]), tip) == AXIS_COLOURS[2].tolist()


def test_labels_tell_id_and_rate_and_leave_modes_to_the_lear_view():
    faces = [make_face(), make_face(id=7), make_face(mode=(2, 1, 1, 0))]
    pictures = [draw(GREY, [face]) for face in faces] + [draw(GREY, faces[:1], fps=30)]
    assert len({picture.tobytes() for picture in pictures}) == 3
    assert np.array_equal(pictures[0], pictures[2])
    view, frame = View(mirrored=False, lear=True), ArrayFrame(0, 0.0, GREY)
    assert not np.array_equal(*(view.render(frame, [face], ()) for face in faces[::2]))


def test_mirroring_flips_marks_but_not_text():
    face = make_face((200, 240), rotation=turn("y", 30))
    plain, mirrored = (
        Overlay(Canvas((640, 480), flag), [face], standard_layers()) for flag in (False, True)
    )
    left, right = GREY.copy(), GREY.copy()
    plain.paint(left)
    mirrored.paint(right)
    assert np.abs(left[160:400].astype(int) - right[160:400, ::-1]).max() <= 1
    assert np.array_equal(left[440:], right[440:])


def test_what_is_not_finite_is_left_out():
    nowhere = make_face(points=np.full((68, 2), np.nan, np.float32))
    assert np.array_equal(draw(GREY, [nowhere], labels=False), GREY)
    no_pose = make_face(pose=Pose(np.full((3, 3), np.nan), np.full(3, np.nan)))
    assert np.array_equal(draw(GREY, [no_pose]), draw(GREY, [no_pose], axes=False))


places = st.floats(-12, 44, width=32)


@given(st.tuples(places, places), st.tuples(places, places), st.floats(0.2, 6))
def test_a_stroke_covers_each_pixel_by_its_distance(start, end, radius):
    ends = np.array([start, end], np.float32)
    picture = np.zeros((32, 32, 3), np.uint8)
    Strokes(ends, np.ones(2, np.float32), np.array([[0, 1]]), LIGHT, radius).paint(picture, 0, 0)
    offsets, step = np.indices((32, 32)).T - ends[0], ends[1] - ends[0]
    along = np.clip(offsets @ step / (step @ step + 1e-9), 0, 1)
    distance = np.linalg.norm(offsets - along[..., None] * step, axis=-1)
    assert np.abs(picture[..., 0] - 255 * np.clip(radius + 0.5 - distance, 0, 1)).max() <= 1


faces = st.builds(
    make_face, st.tuples(st.floats(-300, 900), st.floats(-300, 700)), st.floats(0.05, 6)
)


@given(st.lists(faces, max_size=3), st.integers(1, 640), st.integers(1, 480))
def test_painting_the_rectangles_paints_everything_once(faces, width, height):
    parts = GREY[:height, :width].copy()
    whole = draw(parts, faces, fps=25)
    overlay = Overlay(Canvas((width, height)), faces, standard_layers(), fps=25)
    for left, top, right, bottom in overlay.rectangles():
        part = parts[top:bottom, left:right].copy()
        overlay.paint(part, left, top)
        parts[top:bottom, left:right] = part
    assert np.abs(whole.astype(int) - parts).max() <= 1
