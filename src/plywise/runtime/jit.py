"""Optimising a module of IR and loading it as machine code."""

from __future__ import annotations

import functools
import weakref
from typing import Any

import llvmlite.binding as llvm

from plywise.runtime import routines

_LINES_WORTH_TWO_ROUNDS = 5000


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
        # Loops over new lists unroll only once their lengths are known, late in the first round.
        for level in (3, 2) if text.count("\n") < _LINES_WORTH_TWO_ROUNDS else (2,):
            builder = _pass_builder(machine, level)
            builder.getModulePassManager().run(module, builder)
        _inline_arena(module, context, _pass_builder(machine, 1))
        _link(module, context, routines.wide_helpers(str(module)))
        self._engine = llvm.create_mcjit_compiler(module, machine)
        self._engine.finalize_object()
        weakref.finalize(self, _unload, self._engine, context).atexit = False

    def address(self, name: str) -> int:
        return int(self._engine.get_function_address(name))


def _pass_builder(machine: Any, level: int) -> Any:
    tuning = llvm.create_pipeline_tuning_options(speed_level=level)
    # Lists in games are short: vector loops would only add branches, and time to compile.
    tuning.loop_vectorization = tuning.loop_interleaving = False
    tuning.slp_vectorization = level < 3
    return llvm.create_pass_builder(machine, tuning)


def _link(module: Any, context: Any, text: str) -> None:
    more = llvm.parse_assembly(text, context)
    more.triple, more.data_layout = module.triple, module.data_layout
    module.link_in(more)


def _inline_arena(module: Any, context: Any, builder: Any) -> None:
    _link(module, context, routines.DEFINITIONS)
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, builder)


def _unload(engine: Any, context: Any) -> None:
    """The engine owns the module, and both must go before their context."""
    engine.close()
    context.close()
