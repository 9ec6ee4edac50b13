import pytest

from tracker.errors import InputError
from tracker.training.data.labels import read_box_table

CLEAN = "file,left,top,right,bottom,invalid\na.jpg,1.5,2,30,40,0\na.jpg,5,6,70,80,1\n"


@pytest.fixture
def read(tmp_path):
    (tmp_path / "a.jpg").touch()

    def faces(text, encoding="utf-8"):
        (tmp_path / "boxes.csv").write_text(text, encoding, newline="")
        return [(face.box, face.invalid) for face in read_box_table(tmp_path / "boxes.csv")]

    return faces


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace(",", ";").replace("1.5", "1,5").replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace(",0\n", ",\n").replace(",1\n", ",1.0\n"), "utf-8"),
        (CLEAN.replace(",0\n", ",NA\n").replace(",1\n", ",TRUE\n"), "utf-8"),
        ("Boxes, Liège\n\n" + CLEAN.replace("file,left", '"File", Left '), "cp1252"),
    ],
    ids=["european", "unicode text", "pandas", "r", "titled"],
)
def test_boxes_as_people_save_them_read_the_same(read, text, encoding):
    assert read(text, encoding) == [((1.5, 2, 30, 40), False), ((5, 6, 70, 80), True)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("70", '"1,070"', "line 3: right is '1,070', which is ambiguous"),
        (",1\n", ",maybe\n", "line 3: invalid is 'maybe'"),
        (",6,", ",,", "line 3: the box"),
        ("top", "y", "no column top"),
    ],
)
def test_what_is_unclear_is_named(read, old, new, cause):
    with pytest.raises(InputError, match=f"boxes.csv: .*{cause}"):
        read(CLEAN.replace(old, new))
