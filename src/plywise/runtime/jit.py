"""From LLVM IR to object code for some processor, and from that to functions in this process."""

from __future__ import annotations

import functools
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import llvmlite.binding as llvm

from plywise.runtime import bindings, routines

KERNEL_ENTRY = "kernel"
_LINES_WORTH_TWO_ROUNDS = 5000
_linking = threading.Lock()


class Target(NamedTuple):
    triple: str
    processor: str
    features: str = ""
    is_for_jit: bool = False
    """Otherwise the code is position-independent, for `export` to link."""


@functools.cache
def host() -> Target:
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # Some systems do not say. The processor's name then implies them.
        features = ""
    return Target(llvm.get_process_triple(), llvm.get_host_cpu_name(), features, is_for_jit=True)


def platform() -> tuple[str, int]:
    """What bitcode depends on. A triple may end with the system's release, which it does not."""
    return host().triple.rstrip("0123456789."), llvm.llvm_version_info[0]


def _machine(target: Target) -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    how = {"jit": True} if target.is_for_jit else {"reloc": "pic", "codemodel": "small"}
    family = llvm.Target.from_triple(target.triple)
    return family.create_target_machine(target.processor, target.features, opt=2, **how)


@contextmanager
def _opened(code: str | bytes, machine: Any) -> Iterator[tuple[Any, Any]]:
    """A module, and its context. It must go before that does."""
    parse = llvm.parse_assembly if isinstance(code, str) else llvm.parse_bitcode
    with closing(llvm.create_context()) as context, closing(parse(code, context)) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        yield module, context


def _link(module: Any, context: Any, text: str) -> None:
    more = llvm.parse_assembly(text, context)
    more.triple, more.data_layout = module.triple, module.data_layout
    module.link_in(more)


def _pass_builder(machine: Any, level: int) -> Any:
    tuning = llvm.create_pipeline_tuning_options(speed_level=level)
    # Lists in games are short: vector loops would only add branches, and time to compile.
    tuning.loop_vectorization = tuning.loop_interleaving = False
    tuning.slp_vectorization = level < 3
    return llvm.create_pass_builder(machine, tuning)


def _hide_all_but(module: Any, *entries: str) -> None:
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name not in entries:
            each.linkage = "internal"


def _optimise(module: Any, machine: Any, level: int) -> None:
    builder = _pass_builder(machine, level)
    builder.getModulePassManager().run(module, builder)


def _inline(module: Any, machine: Any) -> None:
    """Only what must be."""
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, _pass_builder(machine, 1))


@contextmanager
def _optimised_rules(text: str, machine: Any) -> Iterator[tuple[Any, Any]]:
    with _opened(routines.with_wide_conversions(text), machine) as (module, context):
        # Loops over new lists unroll only once their lengths are known, late in the first round.
        for level in (3, 2) if text.count("\n") < _LINES_WORTH_TWO_ROUNDS else (2,):
            _optimise(module, machine, level)
        _link(module, context, routines.DEFINITIONS)
        _inline(module, machine)
        yield module, context


def _emit_with_helpers(module: Any, context: Any, machine: Any) -> bytes:
    _link(module, context, routines.wide_helpers(str(module), machine.triple))
    return bytes(machine.emit_object(module))


def compile_text(text: str, target: Target) -> bytes:
    """The object code of a module of rules."""
    machine = _machine(target)
    with _optimised_rules(text, machine) as (module, context):
        return _emit_with_helpers(module, context, machine)


def compile_linked(kernel: bytes, modules: Sequence[str], bound: str, target: Target) -> bytes:
    """The object code of a kernel with the rules of these modules in it, as `bound` calls them."""
    machine = _machine(target)
    with _opened(kernel, machine) as (whole, context):
        _link(whole, context, bound)
        for text in modules:
            with _optimised_rules(text, machine) as (module, _):
                rules = [each.name for each in module.functions if each.name.startswith("rule.")]
                _hide_all_but(module, *rules)
                whole.link_in(llvm.parse_bitcode(module.as_bitcode(), context))
        _hide_all_but(whole, KERNEL_ENTRY)
        for level in (3, 2):
            _optimise(whole, machine, level)
        return _emit_with_helpers(whole, context, machine)


def trimmed_kernel(text: str, entry: str) -> bytes:
    """The bitcode of what the entry point reaches."""
    machine = _machine(host())
    with _opened(text, machine) as (module, context):
        _link(module, context, entry)
        _hide_all_but(module, KERNEL_ENTRY)
        passes = llvm.create_new_module_pass_manager()
        passes.add_global_dead_code_eliminate_pass()
        passes.add_ipsccp_pass()  # It finds that no routine raises, and drops the tests for that.
        passes.add_dead_arg_elimination_pass()
        passes.add_global_opt_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, _pass_builder(machine, 1))
        return bytes(module.as_bitcode())


def generate(bitcode: bytes, target: Target, fixed: Mapping[str, int] | None = None) -> bytes:
    """The object code of a kernel, without the parts that `fixed` fields rule out."""
    machine = _machine(target)
    with _opened(bitcode, machine) as (module, context):
        _link(module, context, bindings.text(fixed=fixed))
        _hide_all_but(module, KERNEL_ENTRY)
        _inline(module, machine)
        if fixed:
            _optimise(module, machine, 2)
        return bytes(machine.emit_object(module))


class MachineCode:
    """The code lives as long as this object does."""

    def __init__(self, object_code: bytes, symbols: Mapping[str, int] | None = None) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(host()))
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_code))
        with _linking:  # The whole process has one table of symbols.
            for name, address in (symbols or {}).items():
                llvm.add_symbol(name, address)
            self._engine.finalize_object()

    def address(self, name: str) -> int:
        return int(self._engine.get_function_address(name))
