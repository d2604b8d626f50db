"""Tables of payoffs. In a file, the first player's strategy changes fastest."""

from __future__ import annotations

import math

import numpy as np

from plywise.core.game import Game
from plywise.engines.equilibria.building import simultaneous
from plywise.engines.equilibria.playing import game_of
from plywise.engines.equilibria.solving import normal_form
from plywise.engines.equilibria.tree import Payoffs, distinct
from plywise.formats.gambit.tokens import Tokens, braced, quoted
from plywise.support.limits import MAX_PROFILES


def _strategies(tokens: Tokens, players: int) -> list[tuple[str, ...]]:
    place, found = tokens.place, []
    tokens.word("{")
    for _ in range(players):
        is_named = tokens.next == "{"
        found.append(
            tokens.texts("a strategy")
            if is_named
            else [""]
            * tokens.count(f"the strategies of each of {players} players", 1, MAX_PROFILES)
        )
        if math.prod(map(len, found)) > MAX_PROFILES:
            raise tokens.error(
                f"the table has {' x '.join(str(len(each)) for each in found)} cells or more, and "
                f"the limit is {MAX_PROFILES:,}.",
                place,
            )
    tokens.word("}")
    return list(map(distinct, found))


def _cells(tokens: Tokens, players: int, count: int) -> list[Payoffs]:
    if not tokens.skip("{"):
        what = f"{count * players:,} payoffs in all"
        return [tuple(tokens.number(what) for _ in range(players)) for _ in range(count)]
    outcomes: list[Payoffs] = [(0,) * players]
    while not tokens.skip("}"):
        tokens.word("{")
        tokens.text()
        outcomes.append(tokens.payoffs(players))
    what = f"an outcome from 0 to {len(outcomes) - 1} for each of {count:,} cells"
    return [outcomes[tokens.count(what, 0, len(outcomes) - 1)] for _ in range(count)]


def read(text: str) -> Game:
    tokens = Tokens(text)
    title, players = tokens.prologue("NFG", "1")
    strategies, comment = _strategies(tokens, len(players)), tokens.text()
    shape = list(map(len, strategies))
    cells = _cells(tokens, len(players), math.prod(shape))
    if tokens.next:
        raise tokens.expected("the end of the file, since the table is whole")
    order = np.arange(len(cells)).reshape(shape, order="F").ravel()
    tree = simultaneous(players, strategies, [cells[place] for place in order], title)
    tree.comment = comment
    return game_of(tree)


def write(game: Game) -> str:
    form = normal_form(game)
    cells = form.payoffs.reshape(-1, len(form.players), order="F")
    comment = getattr(getattr(game, "tree", None), "comment", "")
    head = f"NFG 1 R {quoted(form.title)} {braced(map(quoted, form.players))}"
    names = braced(braced(map(quoted, own)) for own in form.strategies)
    return "\n".join(
        [head, names, quoted(comment), "", *(" ".join(map(str, cell)) for cell in cells), ""]
    )
