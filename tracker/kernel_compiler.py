"""Numba's compiler, without the work that a kernel has no use for.

Numba optimises every function and turns it into machine code, then does both again inside each of
its callers. Here that happens once, to the whole kernel. This reaches into numba, so a release
that it has not been tried with compiles in its own way.
"""

import gc
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import codegen, compiler, targetconfig
from numba.core.runtime import rtsys

NEWEST_TRIED = (0, 68)
# How numba's symbols start: a function's entry from Python, and the slot for its environment.
_ENTRY, _ENVIRONMENT = "_ZN7cpython", "_ZN08NumbaEnv"


class _Library(codegen.JITCodeLibrary):
    """One function's code. Unless Python can call it, it stays plain IR for its callers to link."""

    _final_module: llvm.ModuleRef
    _callees: Sequence[Any] = ()

    @cached_property
    def _has_entry(self) -> bool:
        return any(each.name.startswith(_ENTRY) for each in self._final_module.functions)

    def finalize(self) -> None:
        if not self._has_entry:
            # Every caller brings numba's runtime.
            self._callees = [each for each in self._linking_libraries if each is not rtsys.library]
            self._linking_libraries.clear()
        super().finalize()

    def _get_module_for_linking(self) -> llvm.ModuleRef:
        module = super()._get_module_for_linking()
        return self._with_callees(module.clone()) if self._callees else module

    def _with_callees(self, module: llvm.ModuleRef) -> llvm.ModuleRef:
        for callee in dict.fromkeys(self._callees):
            module.link_in(codegen.JITCodeLibrary._get_module_for_linking(callee), preserve=True)
            if isinstance(callee, _Library):
                callee._with_callees(module)
        return module

    def _optimize_functions(self, module: llvm.ModuleRef) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        if self._has_entry:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if not self._has_entry and self._shared_module is None:  # else it is from the cache
            self._finalized = True
            super()._get_module_for_linking()  # which keeps the code
            self._final_module = _environment_slots(self._final_module)
        super()._finalize_final_module()


def _environment_slots(module: llvm.ModuleRef) -> llvm.ModuleRef:
    """The only part of a module that numba needs in memory: it writes to them."""
    variables = (each for each in module.global_variables if each.name.startswith(_ENVIRONMENT))
    return llvm.parse_assembly("\n".join(map(str, variables)))


class _Compiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        """Numba's lock is held, so only this function and those that it calls get a `_Library`."""
        generator = self.state.targetctx.codegen()
        usual, collecting = generator._library_class, gc.isenabled()
        generator._library_class = _Library
        gc.disable()  # it would walk the growing IR again and again
        try:
            return super().compile_extra(function)
        finally:
            generator._library_class = usual
            if collecting:
                gc.enable()

    def define_pipelines(self) -> Any:
        # A function is compiled once for each set of its callers' flags, even for these.
        inherited = targetconfig.ConfigStack().top()
        inherited.no_cpython_wrapper, inherited.release_gil = True, False
        return super().define_pipelines()


Compiler = _Compiler if numba.version_info.short <= NEWEST_TRIED else compiler.Compiler
