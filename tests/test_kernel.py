"""The cache of compiled kernels, on a small package that is compiled as the real one is."""

import compileall
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.systems import not_windows
from tracker import geometry, kernel, kernel_cache

MODULES = {
    "__init__": "",
    "constants": "TILE = 4\n",
    "between": "from tracker import (\n    constants,\n)\nAREA = constants.TILE ** 2\n",
    "unrelated": "",
    "area": (
        "from tracker.between import AREA\nfrom tracker.kernel import kernel\n"
        "@kernel\ndef one():\n    return 1\n"
        "@kernel\ndef area():\n    return AREA * one()\n"
    ),
}
COMPILED, LOADED = (16, True), (16, False)


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "tracker"
    folder.mkdir()
    for module in (kernel, kernel_cache):
        shutil.copy(module.__file__, folder)
    for name, source in MODULES.items():
        (folder / f"{name}.py").write_text(source)
    return folder


def start(package, before="", **environment):
    places = {"NUMBA_CACHE_DIR": "cache", "XDG_CACHE_HOME": "home"}
    done = subprocess.run(
        [sys.executable, "-B", "-c", f"{before}\nfrom tracker.area import area; print(area())"],
        cwd=package.parent,
        env=os.environ | {k: str(package.parent / v) for k, v in places.items()} | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done


def run(package, before="", **environment):
    """The kernel's answer in a new process, and whether it was compiled."""
    done = start(package, before, **environment)
    return int(done.stdout), "compiling" in done.stderr


def cached(package, pattern="*"):
    return sorted(package.parent.glob(f"cache/*/{pattern}"))


def without_source(package):
    compileall.compile_dir(package, quiet=True, legacy=True, force=True)
    for source in package.glob("*.py"):
        source.unlink()


def test_only_an_edit_that_a_kernel_depends_on_compiles_it_again(package):
    assert run(package) == COMPILED
    (package / "unrelated.py").write_text("TILE = 5\n")
    assert run(package) == LOADED
    (package / "constants.py").write_text("TILE = 3\n")
    assert run(package) == (9, True)
    assert sorted(file.suffix for file in cached(package)) == [".crc", ".nbc", ".nbi"]


def test_a_damaged_cache_is_made_again(package):
    assert run(package) == COMPILED
    (data,) = cached(package, "*.nbc")
    damaged = bytearray(data.read_bytes())
    damaged[len(damaged) // 8] ^= 1
    data.write_bytes(damaged)
    assert [run(package), run(package)] == [COMPILED, LOADED]


@pytest.mark.parametrize("suffix", [".1.nbc", ".nbi", ".crc"])
def test_any_flipped_bit_or_lost_end_breaks_the_seal(tmp_path, suffix):
    rng = np.random.default_rng(0)
    function = kernel_cache.cacheable_copy(geometry.inverse.__wrapped__, False)
    cache = kernel_cache.KernelCache(tmp_path, function)
    stem = "geometry.{}-1.py{}{}".format(function.__qualname__, *sys.version_info)
    for name in (f"{stem}.nbi", f"{stem}.1.nbc"):
        (tmp_path / name).write_bytes(rng.bytes(500))
    assert not cache.is_intact()
    cache.seal()
    (file,) = tmp_path.glob(f"*{suffix}")
    whole = file.read_bytes()
    for place in rng.integers(len(whole), size=20):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << int(rng.integers(8))
        for damaged in (flipped, whole[:place], bytes(len(whole))):
            file.write_bytes(damaged)
            assert not cache.is_intact()
    file.write_bytes(whole)
    assert cache.is_intact()


def test_damage_that_cannot_be_deleted_is_run_without(package):
    run(package)
    (index,) = cached(package, "*.nbi")
    index.unlink()
    index.mkdir()
    assert run(package) == COMPILED


@not_windows("limit on a file's size")
@pytest.mark.parametrize("room", [0, 1000], ids=["no room", "room for the index"])
def test_a_full_disk_costs_only_the_cache(package, room):
    full = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    done = start(package, full)
    assert int(done.stdout) == 16 and "cannot save compiled code" in done.stderr
    assert not cached(package, "*.nb*")


@pytest.mark.skipif(sys.platform != "linux", reason="only there can a test move the user's cache")
def test_it_runs_where_no_folder_can_be_written(package):
    for folder in ("cache", "home", "tracker/__pycache__"):
        (package.parent / folder).touch()
    assert run(package) == COMPILED


def test_an_install_without_source_is_cached_until_it_changes(package):
    without_source(package)
    assert [run(package), run(package)] == [COMPILED, LOADED]
    (package / "constants.py").write_text("TILE = 3\n")
    without_source(package)
    assert run(package) == (9, True)


@pytest.mark.skipif(sys.platform != "linux", reason="only there can a test move the user's cache")
def test_a_frozen_program_finds_its_cache_wherever_it_is_unpacked(package):
    without_source(package)
    frozen = "import sys; sys.frozen = True; sys.path.insert(0, {!r})"
    shutil.copytree(package, package.parent / "elsewhere" / "tracker")
    assert [run(package, frozen.format(place)) for place in (".", "elsewhere")] == [
        COMPILED,
        LOADED,
    ]


def test_disabling_the_jit_affects_the_callers_code_alone(package):
    own = (
        "import numba; from tracker.area import area; area()\n"
        "assert numba.njit(own := lambda: 0) is own"
    )
    assert run(package, own, NUMBA_DISABLE_JIT="1") == COMPILED


def test_the_engine_is_stamped_with_the_descriptors_that_it_is_handed():
    from tracker.landmarks.lear import engine, learned, lgbp

    folder = Path(engine.__file__).parent
    own = kernel_cache.source_stamp([Path(engine.__file__)])
    assert {Path(learned.__file__), Path(lgbp.__file__)} < set(folder.glob("*.py"))
    whole = kernel_cache.source_stamp(set(folder.glob("*.py")) - {folder / "__init__.py"})
    assert whole != own
    assert list(engine.run_engine.cache.folder.glob(f"engine.run_engine-{whole}*"))


def test_a_kernel_is_pickled_by_its_name():
    assert pickle.loads(pickle.dumps(geometry.inverse)) is geometry.inverse
