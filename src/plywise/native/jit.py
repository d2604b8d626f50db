"""Optimising a module of IR and loading it as machine code."""

from __future__ import annotations

import functools
import weakref
from typing import Any

import llvmlite.binding as llvm

_INLINING_THRESHOLD = 600


@functools.cache
def _host() -> tuple[Any, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target, llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


class MachineCode:
    """The code lives as long as this object does."""

    def __init__(self, text: str) -> None:
        target, processor, features = _host()
        machine = target.create_target_machine(processor, features, opt=2, jit=True)
        context = llvm.create_context()
        module = llvm.parse_assembly(text, context)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        # Lists in games are short: vector loops would only add branches, and time to compile.
        tuning.slp_vectorization, tuning.loop_vectorization, tuning.loop_interleaving = True, False, False
        tuning.inlining_threshold = _INLINING_THRESHOLD
        builder = llvm.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(module, builder)
        self.module = module
        self._engine = llvm.create_mcjit_compiler(module, machine)
        self._engine.finalize_object()
        weakref.finalize(self, _unload, self._engine, context).atexit = False

    def address(self, name: str) -> int:
        return int(self._engine.get_function_address(name))


def _unload(engine: Any, context: Any) -> None:
    """The engine owns the module, and both must go before their context."""
    engine.close()
    context.close()
