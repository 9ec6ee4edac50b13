import pytest

from tracker import MediaError
from tracker.atomic import atomic_write


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (target := tmp_path / "a.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(target) as path:
        path.write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [target] and target.read_text() == "old"


def test_two_writers_of_a_long_name_do_not_mix(tmp_path):
    target = tmp_path / "new" / ("a" * 255)
    with atomic_write(target) as first, atomic_write(target) as second:
        first.write_text("first")
        second.write_text("second")
    assert list(target.parent.iterdir()) == [target] and target.read_text() == "first"


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    target = tmp_path / "file" / "a.txt"
    with pytest.raises(MediaError, match=r"cannot write .*a\.txt"), atomic_write(target) as path:
        path.touch()
