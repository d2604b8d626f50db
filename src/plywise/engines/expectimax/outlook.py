"""The chance of each payoff some rolls ahead, if each roll is played as a `td` network likes best.

It is for games in which a roll and a move alternate, and every roll has the same outcomes. Unlike
a search it backs nothing up, so the caller can weigh what the game itself does not have.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.compiler.finding import rules_for
from plywise.core.game import Game
from plywise.engines.networks import td_kernel
from plywise.engines.networks.judging import DEFAULT, Judgement
from plywise.engines.run import path as paths
from plywise.engines.run.attempt import Attempt
from plywise.engines.run.workspace import Workspace, rules_needed
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.kernels import (
    context_at,
    floats,
    kernel,
    no_literal,
    record_type,
    record_view,
    routine,
)

JUDGING = record_type(
    "player",
    "rises",  # What each rung adds to the worth of a position.
    *("found", "filled"),  # For each line of rolls, the chance of reaching each rung.
    base=paths.PATH,
)
_OUTLOOK = record_type("rolls", "outcomes", base=JUDGING)
_outlook_at, _MEMORY = record_view(_OUTLOOK), 8 << 20


@routine
def judge(search: Any, ply: int) -> float:
    """The chances are left in the first free row."""
    net, is_over = (
        td_kernel.network_at(context_at(search.rules, 0).network, 0),
        paths.is_over(search, ply),
    )
    if is_over:
        paths.read_payoffs(search, ply)
    else:
        rule.evaluate(search.rules, (paths.state_at(search, ply), search.player))
    search.leaves += 1
    worth = 0.0
    for step in range(net.steps):
        reached = td_kernel.reached(net, floats(search.payoffs)[search.player], step)
        chance = reached if is_over else td_kernel.output(net, search.player, step)
        floats(search.found)[search.filled + step] = chance
        worth += chance * floats(search.rises)[step]
    return worth


@routine
def play_best(search: Any, ply: int, first: int, noise: float) -> None:
    """Each move's worth is blurred by up to `noise`."""
    count, best, most = paths.list_moves(search, ply, first), first, -np.inf
    sign = 1 if paths.to_move(search, ply) == search.player else -1
    for index in range(first, first + count if count > 1 else first):
        paths.advance(search, ply, paths.move_at(search, index))
        own = sign * judge(search, ply + 1) + noise * random_numbers.fraction(search)
        best, most = index if own > most else best, max(own, most)
    paths.advance(search, ply, paths.move_at(search, best))


@routine
def _look(search: Any, ply: int, first: int, rolls: int) -> None:
    if paths.failed(search):
        return
    if not rolls or paths.is_over(search, ply):
        for _ in range(search.outcomes**rolls):
            judge(search, ply)
            search.filled += td_kernel.network_at(context_at(search.rules, 0).network, 0).steps
        return
    count = min(paths.list_chances(search, ply, first), search.outcomes)
    for index in range(first, first + count):
        paths.advance(search, ply, paths.move_at(search, index))
        play_best(search, ply + 1, first + count, 0.0)
        _look(search, ply + 2, first + count, rolls - 1)


@kernel("outlook")
def look_ahead(address: int, has_move: int) -> int:
    """From the root, or after the first move on the stack."""
    search = _outlook_at(address, 0)
    paths.return_to(search, 0)
    if has_move:
        paths.advance(search, no_literal(0), paths.move_at(search, 0))
    search.filled = 0
    _look(search, has_move, no_literal(1), search.rolls)
    return 0


class Outlook:
    """By the default network of `start`'s game, and for one player. Making one compiles."""

    def __init__(self, game: Game, start: Game, player: int, outcomes: int) -> None:
        self._game, self._player, self._outcomes, self.nodes = game, player, outcomes, 0
        self._judgement = Judgement.of(start, None, DEFAULT)
        self._rules = rules_for(start, self._judgement.evaluation)
        self._needed = rules_needed(start, "utility", "inputs")
        look_ahead.load()
        self._open()

    def _open(self) -> None:
        table = self._judgement.attach(self._rules.open(self._game, self._needed, (), True))
        self._space = Workspace(_OUTLOOK, table, self._game, self._rules.profile, _MEMORY)
        self._space.record["player"], self._space.record["outcomes"] = self._player, self._outcomes

    def chances(self, move: Any, rolls: int, worths: NDArray[Any]) -> NDArray[Any]:
        """After the move, if any: by each roll, and then by payoff. Those are worth `worths`."""
        while True:
            space = self._space
            space.reserve("rises", len(worths) - 1, np.float64)[:] = np.diff(worths)
            found = space.reserve("found", (*[self._outcomes] * rolls, len(worths) - 1), np.float64)
            space.record["rolls"], space.record["leaves"] = rolls, 0
            with Attempt(self._rules, space.table, self._game, self._needed) as attempt:
                space.enter_root()
                if move is not None:
                    space.write_line([move], self._game)
                    space.moves[0] = space.line[0]
                space.run(look_ahead, move is not None)
                space.check()
            if attempt.is_sound:
                self.nodes += int(space.record["leaves"])
                return -np.diff(np.minimum.accumulate(found, -1), prepend=1, append=0)
            self._open()
