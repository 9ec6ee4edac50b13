"""The cache of compiled kernels, on a small package that is compiled as the real one is."""

import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import codegen

from tracker import kernel, kernel_cache, kernel_compiler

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
    for module in (kernel, kernel_cache, kernel_compiler):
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


@kernel.subkernel
def _halves(values):
    if len(values) % 2:
        raise ValueError("odd")
    return values.reshape(2, -1) ** 2


def test_a_subkernel_is_optimised_only_within_its_kernel(monkeypatch):
    if numba.version_info.short > kernel_compiler.NEWEST_TRIED:
        pytest.skip("this numba compiles in its own way: try it, and raise NEWEST_TRIED")
    optimised, usual = [], codegen.CPUCodeLibrary._optimize_final_module
    numba.njit(lambda: 0)()  # numba compiles its runtime first
    monkeypatch.setattr(
        codegen.CPUCodeLibrary,
        "_optimize_final_module",
        lambda library: (optimised.append(library.name), usual(library)),
    )

    def first_half(values):
        return _halves(values)[0]

    compiled = numba.njit(**kernel.OPTIONS)(first_half)
    assert compiled(np.arange(4.0)).tolist() == [0, 1]
    assert optimised == [first_half.__qualname__]
    with pytest.raises(ValueError, match="odd"):
        compiled(np.arange(3.0))


def test_a_programs_own_numba_code_compiles_as_usual():
    def product(a, b):
        return np.full(1, a * b)[0]  # numba shares its complex product between all callers

    assert numba.njit(**kernel.OPTIONS)(product)(2j, 3j) == -6
    own = numba.njit(error_model="numpy")(product)
    assert own(2j, 4j) == -8
    assert type(own.overloads[own.signatures[0]].library) is codegen.JITCodeLibrary
    assert gc.isenabled()


def test_a_kernel_with_fixed_types_reads_each_calls_values():
    last = kernel.with_fixed_types(numba.njit(lambda pair: pair[0][-1] + pair[1]))
    assert [last((np.arange(float(n)), n)) for n in (1, 2, 5)] == [1, 3, 9]
