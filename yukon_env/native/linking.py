"""Compiling a kernel together with everything that it calls.

Numba would make each callee a program of its own. It would optimise it, turn it into machine code and wrap it for
Python, once for every literal and integer width that it is given, and then optimise it again within every caller. Here
a callee stays LLVM code, and only a kernel that Python calls becomes a program. That takes a third of the time.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding as llvm
from numba import types
from numba.core import codegen, compiler, event, registry, typing

from yukon_env.native.cache import KernelCache, is_ours


class _Program(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Only remove dead code, so that there is less to link and to store."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_dead_code_elimination_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        """Optimise once. Numba's first round only serves reference counts, which callees do not have."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Callee(_Program):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def bitcode(self) -> bytes:
        return self._get_module_for_linking().as_bitcode()

    def restore(self, bitcode: bytes) -> "_Callee":
        self._shared_module, self._finalized = llvm.parse_bitcode(bitcode), True
        return self


class _Pipeline(compiler.Compiler):
    def define_pipelines(self) -> Any:
        kind = _Callee if self.state.flags.no_compile else _Program
        self.state.library = kind(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        self.state.library.enable_object_caching()
        return super().define_pipelines()


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Pause the garbage collector, which would otherwise keep scanning the compiler's millions of objects."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _widened(kind: Any) -> Any:
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.bitwidth < 64 else kind


class Kernel(registry.CPUDispatcher):
    """A compiled function. Called from another kernel, it takes any smaller integer as an int64, and cannot print."""

    def __init__(self, function: Any, variables: dict[str, Any], options: dict[str, Any]) -> None:
        super().__init__(function, variables, {"nopython": True, "no_cfunc_wrapper": True, **options}, _Pipeline)
        self._callees: dict[Any, Any] = {}  # by the types of the arguments
        self._store = KernelCache(function) if is_ours(function) else None
        if self._store:
            self._cache = self._store  # what `cache=True` sets, for which there is no hook

    def compile(self, signature: Any) -> Any:
        """Compile the kernel as a program that Python can call."""
        with _without_collecting():
            return super().compile(signature)

    def _callee(self, arguments: Any) -> tuple[Any, Any, _Callee]:
        """Return the signature, description and code of the kernel as a callee."""
        generator = self.targetctx.codegen()
        if self._store and (stored := self._store.load_callee(arguments, generator)):
            return stored[0], stored[1], _Callee(generator, self.__name__).restore(stored[2])
        flags = compiler.Flags()
        self.targetdescr.options.parse_as_flags(flags, self.targetoptions)
        flags.no_compile = flags.no_cpython_wrapper = True
        with event.trigger_event("numba:compile", {"dispatcher": self, "args": arguments, "return_type": None}):
            made = compiler.compile_extra(
                self.typingctx, self.targetctx, self.py_func, arguments, None, flags, {}, pipeline_class=_Pipeline
            )
        made.fndesc.typemap = made.fndesc.calltypes = None  # of no more use, and not fit for pickling
        if self._store and not made.library.has_dynamic_globals:  # those are addresses in this process
            self._store.save_callee(arguments, generator, (made.signature, made.fndesc, made.library.bitcode()))
        return made.signature, made.fndesc, made.library

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Return the type of a call from another kernel. Numba asks for this while it compiles that kernel."""
        parameters, arguments = self._compiler.fold_argument_types(arguments, keywords)
        arguments = tuple(map(_widened, arguments))
        if arguments not in self._callees:
            signature, description, code = self._callee(arguments)
            self.targetctx.insert_user_function(self.get_overload(arguments), description, [code])
            self._callees[arguments] = typing.make_concrete_template(self.__name__, self.__name__, [signature])
        return self._callees[arguments], parameters, arguments, {}

    def get_overload(self, arguments: Any) -> Any:
        """Return the key under which Numba then looks for the callee's code."""
        return self, tuple(arguments)
