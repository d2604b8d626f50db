"""Finding a root's exact score by yes-or-no questions: first the payoff, then the plies."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from plywise.engines.run.worker import Stopped
from plywise.engines.solve.proofs.prover import Answer, Endless, Prover
from plywise.engines.solve.proofs.scores import (
    FAR,
    HOPELESS,
    any_score_of,
    make_score,
    plies_in,
    rank_in,
)
from plywise.support.errors import RulesError

_FIRST_BUDGET = 1 << 14
_PROBING_SHARE = 4
_LONG_SLICE, _SLICE_SHARE = 1 << 26, 8
"""Between slices there is a pause for checkpoints. They grow, so that a small table gets on."""
_TIGHTENING_BUDGET = 1 << 20


class Narrowing:
    """The prover must have entered the root. Scores here are for the side to move."""

    def __init__(self, prover: Prover, mover: int, pause: Callable[[], object]) -> None:
        self._prover, self.mover, self._pause = prover, mover, pause
        self._began = prover.nodes
        self.used_proof_numbers = self._is_slow_to_move = False
        self._reset()

    def _reset(self) -> None:
        self.low, self.high = HOPELESS, -HOPELESS
        self._ladder = self._prover.ladder
        self._move: tuple[int, Any] | None = None
        self._probed = 1
        self._stride = self._guess = 0
        self._attackers = [self.mover, 1 - self.mover] if self._prover.uses_numbers else []

    def payoff_range(self) -> tuple[float, float]:
        """What is proven so far. Any thread may ask."""
        levels, even = self._ladder.levels, self._ladder.even

        def floor(score: int) -> float:
            place = (max(rank_in(score), -self._ladder.top_rank) + len(levels) - 1) // 2
            return -math.inf if place < 0 else float(levels[min(place, len(levels) - 1)])

        return even + floor(self.low), even - floor(-self.high)

    @property
    def rank(self) -> int:
        return rank_in(self.low)

    @property
    def knows_payoff(self) -> bool:
        return rank_in(self.low) == rank_in(self.high)

    @property
    def lacks_a_move(self) -> bool:
        """For a win that it knows, though it has looked for one."""
        is_missing = self._move is None or self._move[0] < self.low
        return self._is_slow_to_move and self.rank > 0 and is_missing

    @property
    def values(self) -> tuple[float, float]:
        return self._prover.payoffs_of(self.rank * (1 - 2 * self.mover))

    @property
    def plies(self) -> int | None:
        """The most that the winner needs, if there is one."""
        plies = plies_in(self.low if self.rank > 0 else self.high)
        return plies if self.rank and plies < FAR // 2 else None

    @property
    def _spent(self) -> int:
        return self._prover.nodes - self._began

    def _note(self, answer: Answer) -> bool:
        own, other = answer.sure[self.mover], answer.sure[1 - self.mover]
        self.low, self.high = max(self.low, own), min(self.high, -other)
        if answer.has_move and (self._move is None or own > self._move[0]):
            self._move = own, answer.move
        if self.low > self.high:
            raise RulesError(
                f"The solver proved two different values for {type(self._prover.game).__name__}. "
                "Is key() or a hook wrong, or the book? `plywise check` tests them."
            )
        self._pause()
        return answer.finished

    def _is_open(self, player: int, need: int) -> bool:
        return self.low < (need if player == self.mover else 1 - need) <= self.high

    def _slice(self, budget: int) -> int:
        return min(budget, max(_LONG_SLICE, self._spent // _SLICE_SHARE))

    def find_payoff(self) -> None:
        while True:
            self._note(self._prover.look())
            self._find_rank()
            if self.rank % 2 == 0:
                return
            rank = self.rank * (1 - 2 * self.mover)
            self._prover.set_ladder(self._ladder.refined(rank, self._prover.payoffs_of(rank)[0]))
            self._reset()

    def _find_rank(self) -> None:
        """Looking for a quick win gets a share of the nodes: in a huge game nothing else ends."""
        budget, can_finish = _FIRST_BUDGET, True
        self._guess = 0 if self.knows_payoff else self._prover.guess() * (1 - 2 * self.mover)
        while not self.knows_payoff:
            can_probe = self._probe(budget // _PROBING_SHARE if can_finish else budget)
            self._attack(4 * budget)
            if not can_finish and not can_probe and not self.knows_payoff:
                raise Endless
            try:
                while can_finish and not self.knows_payoff and self._test_rank(budget):
                    pass
            except Endless:
                if not self._prover.watches_cycles:
                    raise
                can_finish = False
            budget = self._slice(2 * budget)

    def _test_rank(self, budget: int) -> bool:
        """Go out from the guess in growing strides, and halve once the value is passed."""
        low, high = rank_in(self.low) - self._guess, rank_in(self.high) - self._guess
        if low > 0:
            rank = min(low + 1 + self._stride, (low + high + 1) // 2)
        elif high < 0:
            rank = max(high - self._stride, (low + high + 1) // 2)
        else:
            rank = 1 if high > 0 else 0
        need = any_score_of(self._guess + rank)
        finished = self._note(self._prover.test(self.mover, need, budget))
        self._stride = 2 * self._stride + 2 if finished and low * high > 0 else self._stride
        return finished

    def _probe(self, budget: int) -> bool:
        """Look for the greatest win within a few plies, then more. False if no length is left."""
        prover, top, end = self._prover, self._ladder.top_rank, self._prover.nodes + budget
        while not self.knows_payoff and self._probed < prover.max_ply:
            need = make_score(top, self._probed)
            players = [p for p in (self.mover, 1 - self.mover) if self._is_open(p, need)]
            if not players and not any(self._is_open(p, any_score_of(top)) for p in (0, 1)):
                return False
            if not players:
                self._probed += max(2, self._probed // 4)
            elif prover.nodes >= end or not self._note(
                prover.test(players[0], need, end - prover.nodes)
            ):
                return True
        return False

    def _attack(self, budget: int) -> None:
        for player in list(self._attackers):
            rank = max(rank_in(self.low if player == self.mover else -self.high) + 1, 1)
            need = any_score_of(rank)
            share = budget if player == self._attackers[0] else budget // _PROBING_SHARE
            if not self._is_open(player, need):
                self._attackers.remove(player)
            elif self._note(self._prover.attack(player, need, share)):
                self._attackers.remove(player)
                self.used_proof_numbers |= not self._is_open(player, need)

    def _winners_range(self) -> tuple[int, int, int]:
        """The winner, and the least and the most plies that the win may take."""
        best, worst = (self.high, self.low) if self.rank > 0 else (-self.low, -self.high)
        soonest = abs(self.rank) * make_score(1, 0) - best
        return self.mover ^ (self.rank < 0), max(soonest, 0), plies_in(worst)

    def find_plies(self, insist: bool) -> None:
        """Unless it must `insist`, it gives up once that costs much more than the payoff did."""
        prover, budget = self._prover, _FIRST_BUDGET * 16
        end = math.inf if insist else prover.nodes + max(_TIGHTENING_BUDGET, 2 * self._spent)
        attacks = prover.uses_numbers
        try:
            while self.low < self.high and prover.nodes < end:
                winner, soonest, latest = self._winners_range()
                if attacks and latest < FAR // 2:
                    need = make_score(abs(self.rank), latest - 1)
                    self._note(prover.attack(winner, need, _TIGHTENING_BUDGET // 2))
                    attacks = not self._is_open(winner, need)
                    continue
                plies = min((soonest + latest) // 2, 2 * soonest + 8)
                if not self._note(prover.test(winner, make_score(abs(self.rank), plies), budget)):
                    budget = self._slice(4 * budget if insist else budget)
        except Stopped:
            if insist or self._move is None or self._move[0] < self.low:
                raise

    def find_move(self) -> Any:
        """A bound from the table has none. If threats proved it, they may be far quicker."""
        budget = _FIRST_BUDGET if self._prover.uses_numbers else _LONG_SLICE
        need = self.low if self.low == self.high or self.rank > 0 else any_score_of(self.rank)
        while self._move is None or self._move[0] < need:
            self._is_slow_to_move = budget > _TIGHTENING_BUDGET // 8
            answer = self._prover.test(self.mover, need, budget, wants_move=True)
            if self._note(answer) and not answer.has_move and not self._prover.watches_cycles:
                raise RulesError(
                    f"No move of this {type(self._prover.game).__name__} gets what "
                    "value_bounds() or the book promises. `plywise check` tests the hooks."
                )
            budget = self._slice(2 * budget)
        return self._move[1]
