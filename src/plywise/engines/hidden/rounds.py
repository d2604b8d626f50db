"""The root's round of an open simultaneous game, as a table of mean payoffs that is then solved.

Sampled regrets take thousands of simulations to settle. The table needs only a few for each cell.
"""

from __future__ import annotations

from typing import Any

from plywise.engines.hidden.records import choice_at, edge_at, node_at
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import floats, inlined, record_type, record_view, routine

CELLS = 1024
OPTION = record_type(*((name, float) for name in ("regret", "odds", "share", "value")))
_option_at = record_view(OPTION)
_PRIOR_VISITS, _WORK, _MOST_PASSES, _LEAST_ODDS = 0.2, 6000, 400, 0.01


@inlined
def _node(search: Any, turn: int) -> Any:
    return node_at(search.tree, choice_at(search.round, turn).node)


@inlined
def _cell(search: Any, number: int) -> Any:
    """Its visits, then every player's payoffs."""
    return floats(search.cells + number * (search.players + 1) * WORD)


@routine
def _lay_out(search: Any) -> None:
    """The same choices begin every simulation."""
    search.cell_count, search.round_size = 1, search.round_choices
    for turn in range(search.round_size):
        own, given = choice_at(search.round, turn), choice_at(search.choices, turn)
        own.node, own.mover = given.node, given.mover
        search.cell_count = min(search.cell_count * _node(search, turn).count, CELLS + 1)
    for number in range(min(search.cell_count, CELLS)):
        for place in range(search.players + 1):
            _cell(search, number)[place] = 0


@routine
def note(search: Any) -> None:
    if search.cell_count == 0:
        _lay_out(search)
    if search.cell_count > CELLS:
        return
    number = 0
    for turn in range(search.round_size - 1, -1, -1):
        node = _node(search, turn)
        number = number * node.count + choice_at(search.choices, turn).edge - node.first
    _cell(search, number)[0] += 1
    for player in range(search.players):
        _cell(search, number)[1 + player] += floats(search.payoffs)[player]


@inlined
def _option(search: Any, turn: int, place: int) -> Any:
    return _option_at(search.options, turn * CELLS + place)


@routine
def _value_moves(search: Any, turn: int) -> None:
    """Against the others' mixes. A cell with few visits leans on its move's own mean."""
    node, mover = _node(search, turn), choice_at(search.round, turn).mover
    for place in range(node.count):
        _option(search, turn, place).value = 0.0
    for number in range(search.cell_count):
        rest, odds, own = number, 1.0, 0
        for other in range(search.round_size):
            rest, place = divmod(rest, _node(search, other).count)
            own = place if other == turn else own
            odds *= 1.0 if other == turn else _option(search, other, place).odds
        edge, cell = edge_at(search.edges, node.first + own), _cell(search, number)
        prior = _PRIOR_VISITS * edge.total / max(edge.visits, 1)
        _option(search, turn, own).value += (
            odds * (cell[1 + mover] + prior) / (cell[0] + _PRIOR_VISITS)
        )


@routine
def _match_regrets(search: Any, turn: int, weight: int) -> None:
    """Regret matching+, as in CFR+."""
    count, expected, in_all = _node(search, turn).count, 0.0, 0.0
    _value_moves(search, turn)
    for place in range(count):
        expected += _option(search, turn, place).odds * _option(search, turn, place).value
    for place in range(count):
        option = _option(search, turn, place)
        option.regret = max(option.regret + option.value - expected, 0.0)
        in_all += option.regret
    for place in range(count):
        option = _option(search, turn, place)
        option.odds = option.regret / in_all if in_all > 0 else option.odds
        option.share += weight * option.odds


@inlined
def can_be_solved(search: Any) -> bool:
    return bool(0 < search.cell_count <= min(CELLS, search.nodes // 2) and search.round_size > 1)


@routine
def solve(search: Any) -> None:
    """Write `root_odds`."""
    passes, own, total = min(_WORK // search.cell_count + 30, _MOST_PASSES), 0, 0.0
    for turn in range(search.round_size):
        own = turn if choice_at(search.round, turn).mover == search.player else own
        for place in range(_node(search, turn).count):
            option = _option(search, turn, place)
            option.regret, option.share, option.odds = 0.0, 0.0, 1 / _node(search, turn).count
    for weight in range(1, passes + 1):
        for turn in range(search.round_size):
            _match_regrets(search, turn, weight)
    odds = floats(search.root_odds)
    for place in range(_node(search, own).count):
        share = _option(search, own, place).share / (passes * (passes + 1) / 2)
        odds[place] = share * (share * _node(search, own).count > _LEAST_ODDS)
        total += odds[place]
    for place in range(_node(search, own).count):
        odds[place] /= total
