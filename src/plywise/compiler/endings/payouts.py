"""What `utility` can pay, and so whether a search that prunes has proven anything.

Alpha-beta shows that each player can get a payoff whatever the other does. Those are the game's
values only if no ending, seen or not, pays more than their sum. Random games cannot show that.
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from plywise.compiler.endings import terms
from plywise.compiler.endings.domains import Domains
from plywise.compiler.endings.execution import CannotFollow, Execution
from plywise.compiler.endings.terms import Case, Impossible, Term, TooManyCases, in_every_case
from plywise.core import contract
from plywise.core.game import Game, defines
from plywise.core.inheritance import declared
from plywise.core.reach import Reach

_RULES = ("to_move", "legal_moves", "play", "is_over", "utility", "chances")
_MOST_STEPS = 4000
_EFFORTS = ((0, None), (1, None), (3, None), (0, 0), (1, 1))
"""How deep calls are followed in `utility`, and in `is_over` if at all. The cheapest is first."""


class _Ending(NamedTuple):
    payoffs: tuple[Any, ...]
    is_written: bool
    """Whether all players came to theirs by the same questions, as in `if self.truce: return 1`."""


@dataclass
class Payouts:
    game: Game

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self.game, members=_RULES)

    @cached_property
    def _domains(self) -> Domains:
        return Domains(self.game, self._reach)

    @cached_property
    def _readings(self) -> dict[Any, list[_Ending] | None]:
        return {}

    def cover(self, game: Game) -> bool:
        return not self._readings or self._domains.cover(game)

    def _read(
        self, players: tuple[int, ...], effort: tuple[int, int | None]
    ) -> list[_Ending] | None:
        depth, depth_of_end = effort

        def ending(case: Case) -> _Ending:
            execution, payoffs, asked = (
                Execution(self.game, case, self._reach, self._domains.of),
                [],
                [],
            )
            if depth_of_end is not None and not case.is_true(
                execution.ask("is_over", depth_of_end)
            ):
                raise Impossible
            for player in players:
                case.asked = set()
                payoffs.append(execution.ask("utility", depth, player))
                asked.append(case.asked)
                if payoffs[-1] is None:
                    raise Impossible
                if not terms.is_numeric(payoffs[-1]):
                    raise CannotFollow
            return _Ending(tuple(payoffs), asked[0] == asked[-1])

        has_end = defines(self.game, "is_over") and self.game.repetition != "forbidden"
        if (players, effort) not in self._readings:
            try:
                found = (
                    in_every_case(ending, _MOST_STEPS) if has_end or depth_of_end is None else None
                )
            except (TooManyCases, CannotFollow, RecursionError):
                found = None
            self._readings[players, effort] = found or None
        return self._readings[players, effort]

    @cached_property
    def payoffs(self) -> set[float] | None:
        """Every one that the source can return, if it spells them out."""
        found: set[float] = set()
        for player in range(contract.player_count(self.game)):
            readings = (self._read((player,), each) for each in _EFFORTS if each[1] is None)
            values = ([each.payoffs[0] for each in endings] for endings in readings if endings)
            if (own := next(filter(terms.is_known, values), None)) is None:
                return None
            found.update(map(float, own))
        return found

    @cached_property
    def bounds(self) -> tuple[float, float] | None:
        given: tuple[float, float] | None = declared(self.game, "utility_bounds")
        return given or (self.payoffs and (min(self.payoffs), max(self.payoffs))) or None

    def _doubts(self, total: float) -> list[_Ending]:
        """The endings that may not fit the sum, endless play among them."""
        draw = self.game.draw_utility
        endless = [] if draw is None else [_Ending((draw, draw), True)]
        return [each for each in endless if not self._fits(each.payoffs, total)] + (
            self._misfits(total) if declared(self.game, "utility_sum") is None else []
        )

    def _misfits(self, total: float) -> list[_Ending]:
        """By the reading that has fewest."""
        found = []
        for endings in filter(None, (self._read((0, 1), each) for each in _EFFORTS)):
            found.append([each for each in endings if not self._fits(each.payoffs, total)])
            if not found[-1]:
                break
        return min(found, key=len, default=[_Ending((), False)])

    def _fits(self, payoffs: Sequence[Any], total: float) -> bool:
        """Nobody would choose an ending that is worse for both, so one may pay less in all."""
        if not terms.is_known(payoffs):
            whole = terms.add(*payoffs)
            return not isinstance(whole, Term) and math.isclose(whole, total, abs_tol=1e-12)
        payoffs = [float(each) for each in payoffs if isinstance(each, numbers.Real)]
        if contract.sums_to(payoffs, total):
            return True
        return (
            contract.payoff_sum(payoffs) < total
            and self.bounds is not None
            and max(payoffs) < min(self.bounds[1], total - self.bounds[0])
        )

    def are_opposed(self, total: float) -> bool:
        """Whether it is declared, or follows from the source, that two players share this sum."""
        return not self._doubts(total)

    def spell_out_another_sum(self, total: float) -> bool:
        return any(each.is_written and terms.is_known(each.payoffs) for each in self._doubts(total))

    def is_greatest(self, values: Sequence[float]) -> bool:
        """A player who can force the highest payoff gains nothing from an unseen ending."""
        highest = math.inf if self.bounds is None else self.bounds[1]
        return max(values) >= max(highest, self.game.draw_utility or -math.inf) > min(values)
