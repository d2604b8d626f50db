"""What a class says of its own rules need not hold in a subclass that changes them."""

from __future__ import annotations

import enum
import functools
from collections.abc import Iterable
from typing import Any

from plywise.core.drawing import as_written, is_setting_up
from plywise.core.game import Game, defines
from plywise.core.reach import RULES, Reach, functions_in, names_in, texts_in, uses_in
from plywise.core.values import attributes, slot_names

_OF_PLAY = {
    *("to_move", "legal_moves", "play", "utility", "players", "is_over", "chances", "observe"),
    *("key", "repetition", "repetition_count", "repetition_key", "draw_utility", "resample"),
}
_NOT_RULES = vars(Game).keys() - _OF_PLAY
_ESTIMATES = ("evaluate", "features", "sparse_features")


def _mentioned(members: Iterable[Any]) -> set[str]:
    functions = (function for member in members for function in functions_in(member))
    return {name for function in functions for name in names_in(function.__code__)}


def _brings_own_parts(init: Any) -> bool:
    """Whether an `__init__` makes objects of the user's classes, which have rules of their own."""
    reach = Reach()
    named = (
        function.__globals__.get(name)
        for function in functions_in(init)
        for name in names_in(function.__code__)
    )
    classes = (each for each in named if isinstance(each, type) and reach.is_own(each))
    return any(not issubclass(each, Game | enum.Enum | tuple) for each in classes)


def _changed_rules(cls: type, owner: type) -> list[Any]:
    """What the classes between the two put in place of the owner's."""
    return [
        member
        for base in cls.__mro__[: cls.__mro__.index(owner)]
        for name, member in vars(base).items()
        if (
            hasattr(owner, name) and name not in _NOT_RULES and not name.startswith(("__", "_abc_"))
        )
        or (name == "__init__" and _brings_own_parts(member))
    ]


def _owner(cls: type, name: str) -> type:
    """The game that has it first. A plain mixin has no rules for it to be true of."""
    holder = next(base for base in cls.__mro__ if name in vars(base))
    return [base for base in cls.__mro__ if issubclass(base, Game) and holder in base.__mro__][-1]


def knows(game: Game, hook: str) -> bool:
    """Whether the game has this hook, and has not changed the rules since inheriting it.

    What is true of Connect Four need not be true of a subclass in which discs can be taken out.
    """
    cls = as_written(game)
    if hook == "canonical_key" and _kept_for(type(game)):
        return False  # It knows nothing of a move that is half played.
    return defines(game, hook) and not _changed_rules(cls, _owner(cls, hook))


def declared(game: Game, name: str) -> Any:
    """`utility_bounds` or `utility_sum`, unless the rules have changed since it was declared."""
    if (value := getattr(game, name)) is None:
        return None
    cls, is_set = as_written(game), name in attributes(game)
    setters = (base for base in cls.__mro__ if name in _mentioned([vars(base).get("__init__")]))
    return (
        None if _changed_rules(cls, next(setters, cls) if is_set else _owner(cls, name)) else value
    )


def _kept_for(cls: type) -> frozenset[str]:
    """What Plywise keeps in its positions, of which no key of the user's knows."""
    return frozenset(name for name in slot_names(cls) if name.startswith("_plywise_"))


@functools.lru_cache(maxsize=256)
def left_out_of(cls: Any, hook: str) -> frozenset[str]:
    """The names of attributes that a subclass's rules use, and an inherited key may leave out.

    What the parent itself leaves out of `repetition_key`, such as a clock, stays out.
    """
    kept, cls = _kept_for(cls), as_written(cls)
    owner = _owner(cls, hook if defines(cls, hook) else "key")
    if owner is Game or not (members := _changed_rules(cls, owner)):
        return kept
    heirs = cls.__mro__[: cls.__mro__.index(owner)]
    members += [vars(base).get(name) for base in heirs for name in _ESTIMATES if hook == "key"]
    helpers: set[str] = set()
    while True:
        functions = [*Reach(*members).functions, *(f for m in members for f in functions_in(m))]
        mentioned = _mentioned(functions) - set(RULES) - helpers
        if not mentioned:
            break
        members += [getattr(cls, name, None) for name in mentioned if not name.startswith("__")]
        helpers |= mentioned
    uses = [uses_in(function.__code__) for function in functions]
    rules = Reach(cls, members=RULES).functions
    read_by_rules = {name for each in rules for name in uses_in(each.__code__).read}
    used = {name for each in uses for name in each.read | each.stored & read_by_rules}
    by_text = (each for each in functions if "getattr" in names_in(each.__code__))
    used.update(text for each in by_text for text in texts_in(each.__code__))
    inherited = (
        uses_in(function.__code__)
        for base in owner.__mro__
        for name, member in vars(base).items()
        for function in functions_in(member)
        if name != "__init__"
    )
    theirs = {name for each in inherited for name in each.stored | each.written}
    return kept.union(used if hook == "key" else used - theirs)


def key_of(game: Game, hook: str = "key") -> Any:
    """The game's own `key` or `repetition_key`, with the state that a subclass has added."""
    cls: Any = type(game)
    key, own = None if is_setting_up(game) else getattr(cls, hook)(game), attributes(game)
    if not (names := left_out_of(cls, hook)):
        return key
    return key, [(name, own[name]) for name in sorted(names & own.keys())]
