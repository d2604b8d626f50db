"""Which games a study is to play: its variants, and for each the rungs of a ladder of skill."""

from __future__ import annotations

import inspect
import itertools
import math
import statistics
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from plywise.arena.matches.schedule import Openings, derived_seed
from plywise.arena.native_games import NativeGames
from plywise.arena.players import RandomPlayer, SearchPlayer
from plywise.arena.studies.batches import Series
from plywise.arena.studies.labels import Labeller
from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.drawing import as_written
from plywise.core.game import Game, defines
from plywise.core.history import past_of
from plywise.core.making import make, options_of
from plywise.core.payoffs import outcome
from plywise.core.player import Player
from plywise.core.randomness import ADVICE, random_calls
from plywise.engines.playing.games import GameLoop
from plywise.support.errors import FormatError, RulesError, Unsupported

MOST_PLIES, _MOST_VARIANTS = 2000, 64
_RUNGS, _GAMES_A_RUNG_GAME, _FEWEST_RUNG_GAMES, _MOST_RUNG_GAMES = 3, 8, 60, 2000
_JUDGED, _PLAYOUTS = {"searching": 300, "random": 100, "interpreted": 20}, {True: 32, False: 8}
_NAMINGS = {True: 3_000_000, False: 300_000}
"""Where only Python can name a move: how many it names, by whether the players search."""


@dataclass
class Variant:
    options: dict[str, Any]
    """Those that are varied."""
    series: Series
    rungs: dict[tuple[str, str], Series]
    openings: Openings
    notes: list[str]
    is_a_contest: bool
    """Whether random games show one player's gain to be another's loss."""


def _values(name: str, given: Any) -> list[Any]:
    values = list(given) if isinstance(given, list | tuple | range) else []
    if not values:
        raise FormatError(f"vary takes a list of values for {name}, not {given!r}.")
    return values


def games_for(
    game: Game, vary: Mapping[str, Iterable[Any]] | None
) -> list[tuple[dict[str, Any], Game]]:
    """Every combination of the options."""
    if not vary:
        return [({}, game)]
    if not isinstance(vary, Mapping):
        raise FormatError(f"vary takes a dict, such as {{'target': [10, 15]}}, not {vary!r}.")
    if (own := options_of(game)) is None or past_of(game).moves:
        raise Unsupported("vary makes the game anew, so it needs a first position, with no moves.")
    product = itertools.product(*itertools.starmap(_values, vary.items()))
    varied = [
        dict(zip(vary, each, strict=True)) for each in itertools.islice(product, _MOST_VARIANTS + 1)
    ]
    if len(varied) > _MOST_VARIANTS:
        raise FormatError(f"vary gives more than {_MOST_VARIANTS} variants.")
    return [(options, make(type(game), own | options)) for options in varied]


def all_options(game: Game) -> dict[str, Any]:
    parameters = inspect.signature(as_written(game).__init__).parameters.values()
    usual = {each.name: each.default for each in parameters if each.default is not each.empty}
    return usual | (options_of(game) or {})


def title_of(player: Player) -> str:
    if not isinstance(player, SearchPlayer):
        is_named = type(player).__repr__ is not object.__repr__
        name = repr(player) if is_named else getattr(player, "name", type(player).__name__)
        return str(name).removeprefix("player('").replace("')", "").replace("', ", ":").rstrip(")")
    own = player._settings
    if own.nodes is not None:
        return f"{own.method} at {own.nodes:,} node{'s' * (own.nodes != 1)}"
    return f"{own.method} at " + (f"depth {own.depth}" if own.depth else f"{own.time_limit:.3g} s")


def _halved(player: Player) -> Player | None:
    """A ply less is at most half the work."""
    if type(player) is not SearchPlayer:
        return None
    own = player._settings
    if own.nodes is not None or own.depth is not None:
        less: dict[str, Any] = (
            {"nodes": own.nodes // 2} if own.nodes is not None else {"depth": (own.depth or 1) - 1}
        )
    else:
        less = {"seconds": (own.time_limit or own.usual_seconds) / 2}
    return SearchPlayer(replace(own, **less), player._blunders) if all(less.values()) else None


def _levels(player: Player, game: Game) -> Iterator[Player]:
    """An equilibrium does not depend on the thinking that is allowed."""
    level: Player | None = player
    for _ in range(
        1 if isinstance(player, SearchPlayer) and player._strategy_for(game) else _RUNGS + 1
    ):
        if level is not None and type(level) is not RandomPlayer:
            yield level
            level = _halved(level)
    yield RandomPlayer()


def _require_fair_dice(game: Game, loop: GameLoop) -> None:
    if loop.rules.profile.draws_at_random and not loop.table.native:
        lines = random_calls(type(game), "play", "legal_moves", "utility") or ADVICE
        raise RulesError(
            f"{type(game).__name__}'s rules are random, so its games cannot be followed. {lines}"
        )


def _with_review(series: Series, loop: GameLoop, is_searching: bool) -> Series:
    profile, table = loop.rules.profile, loop.table
    with blaming(profile.game):
        labeller = Labeller(profile.game, profile.lines)
    namings = profile.branching * statistics.fmean(map(len, profile.lines)) + 1
    tallied = (
        max(int(_NAMINGS[is_searching] / namings), 20)
        if labeller.needs_positions
        else series.planned
    )
    kind = "interpreted" if not table.native else "searching" if is_searching else "random"
    return replace(
        series,
        labeller=labeller,
        tallied=tallied,
        judged=_JUDGED[kind] * (table.players > 1),
        playouts=0 if table.has("evaluate") and loop.is_evaluated else _PLAYOUTS[table.native],
        largest=profile.finite_bound
        if math.isinf(profile.payoffs.high - profile.payoffs.low)
        else series.largest,
    )


def plan(options: dict[str, Any], game: Game, player: Player, games: int, seed: int) -> Variant:
    """This compiles."""
    if outcome(game) is not None:
        raise Unsupported("No study can start here: the game is over.")
    seats, notes, openings = contract.player_count(game), [], Openings(game, None)
    own = NativeGames([player] * seats, MOST_PLIES, shuffles=True)
    _require_fair_dice(game, loop := own.prepare(game))
    series = Series(game, own, games, derived_seed(seed, "study"))
    if openings.is_dealt_in_init and not defines(game, "resample"):
        lines = random_calls(type(game), "__init__") or ADVICE
        notes.append(f"__init__ is random, and the players see all that it deals. {lines}")
    if loop.searches_by_depth and not loop.rules.profile.has_chance:
        series.opening = seats
        notes.append("Each player's first move is random, or the games would all be alike.")
    series = _with_review(series, loop, type(player) is not RandomPlayer)
    if series.tallied < games:
        notes.append(f"Moves are counted in the first {series.tallied:,} games.")
    count = min(max(games // _GAMES_A_RUNG_GAME, min(games, _FEWEST_RUNG_GAMES)), _MOST_RUNG_GAMES)
    rungs = {
        (title_of(better), title_of(worse)): Series(
            game,
            NativeGames([better, *[worse] * (seats - 1)], MOST_PLIES, shuffles=True),
            -(-count // seats) * seats,
            derived_seed(seed, "rung", number),
            series.opening,
            is_rung=True,
        )
        for number, (better, worse) in enumerate(itertools.pairwise(_levels(player, game)))
        if seats > 1
    }
    payoffs = loop.rules.profile.payoffs
    is_a_contest = payoffs.constant_sum and payoffs.low < payoffs.high
    return Variant(options, series, rungs, openings, notes, is_a_contest)
