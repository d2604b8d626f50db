"""A game as numbers, for a network: its inputs, and a number for each move."""

from __future__ import annotations

import itertools
import math
import weakref
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.core import contract, features
from plywise.core.blame import blaming
from plywise.core.game import Game, defines
from plywise.core.history import bare_copy, legal_moves
from plywise.core.identity import usual_start
from plywise.core.inputs import SOURCES, Inputs
from plywise.core.notation import as_key
from plywise.core.values import attributes, digest
from plywise.engines.networks.encoding import sampling
from plywise.engines.networks.encoding.attributes import Writer, inputs_from_attributes
from plywise.engines.networks.encoding.structure import StructureWriter
from plywise.engines.networks.encoding.symmetries import Symmetry, find_symmetries
from plywise.support.errors import RulesError, Unsupported, unknown

_HOOKS = {"own": "active_inputs", "features": "features", "board": "board_inputs"}
_WRITERS = {"attributes": Writer, "structure": StructureWriter}
_MOST_INPUTS = 1 << 20
_known: weakref.WeakKeyDictionary[type, dict[Any, Encoding]] = weakref.WeakKeyDictionary()


def _names(shape: tuple[int, ...]) -> tuple[str, ...]:
    places = itertools.product(*map(range, shape))
    return tuple(f"input[{','.join(map(str, place))}]" for place in places)


def _board_inputs(start: Game) -> Inputs:
    counts: Any = start.board_input_counts
    is_pair = isinstance(counts, tuple) and [type(each) for each in counts] == [int, int]
    if not is_pair or counts[0] < 1 or counts[1] < 0:
        raise RulesError(
            f"board_inputs() needs board_input_counts: (planes, others). It is {counts!r}."
        )
    with blaming(start):
        rows = [list(row) for row in type(start).board_moves(start)]
    cells = {as_key(move) for row in rows for move in row}
    if len(set(map(len, rows))) != 1 or not 0 < len(cells) == len(rows) * len(rows[0]):
        raise RulesError("board_moves() must give rows of one length, with no move twice.")
    shape = counts[0], len(rows), len(rows[0])
    if math.prod(shape) + counts[1] > _MOST_INPUTS:
        raise RulesError(f"board_inputs() may have up to {_MOST_INPUTS:,} inputs.")
    grid = np.arange(math.prod(shape)).reshape(shape)
    return Inputs("board", _names(shape) + _names(counts[1:]), type(start).board_inputs, grid)


def _own_inputs(start: Game) -> Inputs:
    shape: Any = start.input_shape
    is_sound = (
        isinstance(shape, tuple)
        and len(shape) in (1, 3)
        and all(type(n) is int and n > 0 for n in shape)
    )
    if not is_sound or math.prod(shape) > _MOST_INPUTS:
        raise RulesError(
            "active_inputs() needs input_shape: (count,) or (planes, rows, columns), of up to "
            f"{_MOST_INPUTS:,} inputs. It is {shape!r}."
        )
    names = _names(shape)
    return Inputs(
        "own",
        names,
        type(start).active_inputs,
        np.arange(len(names)).reshape(shape) if len(shape) > 1 else None,
    )


def _inputs(start: Game, source: str) -> Inputs:
    if source == "own":
        return _own_inputs(start)
    if source == "board":
        return _board_inputs(start)
    if source in _WRITERS:
        positions = sampling.positions_met(start)
        with blaming(start):
            return inputs_from_attributes(positions, _WRITERS[source](), source)
    with blaming(start):
        return Inputs(
            source, features.names_of(type(start).features(sampling.first_whole(start), 0))
        )


class Encoding:
    """`encoding` makes it."""

    def __init__(self, start: Game, source: str) -> None:
        self._start, self._inputs = start, _inputs(start, source)
        self.source, self.feature_names, self.grid = source, self._inputs.names, self._inputs.grid
        """`features(game)[grid]` is the board as planes, rows and columns. Or `None`."""

    @cached_property
    def moves(self) -> tuple[Any, ...]:
        """The moves in the order of their numbers. Any other move has the next number."""
        if self.source == "board":
            return tuple(itertools.chain(*type(self._start).board_moves(self._start)))
        return tuple(sampling.moves_met(self._start))

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return {as_key(move): number for number, move in enumerate(self.moves)}

    @cached_property
    def symmetries(self) -> tuple[Symmetry, ...]:
        """The turns and mirrorings of the board under which sampled games played out the same."""
        return tuple(find_symmetries(self._start, self._inputs, self._numbers))

    def number(self, move: Any) -> int:
        return self._numbers.get(as_key(move), len(self.moves))

    def features(self, game: Game, player: int | None = None) -> NDArray[np.float32]:
        """As a player sees the position: by default, the side to move."""
        own = bare_copy(game)
        with blaming(game):
            return self._inputs.of(
                own,
                max(contract.mover(own, contract.player_count(game)), 0)
                if player is None
                else player,
            )

    def legal(self, game: Game) -> NDArray[np.bool_]:
        mask = np.zeros(len(self.moves) + 1, np.bool_)
        mask[[self.number(move) for move in legal_moves(game)]] = True
        return mask


def encoding(game: Game, inputs: str | None = None) -> Encoding:
    """The same for every position of a game.

    `inputs` is `"own"` (`active_inputs`), `"features"`, `"board"`, `"attributes"` or
    `"structure"`: by default the first of those that the game has.
    """
    contract.require_game(game)
    if inputs is None:
        inputs = next(
            (source for source, hook in _HOOKS.items() if defines(game, hook)), "attributes"
        )
    if inputs not in SOURCES:
        raise unknown("kind of inputs", inputs, SOURCES)
    if inputs in _HOOKS and not defines(game, _HOOKS[inputs]):
        raise Unsupported(
            f"inputs={inputs} needs {_HOOKS[inputs]}(), which {type(game).__name__} does not have."
        )
    start = usual_start(game)
    known = _known.setdefault(type(game), {})
    key: tuple[Any, ...] = (
        digest(attributes(start)),
        inputs,
        type(game).active_inputs,
        type(game).features,
        type(game).board_inputs,
    )
    key += (type(game).evaluate,) * (inputs == "structure")
    if key not in known:
        known[key] = Encoding(start, inputs)
    return known[key]


def inputs_of(game: Game, source: str | None = None) -> Inputs:
    return encoding(game, source)._inputs
