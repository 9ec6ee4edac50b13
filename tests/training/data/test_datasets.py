import contextlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.systems import symlink
from tracker.errors import InputError, LearError
from tracker.training.data.datasets import Sample, read_dataset, split_by_photo

POINTS = np.column_stack([np.arange(68) + 0.25, np.arange(68)[::-1] + 0.5]).astype(np.float32)
BODY = "".join(f"{x + 1} {y + 1}\n" for x, y in POINTS)
PTS = f"version: 1\nn_points: 68\n{{\n{BODY}}}\n"


def imglab(file="a.png", names=range(68), box=""):
    parts = [
        f"<part name='{name}' x='{x}' y='{y}'/>"
        for name, (x, y) in zip(names, POINTS, strict=False)
    ]
    return (
        f"<dataset><images><image file='{file}'><box top='0'/>"
        f"<box top='0' {box}>{''.join(sorted(parts))}</box></image></images></dataset>"
    )


def lay(folder, files):
    """Write each file; None stands for a picture."""
    for name, content in files.items():
        if content is None:
            content = cv2.imencode(".png", np.zeros((80, 80), np.uint8))[1].tobytes()
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


@pytest.mark.parametrize(
    "saved",
    [
        PTS,
        PTS.replace("\n", "\r\n"),
        PTS.replace("\n", "\r"),
        PTS.encode("utf-8-sig"),
        PTS.encode("utf-16"),
        BODY.rstrip(),
        "\n" + PTS.replace(" ", " \t ").replace("\n", " \n\n  "),
        BODY.replace(" ", ","),
        BODY.replace(" ", ", "),
        BODY.replace(".", ","),
        BODY.replace(".", ",").replace(" ", ";"),
    ],
    ids=lambda saved: repr(saved[:14]),
)
def test_pts_as_people_save_them_read_the_same(tmp_path, saved):
    (sample,) = read_dataset([lay(tmp_path, {"a.png": None, "a.pts": saved})])
    assert np.array_equal(sample.points, POINTS)


@pytest.mark.parametrize(
    ("picture", "labels"),
    [
        ("my face é.JPG", "my face é.PTS"),
        ("deep/a.b[1].png", "deep/a.b[1].pts"),
        ("a.png", "a.png.pts"),
        ("a.png", "a_2.pts"),
        ("a.png", "a.face_1.pts"),
    ],
)
def test_labels_find_their_picture(tmp_path, picture, labels):
    lay(tmp_path, {picture: None, labels: PTS, "unlabelled.png": None, "._a.pts": b"\0\5"})
    for source in (tmp_path, tmp_path / labels):
        (sample,) = read_dataset([source])
        assert sample.picture == tmp_path / picture
        assert sample.image().shape == (80, 80, 3)


@pytest.mark.parametrize("names", [range(68), range(1, 69), [f"{i:02}" for i in range(68)]])
def test_imglab_parts_are_0_based_and_ordered_by_number(tmp_path, names):
    lay(tmp_path, {"in/a.png": None, "set.XML": imglab("in\\a.png", names)})
    (sample,) = read_dataset([tmp_path / "set.XML"])
    assert np.array_equal(sample.points, POINTS)


@pytest.mark.parametrize(
    ("name", "written", "encoding"),
    [
        ("José 面.png", "José 面.png", "utf-8"),
        ("José.png", "José.png", "latin-1"),
        ("tom&jerry.png", "tom&jerry.png", "utf-8"),
        ("tom&jerry é.png", "tom&amp;jerry &#233;.png", "utf-8"),
        ("O'Brien's.png", "O'Brien's.png", "utf-8"),
    ],
)
def test_names_are_read_as_dlib_writes_them(tmp_path, name, written, encoding):
    text = imglab(written).replace("<images>", "<comment>R&D, age < 30</comment><images>")
    text = f"<?xml version='1.0' encoding='ISO-8859-1'?>\n{text}"
    lay(tmp_path, {name: None, "set.xml": text.encode(encoding)})
    (sample,) = read_dataset([tmp_path / "set.xml"])
    assert sample.picture.name == name


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pts", "1 2\n3 4\n", r"a\.pts: 2 points"),
        ("a.pts", "", r"a\.pts: 0 points"),
        ("a.pts", PTS.replace("2.25", "nan", 1), r"a\.pts, line 5"),
        ("a.pts", PTS.replace("2.25", "1e39", 1), r"a\.pts, line 5"),
        ("a.pts", BODY.replace("\n", " 1\n"), r"a\.pts, line 1"),
        ("a.pts", "0.5 0.5\n" * 68, "in pixels"),
        ("b.pts", PTS, r"b\.pts: its picture is missing"),
        ("set.xml", imglab("b.png"), r"b\.png is missing"),
        ("set.xml", imglab("b" * 5000), "is missing"),
        ("set.xml", imglab(names=range(5)), r"a\.png: 5 points"),
        ("set.xml", imglab(names=[0] * 68), "each once"),
        ("set.xml", imglab(box="ignore='1'"), "no labelled faces"),
        ("set.xml", imglab()[:-9], "not imglab XML"),
        ("set.xml", "<?xml version='1.0' encoding='nonsense'?><a/>", "not imglab XML"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_labels_are_named(tmp_path, name, content, message):
    lay(tmp_path, {"a.png": None, name: content})
    with pytest.raises(InputError, match=message):
        read_dataset([tmp_path / name])


def test_labels_that_could_be_of_two_pictures_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"a\.jpg or a\.png"):
        read_dataset([lay(tmp_path, {"a.png": None, "a.jpg": None, "a.pts": PTS})])


def test_an_unusable_picture_is_named(tmp_path):
    lay(tmp_path, {"a.png": None, "b.png": "text"})
    with pytest.raises(InputError, match=r"a\.png: its labels lie outside"):
        Sample(tmp_path / "a.png", POINTS + 500).image()
    with pytest.raises(LearError, match=r"b\.png"):
        Sample(tmp_path / "b.png", POINTS).image()


@pytest.mark.parametrize(("name", "clean"), [("a.pts", PTS), ("a.xml", imglab())], ids=["p", "x"])
@given(at=st.integers(0, 700), length=st.integers(0, 9), junk=st.binary(max_size=9))
def test_damaged_labels_are_read_or_refused(tmp_path_factory, name, clean, at, length, junk):
    damaged = clean.encode()[:at] + junk + clean.encode()[at + length :]
    folder = lay(tmp_path_factory.mktemp("labels"), {"a.png": None, name: damaged})
    with contextlib.suppress(InputError):
        (sample,) = read_dataset([folder / name])
        assert sample.points.shape == (68, 2)
        assert np.isfinite(sample.points).all()


@pytest.mark.parametrize("photos", [2, 3, 200])
def test_the_split_keeps_a_photo_together_and_neither_side_empty(tmp_path, photos):
    samples = [Sample(tmp_path / f"{i}_{j}.jpg", POINTS) for i in range(photos) for j in (1, 2)]
    training, validation = (
        {sample.picture.stem[:-2] for sample in side} for side in split_by_photo(samples)
    )
    assert training and validation
    assert len(training) + len(validation) == photos


def test_one_photo_cannot_be_split(tmp_path):
    with pytest.raises(InputError, match="two photos"):
        split_by_photo([Sample(tmp_path / "a.jpg", POINTS)])


def test_linked_folders_are_read_once(tmp_path):
    lay(tmp_path, {"set/a.png": None, "set/a.pts": PTS, "far/b.png": None, "far/b.pts": PTS})
    symlink(tmp_path / "set" / "link", tmp_path / "far")
    symlink(tmp_path / "set" / "up", tmp_path / "set")
    assert [face.picture.name for face in read_dataset([tmp_path / "set"])] == ["a.png", "b.png"]
