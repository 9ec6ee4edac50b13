"""The cache of compiled kernels, on a small package that is compiled as the real one is."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from tracker import kernel, kernel_cache

MODULES = {
    "__init__": "",
    "constants": "TILE = 4\n",
    "between": "from tracker import (\n    constants,\n)\nAREA = constants.TILE ** 2\n",
    "unrelated": "",
    "area": (
        "from tracker.between import AREA\nfrom tracker.kernel import kernel\n"
        "@kernel\ndef area():\n    return AREA\n"
    ),
}


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "tracker"
    folder.mkdir()
    for module in (kernel, kernel_cache):
        shutil.copy(module.__file__, folder)
    for name, source in MODULES.items():
        (folder / f"{name}.py").write_text(source)
    return folder


def run(package):
    """The kernel's answer in a new process, and whether it was compiled."""
    done = subprocess.run(
        [sys.executable, "-B", "-c", "from tracker.area import area; print(area())"],
        cwd=package.parent,
        env={**os.environ, "NUMBA_CACHE_DIR": str(package.parent / "cache")},
        capture_output=True,
        text=True,
        check=True,
    )
    return int(done.stdout), "compiling" in done.stderr


def test_only_an_edit_that_a_kernel_depends_on_compiles_it_again(package):
    assert run(package) == (16, True)
    (package / "unrelated.py").write_text("TILE = 5\n")
    assert run(package) == (16, False)
    (package / "constants.py").write_text("TILE = 3\n")
    assert run(package) == (9, True)
    assert sorted(file.suffix for file in package.parent.glob("cache/*/*")) == [".nbc", ".nbi"]


def test_the_engine_is_stamped_with_the_descriptors_that_it_is_handed():
    from tracker.landmarks.lear import engine, learned, lgbp

    folder = Path(engine.__file__).parent
    own = kernel_cache.source_stamp([Path(engine.__file__)])
    assert {Path(learned.__file__), Path(lgbp.__file__)} < set(folder.glob("*.py"))
    whole = kernel_cache.source_stamp(set(folder.glob("*.py")) - {folder / "__init__.py"})
    assert whole != own
    assert engine.run_engine.__qualname__.endswith(whole)


def test_kernels_run_though_the_insides_of_numba_change():
    def double(value):
        return 2 * value

    compiled = numba.njit(double)  # its cache has no `_load_overload`
    kernel_cache.load_quickly(compiled)
    assert compiled(4) == 8
    kernel_cache.load_quickly(object())
