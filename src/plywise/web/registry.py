"""The games that a server offers. A request picks one by name, and never by file."""

from __future__ import annotations

import inspect
import json
import threading
import zlib
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from plywise.core import contract
from plywise.core.drawing import as_written
from plywise.core.game import Game, defines
from plywise.core.history import advance
from plywise.core.making import make, options_of
from plywise.formats.loading import load
from plywise.formats.notations import format_of_file, usual_format
from plywise.games.catalogue import CLASSES, built_in, built_in_name, summary_of
from plywise.support.errors import PlywiseError
from plywise.support.modules import split_file_spec
from plywise.support.text import parse_value, read_text
from plywise.web.asking import PositionAsk, Refusal
from plywise.web.imports import Imports
from plywise.web.secrecy import Seals

_LARGEST, _TIMES_THE_DEFAULT, _LONGEST_LIST, _LONGEST_TEXT = 30, 4, 12, 4000
_OF_CHIPS, _MOST_CHIPS = ("blinds", "ante", "stack", "min_bet", "chip"), 20_000
"""These make no board larger, but each chip is a raise to list."""
_POSITIONS_KEPT = 64


def _size(value: Any) -> float:
    items = value if isinstance(value, list | tuple) else [value]
    return max((abs(item) for item in items if isinstance(item, int | float)), default=0)


class Offer:
    """`spec` is what the server was started with, and may have options that a request may not."""

    def __init__(self, spec: str) -> None:
        self._spec = spec
        self._file = None if "=" in spec.partition(".py")[0] else split_file_spec(spec)
        if format_of_file(spec) in ("efg", "nfg"):
            self._file = spec, ""
        self._loaded: tuple[int, type[Game], dict[str, Any]] | None = None
        self._imports = Imports(Path(self._file[0]).expanduser().parent if self._file else None)
        self.name = (
            Path(self._file[0]).stem
            if self._file
            else built_in_name(built_in(spec.partition(":")[0])) or ""
        )

    @property
    def version(self) -> int:
        """Changes when the rules file does, or a module of the user's that it imports."""
        if self._file is None:
            return 0
        text = read_text(self._file[0]).encode(errors="replace")
        return zlib.crc32(text, self._imports.changes())

    def _load(self) -> tuple[type[Game], dict[str, Any]]:
        version = self.version
        if self._loaded is None or self._loaded[0] != version:
            with self._imports.afresh():
                game = None if self._spec in CLASSES else load(self._spec)
            cls = as_written(game) if self._file and game is not None else built_in(self.name)
            self._loaded = version, cls, {} if game is None else options_of(game) or {}
        return self._loaded[1:]

    def _defaults(self) -> dict[str, Any]:
        """Of the options that a request may give. None of them can name a file."""
        cls, given = self._load()
        defaults = {}
        for each in list(inspect.signature(cls.__init__).parameters.values())[1:]:
            usual, kinds = given.get(each.name, each.default), str(each.annotation).split(" | ")
            is_text = each.name == "position" or (
                self._file is None and "str" in kinds and not isinstance(usual, tuple)
            )
            if is_text:
                defaults[each.name] = usual if isinstance(usual, str) else ""
            elif _are_numbers(usual) or (usual is None and {"int", "float", "bool"} & set(kinds)):
                defaults[each.name] = usual
        return defaults

    def describe(self) -> dict[str, Any]:
        try:
            cls = self._load()[0]
            about = {
                "description": summary_of(cls),
                "options": self._defaults(),
                "format": usual_format(cls),
                "hides": defines(cls, "observe"),
            }
        except PlywiseError:  # Asking for a position says why.
            about = {"description": "", "options": {}, "format": "json"}
        return {"name": self.name, "is_file": self._file is not None, **about}

    def _checked(self, name: str, value: Any, defaults: dict[str, Any], chip: Any = 1) -> Any:
        if name not in defaults:
            raise Refusal(
                422,
                f"{name!r} is no option that a request may give. Those are: "
                f"{', '.join(defaults) or 'none'}.",
            )
        if isinstance(defaults[name], str):
            if not isinstance(value, str) or len(value) > _LONGEST_TEXT:
                raise Refusal(422, f"{name} takes text of at most {_LONGEST_TEXT:,} characters.")
            return value
        value = parse_value(value) if isinstance(value, str) else value
        largest = max(_LARGEST, _TIMES_THE_DEFAULT * _size(defaults[name]))
        largest = _MOST_CHIPS * chip if self._file is None and name in _OF_CHIPS else largest
        if not _are_numbers(value) or not _size(value) <= largest:
            many = (
                f"at most {_LONGEST_LIST} numbers, none"
                if isinstance(defaults[name], list | tuple)
                else "a number that is not"
            )
            raise Refusal(422, f"{name} takes {many} above {largest:g}.")
        return (
            tuple(value)
            if isinstance(value, list) and not isinstance(defaults[name], list)
            else value
        )

    def start(self, options: dict[str, Any]) -> Game:
        (cls, given), defaults = self._load(), self._defaults()
        chip = _size(self._checked("chip", options["chip"], defaults)) if "chip" in options else 1
        own = {name: self._checked(name, each, defaults, chip) for name, each in options.items()}
        return make(cls, given | own)

    def options_beyond(self, options: dict[str, Any]) -> dict[str, Any]:
        given = self._load()[1]
        return {name: value for name, value in options.items() if given.get(name) != value}

    def is_called(self, name: str) -> bool:
        with suppress(PlywiseError):  # One broken file must not hide the other games.
            return name == self.name or (bool(self._file) and name == self._load()[0].__name__)
        return False


def _are_numbers(value: Any) -> bool:
    items = value if isinstance(value, list | tuple) else [value]
    return len(items) <= _LONGEST_LIST and all(isinstance(item, int | float) for item in items)


class Registry:
    def __init__(self, specs: Sequence[str]) -> None:
        self.offers: dict[str, Offer] = {}
        for offer in map(Offer, specs or CLASSES):
            offer.name += f"-{len(self.offers) + 1}" * (offer.name in self.offers)
            self.offers[offer.name] = offer
        self._positions: OrderedDict[str, Game] = OrderedDict()
        self._lock = threading.Lock()
        self.seals = Seals()

    def offer(self, name: str) -> Offer:
        if name not in self.offers:
            raise Refusal(
                404, f"This server has no game {name!r}. It has: {', '.join(self.offers)}."
            )
        return self.offers[name]

    def _advanced(self, game: Game, moves: list[Any], seat: int | None) -> Game:
        if not defines(game, "observe"):
            return advance(game, moves)
        if seat is not None and seat >= contract.player_count(game):
            raise Refusal(422, f"The game has no seat {seat}.")
        for move in moves:
            game = advance(game, [self.seals.opened(game, seat, move)])
        return game

    def line(self, ask: PositionAsk) -> list[Game]:
        """The position at each ply."""
        line = [self.position(ask, back=len(ask.moves))]
        for move in ask.moves:
            line.append(self._advanced(line[-1], [move], ask.seat))
        return line

    def position(self, ask: PositionAsk, back: int = 0) -> Game:
        """Most requests are one move on from a recent one, which spares replaying the game."""
        offer, moves = self.offer(ask.game), ask.moves[: len(ask.moves) - back]
        key, before = (
            json.dumps([ask.game, offer.version, ask.options, ask.seat, line])
            for line in (moves, moves[:-1])
        )
        with self._lock:
            game, parent = self._positions.get(key), self._positions.get(before)
        if game is None:
            game = (
                self._advanced(offer.start(ask.options), moves, ask.seat)
                if parent is None
                else self._advanced(parent, moves[-1:], ask.seat)
            )
        if defines(game, "observe"):
            self.seals.admit(ask)
        with self._lock:
            self._positions[key] = game
            self._positions.move_to_end(key)
            if len(self._positions) > _POSITIONS_KEPT:
                self._positions.popitem(last=False)
        return game
