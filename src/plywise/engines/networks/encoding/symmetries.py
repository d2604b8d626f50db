"""Finding a board's symmetries, by playing random games beside their turned or mirrored twins."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywise.core import contract
from plywise.core.drawing import Drawing
from plywise.core.game import CHANCE, Game
from plywise.core.history import bare_copy
from plywise.core.inputs import Inputs
from plywise.core.notation import as_key
from plywise.core.values import clone
from plywise.engines.networks.encoding.sampling import random_game

_FEWEST_GAMES, _MOST_GAMES, _ENOUGH_PLIES = 6, 200, 1500
_MOST_PLIES = 6000
CHANGES: tuple[Callable[[Any], Any], ...] = (
    lambda grid: grid[:, :, ::-1],
    lambda grid: grid[:, ::-1],
    lambda grid: grid[:, ::-1, ::-1],
    lambda grid: grid.swapaxes(1, 2),
    lambda grid: grid.swapaxes(1, 2)[:, :, ::-1],
    lambda grid: grid.swapaxes(1, 2)[:, ::-1],
    lambda grid: grid.swapaxes(1, 2)[:, ::-1, ::-1],
)


class Symmetry(NamedTuple):
    """`features[..., inputs]` and `policy[..., moves]` are those of the twin position."""

    inputs: NDArray[np.int64]
    moves: NDArray[np.int64]


class _NoSymmetry(Exception):
    pass


class _Trial:
    def __init__(self, start: Game, inputs: Inputs, changed: Any) -> None:
        self._start, self._inputs, self._changed = start, inputs, changed
        self.twins: dict[Any, Any] = {}
        """Each move's."""
        self.seen: list[tuple[Any, Any]] = []

    def _after(self, game: Game, move: Any, player: int) -> Any:
        (child := clone(game)).play(move)
        return self._inputs.of(child, player)

    def _match(
        self, game: Game, twin: Game, moves: list[Any], others: list[Any], player: int
    ) -> None:
        """Of the moves whose twins are not known yet, by where they lead."""
        taken = {as_key(each) for each in self.twins.values()}
        free: dict[bytes, list[Any]] = {}
        for other in [each for each in others if as_key(each) not in taken]:
            free.setdefault(
                self._after(twin, other, player)[self._inputs.grid].tobytes(), []
            ).append(other)
        for move in [each for each in moves if as_key(each) not in self.twins]:
            if not (fitting := free.get(self._after(game, move, player)[self._changed].tobytes())):
                raise _NoSymmetry
            self.twins[as_key(move)] = fitting.pop(fitting.index(move) if move in fitting else 0)

    def play(self, rng: random.Random) -> None:
        twin, players, game = bare_copy(self._start), contract.player_count(self._start), None
        for game, moves, move in random_game(self._start, rng):
            player, others = max(game.to_move(), 0), contract.sorted_moves(contract.moves_of(twin))
            if len(others) != len(moves) or twin.to_move() != game.to_move():
                raise _NoSymmetry
            self.seen.append(pair := (self._inputs.of(game, player), self._inputs.of(twin, player)))
            if not np.array_equal(pair[0][self._changed], pair[1][self._inputs.grid]):
                raise _NoSymmetry
            if game.to_move() == CHANCE and move in others:
                twin.play(move)
                continue
            if any(as_key(each) not in self.twins for each in moves):
                self._match(game, twin, moves, others, player)
            if {as_key(self.twins[as_key(each)]) for each in moves} != set(map(as_key, others)):
                raise _NoSymmetry
            twin.play(self.twins[as_key(move)])
        if game is not None and not contract.moves_of(game):
            if contract.moves_of(twin) or contract.utilities(game, players) != contract.utilities(
                twin, players
            ):
                raise _NoSymmetry

    def input_order(self, twinless: float) -> NDArray[np.int64]:
        """An input off the board has to have behaved just as some other one did."""
        own, twins = (np.array(each).T for each in zip(*self.seen, strict=True))
        order = np.arange(self._inputs.count)
        order[self._inputs.grid] = self._changed
        others = np.setdiff1d(np.arange(self._inputs.count), self._changed)
        by_behaviour = {own[index].tobytes(): index for index in others}
        differing = [index for index in others if not np.array_equal(own[index], twins[index])]
        order[differing] = [by_behaviour.get(twins[index].tobytes(), index) for index in differing]
        if (order[differing] == differing).sum() > twinless * len(order):
            raise _NoSymmetry
        return order


def _symmetry(
    start: Game, inputs: Inputs, changed: Any, numbers: dict[Any, int], twinless: float
) -> Symmetry:
    trial, rng = _Trial(start, inputs, changed), random.Random(0)
    fewest = _FEWEST_GAMES
    if inputs.source == "board":  # A move is its cell, so the games need only confirm its twin.
        cells = [move for row in type(start).board_moves(start) for move in row]
        places = zip(changed[0].ravel().tolist(), cells, strict=True)
        trial.twins = {as_key(cells[place]): twin for place, twin in places}
        fewest = 1
    for games in range(_MOST_GAMES):
        wanted = _ENOUGH_PLIES if numbers.keys() <= trial.twins.keys() else _MOST_PLIES
        if games < fewest or len(trial.seen) < wanted:
            trial.play(rng)
    order = np.arange(len(numbers) + 1)
    for move, number in numbers.items():
        if move not in trial.twins or as_key(trial.twins[move]) not in numbers:
            raise _NoSymmetry
        order[numbers[as_key(trial.twins[move])]] = number
    return Symmetry(trial.input_order(twinless), order)


def find_symmetries(
    start: Game, inputs: Inputs, numbers: dict[Any, int], twinless: float = 0
) -> Iterator[Symmetry]:
    if inputs.grid is None or not numbers or isinstance(start, Drawing):
        return
    for change in CHANGES:
        changed = change(inputs.grid)
        try:
            if changed.shape == inputs.grid.shape and not np.array_equal(changed, inputs.grid):
                yield _symmetry(start, inputs, changed, numbers, twinless)
        except _NoSymmetry:
            continue
