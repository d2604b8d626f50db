"""Makes each draw an ordinary chance turn to everything outside a game's class.

A game that draws is an instance of a subclass, made here, of the class as it was written. A
position in mid-draw is the position before the move, that move, and the outcomes so far. Each
outcome runs the move again from its start, until it ends or meets a draw that is still open.
"""

from __future__ import annotations

import dis
import functools
import itertools
import threading
from collections.abc import Callable
from typing import Any

from plywise.core import naming
from plywise.core.draws import Draw, Run, Suspended, current_run, holds_a_deck
from plywise.core.values import CACHE_SLOT, attributes, clone
from plywise.support.errors import IllegalMove, RulesError

SETTLED, IN_A_MOVE, IN_SETUP = range(3)
STAGE, BEGUN, DRAWN = SLOTS = "_plywise_stage", "_plywise_begun", "_plywise_drawn"
_CHANCE = -1
_making = threading.Lock()
Supply = Callable[[Draw], int | None]


def as_written(game: Any) -> Any:
    """The user's own class, of a game or of a game's class."""
    cls = game if isinstance(game, type) else type(game)
    return cls.__bases__[1] if STAGE in vars(cls) else cls


def is_drawing(game: Any) -> bool:
    """Whether a move, or the setting up, is half done."""
    return bool(getattr(game, STAGE, SETTLED))


def is_setting_up(game: Any) -> bool:
    return getattr(game, STAGE, SETTLED) == IN_SETUP


def _mark(game: Any, stage: int, move: Any = None, drawn: Any = (), draw: Any = None) -> None:
    for name, value in zip((*SLOTS, CACHE_SLOT), (stage, move, list(drawn), draw), strict=True):
        object.__setattr__(game, name, value)


def _restore(game: Any, before: dict[str, Any]) -> None:
    for name in list(attributes(game)):
        object.__delattr__(game, name)
    for name, value in before.items():
        object.__setattr__(game, name, value)


def _run(game: Any, stage: int, move: Any, run: Run) -> Any:
    _mark(game, SETTLED)
    token, own = current_run.set(run), as_written(game)
    try:
        return own.setup(game) if stage == IN_SETUP else own.play(game, move)
    except Suspended:
        return None
    finally:
        current_run.reset(token)


def advance(game: Any, move: Any, supply: Supply, may_stop: bool = True) -> Any:
    """Begin this move, or go on with the one that is half played, as far as `supply` allows."""
    stage = getattr(game, STAGE) or IN_A_MOVE
    move = getattr(game, BEGUN) if is_drawing(game) else move
    run = Run(game, list(getattr(game, DRAWN)), supply)
    before = clone(attributes(game), {id(game): game}) if may_stop else {}
    begun = clone(move)
    try:
        answer = _run(game, stage, move, run)
    except Exception:
        if run.lacking is None:  # Otherwise the rules swallowed the suspension, and went astray.
            if may_stop:
                _restore(game, before)
            raise
    if run.lacking is None:
        return answer
    _restore(game, before)
    _mark(game, stage, begun, run.drawn, run.lacking)
    return None


def open_draw(game: Any) -> Draw:
    """The one that a position in mid-draw waits for."""
    if getattr(game, CACHE_SLOT, None) is None:
        run = Run(twin := clone(game), list(getattr(game, DRAWN)), lambda _: None)
        _run(twin, getattr(game, STAGE), getattr(twin, BEGUN), run)
        if run.lacking is None:
            raise RulesError(f"{type(game).__name__} does not draw alike each time. Is it random?")
        object.__setattr__(game, CACHE_SLOT, run.lacking)
    draw: Draw = getattr(game, CACHE_SLOT)
    return draw


class Drawing:
    """Comes before the user's class. Inside a running move, all of these give way to that."""

    __slots__ = ()

    def __init__(self, *arguments: Any, **options: Any) -> None:
        _mark(self, SETTLED)
        token = current_run.set(None)
        try:
            as_written(self).__init__(self, *arguments, **options)
        finally:
            current_run.reset(token)
        if getattr(self, "_plywise_sets_up"):  # noqa: B009
            _mark(self, IN_SETUP)
            advance(self, None, lambda _: None)

    def to_move(self) -> Any:
        return _CHANCE if is_drawing(self) else as_written(self).to_move(self)

    def legal_moves(self) -> Any:
        if is_drawing(self):
            return [outcome for outcome, _ in open_draw(self).chances]
        return as_written(self).legal_moves(self)

    def chances(self) -> Any:
        return open_draw(self).chances[:] if is_drawing(self) else as_written(self).chances(self)

    def play(self, move: Any) -> Any:
        own = as_written(self)
        _ = own.play, own.setup  # Named, for those who follow the code from this method.
        if not is_drawing(self):
            is_inner = (run := current_run.get()) is not None and run.game is self
            return own.play(self, move) if is_inner else advance(self, move, lambda _: None)
        if (place := open_draw(self).place_of(move)) < 0:
            raise IllegalMove(f"{move!r} cannot be drawn here.")
        places = iter([place])
        return advance(self, None, lambda _: next(places, None))

    def move_name(self, move: Any) -> Any:
        if not is_drawing(self):
            return as_written(self).move_name(self, move)
        draw = open_draw(self)
        name = naming.card_name(
            draw.options[place] if (place := draw.place_of(move)) >= 0 else move
        )
        return name if draw.are_values else f"{move}: {name}"

    def read_move(self, text: str) -> Any:
        return None if is_drawing(self) else as_written(self).read_move(self, text)

    def announce(self, move: Any, player: int) -> Any:
        return None if is_drawing(self) else as_written(self).announce(self, move, player)

    def __str__(self) -> str:
        return (
            "The game is being set up." if is_setting_up(self) else as_written(self).__str__(self)
        )


def _is_over(self: Any) -> Any:
    return not is_drawing(self) and as_written(self).is_over(self)


def _observe(self: Any, player: int) -> Any:
    observe = as_written(self).observe
    seen = None if is_drawing(self) else observe(self, player)
    if not observe.__module__.startswith("plywise.core") and holds_a_deck(seen):
        raise RulesError(
            "observe() returns a Deck, which would tell the player every card that has left it. "
            "Give len(deck), or list(deck) if its cards may be seen."
        )
    return seen


class DrawingClass:
    """Gives a game's class its subclass as an attribute, by which pickle can find that."""

    def __set_name__(self, base: type, name: str) -> None:
        self._base, self._name = base, name

    def __get__(self, _: object, cls: Any) -> Any:
        with _making:
            return cls if issubclass(cls, Drawing) or cls is self._base else self._made(cls)

    @functools.cache  # noqa: B019
    def _made(self, cls: Any) -> type:
        members = {
            "__slots__": (*SLOTS, CACHE_SLOT),
            "__module__": cls.__module__,
            "__qualname__": f"{cls.__qualname__}.{self._name}",
            "__doc__": cls.__doc__,
            "_plywise_sets_up": wants_setup(cls, self._base),
        }
        for name, method in (("is_over", _is_over), ("observe", _observe)):
            if getattr(cls, name, None) is not getattr(self._base, name, None):
                members[name] = method
        return type(cls)(cls.__name__, (Drawing, cls), members)  # type: ignore[no-any-return]


def wants_setup(cls: Any, base: Any) -> bool:
    """A method of that name that the class calls itself, or that takes more, is its own affair."""
    code = getattr(cls.setup, "__code__", None)
    if (
        cls.setup is base.setup
        or code is None
        or code.co_argcount - len(cls.setup.__defaults__ or ()) != 1
    ):
        return False
    members = (m for each in cls.__mro__ for name, m in vars(each).items() if name != "setup")
    codes = (member.__code__ for member in members if hasattr(member, "__code__"))
    return not any(
        ("self", "setup") in attribute_reads(each) for each in codes if "setup" in each.co_names
    )


def attribute_reads(code: Any) -> set[tuple[Any, str]]:
    """Each `name.attribute` in it."""
    pairs = itertools.pairwise(dis.get_instructions(code))
    return {
        (
            owner.argval[-1] if isinstance(owner.argval, tuple) and owner.argval else owner.argval,
            step.argval,
        )
        for owner, step in pairs
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(owner.argval, str | tuple)
    }
