"""`equilibrium` and its kin: choose a method that can be right for the game, and run it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from plywise.core.game import Game
from plywise.core.history import past_of
from plywise.engines.equilibria import cfr
from plywise.engines.equilibria.building import simultaneous
from plywise.engines.equilibria.exact import tidy
from plywise.engines.equilibria.expanding import start_of, tree_of
from plywise.engines.equilibria.methods import automatic, listed_behaviours, listing_method, solved
from plywise.engines.equilibria.minimising import minimise
from plywise.engines.equilibria.normal_form import NormalForm
from plywise.engines.equilibria.playing import game_of
from plywise.engines.equilibria.results import KIND, VERSION, Equilibrium, read_equilibrium
from plywise.engines.equilibria.strategy import Strategy, read_behaviour
from plywise.engines.equilibria.tree import Tree
from plywise.engines.equilibria.watch import EquilibriumProgress, Watch
from plywise.engines.run.worker import Event
from plywise.support import options, storage
from plywise.support.errors import FormatError, IllegalMove, unknown
from plywise.support.storage import FilePath

LISTING_METHODS = ("backward-induction", "pure", "mixed")
METHODS = ("auto", *LISTING_METHODS, "lp", *cfr.VARIANTS)
_OTHER_NAMES = {
    "nash": "mixed",
    "backward": "backward-induction",
    "cfr-plus": "cfr+",
    "sequence-form": "lp",
}
OnProgress = Callable[[EquilibriumProgress], object] | None


def unfolded(game: Game | NormalForm, watch: Watch) -> tuple[Game, Tree]:
    if isinstance(game, NormalForm):
        cells = [tuple(map(tidy, cell)) for cell in game.payoffs.reshape(-1, len(game.players))]
        game = game_of(simultaneous(game.players, game.strategies, cells, game.title))
    start = start_of(game)
    return start, tree_of(start, watch)


def _method(given: object, known: Sequence[str]) -> str:
    name = str(given).strip().lower().replace("_", "-").replace(" ", "-")
    if (name := _OTHER_NAMES.get(name, name)) not in known:
        raise unknown("method", given, known)
    return name


def watch_for(seconds: float | None, stop: Event | None, on_progress: OnProgress) -> Watch:
    options.check_watchers(stop, on_progress)
    return Watch(
        None if seconds is None else options.duration("seconds", seconds), stop, on_progress
    )


def equilibrium(
    game: Game | NormalForm,
    *,
    method: str = "auto",
    exploitability: float | None = None,
    iterations: int | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    checkpoint: FilePath | None = None,
    stop: Event | None = None,
    on_progress: OnProgress = None,
) -> Equilibrium:
    """One equilibrium: exact and subgame perfect where that is feasible.

    CFR runs until it reaches `exploitability` or a limit, or until Ctrl-C. It keeps its progress in
    `checkpoint`, and goes on from there. A game with hidden information is solved from its start.
    """
    method, watch = _method(method, METHODS), watch_for(seconds, stop, on_progress)
    target = None if exploitability is None else options.duration("exploitability", exploitability)
    iterations = None if iterations is None else options.whole_number("iterations", iterations, 0)
    seed = None if seed is None else options.whole_number("seed", seed, -(1 << 64))
    is_iterative = iterations is not None or checkpoint is not None
    if is_iterative and method not in ("auto", *cfr.VARIANTS):
        raise FormatError(f"{method} has no use for iterations= or checkpoint=.")
    if checkpoint is not None:
        storage.check_writable(checkpoint)
    start, tree = unfolded(game, watch)
    if method == "auto" and checkpoint is not None and Path(checkpoint).expanduser().exists():
        method = (earlier := read_equilibrium(checkpoint, start, tree)).method
        if method not in cfr.VARIANTS:
            return earlier
    method = automatic(tree, is_iterative, target) if method == "auto" else method
    if method in cfr.VARIANTS:
        return minimise(start, tree, method, watch, target, iterations, seed, checkpoint)
    tree_seconds = watch.clock.elapsed
    behaviour, method = solved(tree, method, watch)
    return Equilibrium(
        Strategy(start, tree, behaviour), method, watch.clock.elapsed - tree_seconds, tree_seconds
    )


def equilibria(
    game: Game | NormalForm,
    *,
    method: str = "auto",
    reduced: bool = True,
    seconds: float | None = None,
    stop: Event | None = None,
    on_progress: OnProgress = None,
) -> list[Equilibrium]:
    """Every Nash equilibrium: `pure` ones, or for two players every extreme `mixed` one too.

    With `backward-induction`, every subgame-perfect one in pure strategies.
    """
    method = _method(method, ("auto", *LISTING_METHODS))
    watch = watch_for(seconds, stop, on_progress)
    start, tree = unfolded(game, watch)
    method, tree_seconds = listing_method(tree) if method == "auto" else method, watch.clock.elapsed
    found = listed_behaviours(tree, method, options.switch("reduced", reduced), watch)
    spent = watch.clock.elapsed - tree_seconds
    return [
        Equilibrium(Strategy(start, tree, behaviour), method, spent, tree_seconds)
        for behaviour in found
    ]


def normal_form(game: Game, *, reduced: bool = True) -> NormalForm:
    """The table of payoffs. A reduced one merges plans that differ only where they never lead."""
    return NormalForm(unfolded(game, Watch())[1], options.switch("reduced", reduced))


def strategy(
    game: Game, given: Sequence[Mapping[str, Any]] | Callable[[Any], Any] | None = None
) -> Strategy:
    """Your own strategy, to measure or to play. What is not given is played at random.

    Give a function from a game to `{move: probability}`, which is asked once for each information
    set, or for each player `{information set: {action: probability}}`.
    """
    start, tree = unfolded(game, Watch())
    return Strategy(start, tree, read_behaviour(start, tree, given))


def open_equilibrium(path: FilePath, game: Game) -> Equilibrium:
    """What `Equilibrium.save` stored for this game, of which any position may be given."""
    stored = storage.read(path, {KIND: VERSION}).game
    start = start_of(game)
    with suppress(IllegalMove):
        start = past_of(start).start.after(*stored["moves"])
    return read_equilibrium(path, *unfolded(start, Watch()))
