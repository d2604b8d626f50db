"""The stages in order: seed the types, infer until they settle, plan the state, lower for real."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from plywise.compiler.assumptions import carried_by
from plywise.compiler.codegen import ir, ordering, recalling, replacing, settled
from plywise.compiler.codegen.lattice import Heap, Slot, Use
from plywise.compiler.codegen.lowering import settle
from plywise.compiler.codegen.planning import Planner
from plywise.compiler.codegen.scopes import Scope
from plywise.compiler.codegen.signals import CannotCompile, Guesses, Location, StartAgain
from plywise.compiler.codegen.unit import Effects, Instance, Unit
from plywise.compiler.prelude import entries
from plywise.compiler.profile import Profile
from plywise.compiler.program import Program
from plywise.core import contract, hooks
from plywise.core.drawing import Drawing, is_setting_up
from plywise.core.game import Game, Simultaneous, defines
from plywise.core.values import attributes, own_attributes
from plywise.runtime import abi, routines

REQUIRED = ("legal_moves", "play", "to_move", "is_over", "chances", "is_drawing")
"""Without one of these nothing runs natively. The rest matter only to engines that call them."""
_INLINED_GROWTH = 1500
"""The instructions that inlining one function everywhere may add."""


@dataclass
class Compiled:
    unit: Unit
    planner: Planner
    text: str
    rules: list[str]
    refused: dict[str, CannotCompile]
    """The optional rules that did not compile."""
    left_out: list[CannotCompile]
    set_readers: set[str]
    """The rules that iterate over a set, whose order is not CPython's."""


def compile_rules(profile: Profile, guesses: Guesses, deadline: float = math.inf) -> Compiled:
    while True:
        shapes = profile.shapes_of(
            guesses.written
            | (attributes(profile.game).keys() - own_attributes(profile.game).keys())
        )
        unit = Unit(profile.game, list(shapes), guesses, profile.word_bits)
        planner = Planner(unit, shapes, profile.move_shape)
        _describe(unit, profile, deadline)
        for name, shape in shapes.items():
            planner.seed(unit.state[name], shape)
        planner.note_aliases(profile.observer.aliases)
        with suppress(StartAgain):
            return _lower(unit, planner, wanted_rules(profile))


def compile_more(profile: Profile, guesses: Guesses, base: Program, deadline: float) -> Compiled:
    """Only the rules that `base` lacks, starting from the types that its state came to."""
    assert base.settled_types is not None
    unit = Unit(profile.game, list(base.codec.attributes), guesses, base.word_bits)
    planner = Planner(unit, {}, profile.move_shape)
    settled.restore(unit, planner, base.settled_types)
    unit.causes = {cause: code for code, cause in base.causes.items()}
    unit.memos = {number: number for number in range(base.memos)}
    _describe(unit, profile, deadline)
    known = {*base.addresses, *base.refused}
    return _lower(unit, planner, [rule for rule in wanted_rules(profile) if rule not in known])


def _lower(unit: Unit, planner: Planner, wanted: list[str]) -> Compiled:
    rules = {name: _entry(unit, name) for name in wanted}
    refused: dict[str, CannotCompile] = {}
    _infer(unit, rules, refused)
    while any(each.trail.refills for each in _live(rules)) and replacing.revise(
        unit, _live(rules), planner.loose_heaps()
    ):
        _infer(unit, rules, refused)
    _promote_written_constants(unit, rules)
    changes = decided = None
    while changes != unit.symbols.changes:
        changes = unit.symbols.changes
        unit.plan = planner.plan()
        unit.order_checks = ordering.checks_for(unit, rules)
        unit.recalls = recalling.choose(unit, rules)
        unit.rule_effects = {name: rule.effects.with_callees() for name, rule in rules.items()}
        if decided == (decided := _decisions(unit, rules)):
            break
        for instance in _live(rules):
            instance.stale, instance.passes = True, 0
            instance.recursive = instance in instance.effects.reachable()
        _infer(unit, rules, refused)
    set_readers = {
        name for name, effects in unit.rule_effects.items() if "order of a set" in effects.reads
    }
    left_out = [error for instance in _live(rules) for error in instance.left_out.values()]
    text = _module_text(unit, _live(rules))
    return Compiled(unit, planner, text, list(rules), refused, left_out, set_readers)


def _decisions(unit: Unit, rules: dict[str, Instance]) -> list[Any]:
    """All that lowering takes from a plan. While it stays the same, so does the code."""
    forms = {
        heap: (heap.resident, heap.domain, heap.interned)
        for heap in {*unit.symbols.heaps, *unit.heaps_of_state()}
        if heap.resident or heap.domain or heap.interned
    }
    effects = [(each.reads, each.writes) for each in unit.rule_effects.values()]
    recursive = {each for each in _live(rules) if each in each.effects.reachable()}
    uses = {
        heap: heap.use for heap in unit.symbols.heaps if heap.use not in (Use.BUILT, Use.CONSTANT)
    }
    return [unit.plan, unit.order_checks, unit.recalls, forms, effects, recursive, uses]


_HOOK_RULES = {name: entries.for_hook(name, *hook[:2]) for name, hook in hooks.HOOKS.items()}


def _describe(unit: Unit, profile: Profile, deadline: float) -> None:
    game, unit.deadline = profile.game, deadline
    for name in ("is_over", "chances", "key", "repetition_key"):
        unit.settings[name] = defines(unit.cls, name)
    unit.settings["draws"] = isinstance(game, Drawing)
    unit.settings["setup"] = is_setting_up(game)
    for name in (
        *(rule for rule in abi.SIGNATURES if rule not in ("inputs", "is_drawing", "is_mid_round")),
        "sparse_features",
    ):  # Giving the class one of these later voids the code too.
        unit.class_attribute(unit.cls, name)
    unit.settings["players"] = contract.player_count(game)
    unit.settings["move_nesting"] = profile.move_shape.nesting
    unit.settings["sort_moves"] = unit.guesses.sort_moves
    unit.settings["evaluator"] = evaluator = profile.evaluation.function
    unit.assume("evaluator", carried_by, evaluator)
    unit.settings["weighted"] = profile.evaluation.weighted
    if (inputs := profile.evaluation.inputs) is not None:
        unit.settings |= {
            "reader": inputs.reader,
            "input_count": inputs.count,
            "input_room": inputs.room,
            "mask_count": inputs.masks,
        }
    unit.settings["sparse"] = type(game).features is Game.features
    unit.settings["feature_count"] = len(profile.feature_names)
    unit.settings["feature_keys"] = profile.feature_keys


def wanted_rules(profile: Profile) -> list[str]:
    game, inputs = profile.game, profile.evaluation.inputs
    optional = {
        "utility": True,
        "key": True,
        "is_mid_round": isinstance(game, Simultaneous),
        "observe": defines(game, "observe"),
        "repetition_key": game.repetition != "allowed",
        "evaluate": profile.evaluation.is_in_the_rules,
        **{hook: hook in profile.hooks for hook in abi.OPTIONAL},
        "inputs": inputs is not None,
        "input_masks": inputs is not None and inputs.masks > 0 and "inputs" not in profile.errors,
    }
    # The moves of a chance turn need a rule of their own only once such a turn has been seen.
    left_out = [] if profile.has_chance else ["chances"]
    required = [
        n for n in REQUIRED if isinstance(game, Drawing) or n not in [*left_out, "is_drawing"]
    ]
    return required + [name for name, has in optional.items() if has and name not in profile.errors]


def _entry(unit: Unit, name: str) -> Instance:
    source = unit.source(_HOOK_RULES.get(name) or getattr(entries, name))
    scope = Scope(unit.scope_key(name), source, source.facts.local_names)
    method = "active_inputs" if name == "inputs" else name
    is_own = hasattr(Game, method) and defines(unit.cls, method)
    own: Callable[..., Any] = getattr(unit.cls, method if is_own else "legal_moves")
    code = getattr(own, "__code__", source.function.__code__)
    location = Location(code.co_filename, code.co_firstlineno)
    instance = unit.instances[name] = Instance(
        name, scope, {}, [], Slot(unit.symbols), location, rule=name
    )
    return instance


def _live(rules: dict[str, Instance]) -> list[Instance]:
    return Effects(callees=dict.fromkeys(rules.values())).reachable()


def _infer(unit: Unit, rules: dict[str, Instance], refused: dict[str, CannotCompile]) -> None:
    while True:
        while stale := next((instance for instance in _live(rules) if instance.stale), None):
            settle(unit, stale)
        for instance in _live(rules):
            for error in instance.errors:
                if error.statement is not None and error.cause not in unit.guesses.reached:
                    instance.left_out[error.statement], instance.stale = error, True
        if not any(instance.stale for instance in _live(rules)):
            break
    for name, rule in list(rules.items()):
        errors = [
            error
            for each in _live({name: rule})
            for error in each.errors + _reordering_errors(each)
        ]
        if errors:
            errors[0].rule = name
            if name in REQUIRED:
                raise errors[0]
            refused[name] = errors[0]
            del rules[name]


def _reordering_errors(instance: Instance) -> list[CannotCompile]:
    return [
        error
        for early, overtaken, error in instance.reordered
        if early.disturbs(overtaken) or overtaken.disturbs(early)
    ]


def _promote_written_constants(unit: Unit, rules: dict[str, Instance]) -> None:
    """An attribute is state if a rule surely writes it. Where that is unsure, a fault will tell."""
    writes = Effects(callees=dict.fromkeys(rules.values())).with_callees().writes
    owners = {
        owner
        for heap in writes
        if isinstance(heap, Heap) and Use.BUILT not in heap.use
        for owner in heap.owners
    }
    if owners:
        unit.guesses.written |= owners
        raise StartAgain


def _worth_inlining(instances: list[Instance]) -> set[Instance]:
    """LLVM weighs a function before its checks and lists have melted away, and so inlines too
    little.
    """
    uses = Counter(callee for instance in instances for callee in instance.calls)
    sizes: dict[Instance, int] = {}
    inlined: set[Instance] = set()

    def weigh(instance: Instance) -> int:
        if instance not in sizes:
            sizes[instance] = size = instance.size
            size += sum(weigh(callee) * (callee in inlined) for callee in instance.calls)
            sizes[instance] = size
            copies = (uses[instance] - 1) * size
            if not instance.rule and not instance.recursive and copies <= _INLINED_GROWTH:
                inlined.add(instance)
        return sizes[instance]

    for instance in instances:
        weigh(instance)
    return inlined


def _module_text(unit: Unit, instances: list[Instance]) -> str:
    inlined = _worth_inlining(instances)
    functions = "\n".join(
        each.text.replace(" #0 {", " #1 {", 1) if each in inlined else each.text
        for each in instances
    )
    constants, offsets = unit.constants.definitions(set(ir.CONSTANT_NAME.findall(functions)))
    pieces = [routines.DECLARATIONS, *unit.declarations, constants, functions]
    pieces += [
        "attributes #0 = { nounwind }",
        "attributes #1 = { alwaysinline nounwind }",
        ir.METADATA,
    ]

    if offsets:
        size = len(unit.constants.large) + abi.SLACK
        pieces.append(f"@{abi.LARGE_CONSTANTS} = external global [{size} x i8], align 8")

    def placed(found: Any) -> str:
        if found[0] not in offsets:
            return str(found[0])
        return f"getelementptr (i8, ptr @{abi.LARGE_CONSTANTS}, i64 {offsets[found[0]]})"

    text = "\n".join(pieces)
    return ir.CONSTANT_NAME.sub(placed, text) if offsets else text
