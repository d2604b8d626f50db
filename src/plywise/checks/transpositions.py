"""Finding attributes, such as a move history, that make equal positions look different."""

from __future__ import annotations

import itertools
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from plywise.checks.report import Problem
from plywise.core import contract
from plywise.core.blame import line_names
from plywise.core.drawing import is_drawing
from plywise.core.game import CHOSEN, Game, defines
from plywise.core.history import bare_copy
from plywise.core.notation import as_key
from plywise.core.values import attributes, clone, digest

_POSITIONS, _WIDTH, _PLIES = 2500, 4, 12
_PAIRS_TRIED, _PLAYOUTS, _PLAYOUT_PLIES = 12, 4, 300
_WORTH_SAYING = 0.05

Found = tuple[Game, list[Any]]


def _explore(start: Game) -> list[Found]:
    """The first plies, through the same few moves everywhere, so that lines cross."""
    layer: list[Found] = [(bare_copy(start), [])]
    found: list[Found] = []
    for _ in range(_PLIES):
        following: list[Found] = []
        for game, line in layer:
            moves = contract.sorted_moves(contract.moves_of(game))
            for move in moves[:_WIDTH] if len(found) + len(following) < _POSITIONS else ():
                following.append((clone(game), [*line, move]))
                following[-1][0].play(move)
        found += (layer := following)
    return found


def _future(start: Game, seed: int) -> list[Any]:
    game, rng, answers = clone(start), random.Random(seed), []
    players = contract.player_count(game)
    for _ in range(_PLAYOUT_PLIES):
        moves = contract.sorted_moves(contract.moves_of(game))
        answers.append(
            (game.to_move(), [*map(as_key, moves)]) if moves else contract.utilities(game, players)
        )
        if not moves:
            break
        game.play(rng.choice(moves))
    return answers


def hidden_transpositions(start: Game, changing: Sequence[str]) -> Iterator[Problem]:
    if defines(start, "key"):
        return
    changing = [name for name in changing if not name.startswith("_plywise_")]
    stamped = {
        tuple(digest(attributes(game).get(name)) for name in changing): (game, line)
        for game, line in _explore(start)
        if not is_drawing(game) and not getattr(game, CHOSEN, None)
    }
    for size in (1, 2, 3):
        for dropped in (
            itertools.combinations(range(len(changing)), size) if len(changing) < 24 // size else ()
        ):
            groups: dict[Any, list[Found]] = defaultdict(list)
            for stamps, found in stamped.items():
                groups[tuple(stamp for n, stamp in enumerate(stamps) if n not in dropped)].append(
                    found
                )
            pairs = [(group[0], group[-1]) for group in groups.values() if len(group) > 1]
            pairs = pairs[:: len(pairs) // _PAIRS_TRIED + 1]
            if len(groups) < (1 - _WORTH_SAYING) * len(stamped) and all(
                _future(one, seed) == _future(other, seed)
                for (one, _), (other, _) in pairs
                for seed in range(_PLAYOUTS)
            ):
                yield _problem(
                    start,
                    [changing[n] for n in dropped],
                    changing,
                    pairs[0],
                    len(stamped),
                    len(groups),
                )
                return


def _problem(
    start: Game,
    dropped: list[str],
    changing: Sequence[str],
    pair: tuple[Found, Found],
    seen: int,
    distinct: int,
) -> Problem:
    names = " and ".join(f"self.{name}" for name in dropped)
    kept = ", ".join(f"self.{name}" for name in changing if name not in dropped)
    first, second = (" ".join(line_names(start, line)) for _, line in pair)
    return Problem(
        f"{names} hide{'s' * (len(dropped) == 1)} transpositions: {seen:,} "
        f"early positions are only {distinct:,} "
        f"without. The moves {first} and the moves {second} differ "
        "in nothing else, and played on alike.\n"
        f"If that is always so, searches can share their work: add `def key(self): return {kept}`.",
        "hidden-transpositions",
        pair[0][1],
        is_error=False,
    )
