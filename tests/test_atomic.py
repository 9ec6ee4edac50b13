import pytest

from tests.systems import WINDOWS, only_windows
from tracker import MediaError
from tracker.atomic import atomic_write, cause_of


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (target := tmp_path / "a.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(target) as path:
        path.write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [target] and target.read_text() == "old"


def test_two_writers_of_a_long_name_do_not_mix(tmp_path):
    target = tmp_path / "new" / ("a" * (258 - len(str(tmp_path / "new")) if WINDOWS else 255))
    with atomic_write(target) as first, atomic_write(target) as second:
        first.write_text("first")
        second.write_text("second")
    assert list(target.parent.iterdir()) == [target] and target.read_text() == "first"


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    target = tmp_path / "file" / "a.txt"
    with pytest.raises(MediaError, match=r"cannot write .*a\.txt"), atomic_write(target) as path:
        path.touch()


@only_windows
def test_a_target_that_is_open_is_named_and_kept(tmp_path):
    (target := tmp_path / "a.txt").write_text("old")
    refused = pytest.raises(MediaError, match=r"a\.txt is open in another program")
    with target.open(), refused, atomic_write(target) as path:
        path.write_text("new")
    assert list(tmp_path.iterdir()) == [target] and target.read_text() == "old"


@only_windows
@pytest.mark.parametrize(("length", "cause"), [(100, "not found"), (260, "path is too long")])
def test_a_path_that_is_too_long_is_not_called_missing(length, cause):
    assert cause in cause_of(FileNotFoundError(2, "not found", "C:/" + "a" * length, 3))
