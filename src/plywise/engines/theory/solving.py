"""`equilibrium` and its kin: choose a method that can be right for the game, and run it."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from plywise.core import options, storage
from plywise.core.errors import FormatError, IllegalMove, LimitExceeded, Unsupported, unknown
from plywise.core.game import Game
from plywise.core.history import past_of
from plywise.core.storage import FilePath
from plywise.engines.theory import cfr, cfr_kernel, induction, nash, programs, subgames
from plywise.engines.theory.building import simultaneous
from plywise.engines.theory.exact import tidy
from plywise.engines.theory.expanding import start_of, tree_of
from plywise.engines.theory.normal_form import NormalForm
from plywise.engines.theory.playing import game_of
from plywise.engines.theory.results import KIND, VERSION, Equilibrium, read_equilibrium
from plywise.engines.theory.sequences import Sequences, sequences_of
from plywise.engines.theory.strategy import Strategy, read_behaviour
from plywise.engines.theory.tree import Behaviour, Tree
from plywise.engines.theory.watch import EquilibriumProgress, Watch
from plywise.engines.worker import Event

LISTING_METHODS = ("backward-induction", "pure", "mixed")
METHODS = ("auto", *LISTING_METHODS, "lp", *cfr.VARIANTS)
_OTHER_NAMES = {
    "nash": "mixed",
    "backward": "backward-induction",
    "cfr-plus": "cfr+",
    "sequence-form": "lp",
}
_EXACT_SEQUENCES, _PROGRAM_SEQUENCES = 300, 10_000
"""Up to these sizes, `auto` solves a zero-sum game in fractions, and by a linear program."""
_USUAL_TARGET, _USUAL_SECONDS, _FINEST_TARGET = 1e-3, 60.0, 1e-13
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
    if stop is not None and not hasattr(stop, "is_set"):
        raise FormatError(f"stop= takes a threading.Event, not {stop!r}.")
    return Watch(
        None if seconds is None else options.duration("seconds", seconds), stop, on_progress
    )


def _is_opposed(tree: Tree) -> bool:
    return (
        len(tree.players) == 2
        and not tree.unequal_sums()
        and sequences_of(tree).forgetful_set is None
    )


def _require_openness(tree: Tree) -> None:
    if tree.hides_information:
        number = next(n for node, n in enumerate(tree.sets) if n >= 0 and tree.firsts[n] != node)
        raise Unsupported(
            f"backward-induction needs perfect information, but at {tree.set_names[number]!r}, "
            f"{tree.players[tree.set_turns[number].player]} does not know where they are. Use auto."
        )


def listed_behaviours(tree: Tree, method: str, reduced: bool, watch: Watch) -> list[Behaviour]:
    if method == "backward-induction":
        _require_openness(tree)
        return list(map(induction.behaviour_of, induction.perfect_plays(tree)))
    if method == "mixed":
        _require_pair(tree)
    _require_presence_of_mind(tree)
    form = NormalForm(tree, reduced)
    profiles = nash.pure_profiles(form) if method == "pure" else nash.extreme_profiles(form, watch)
    nash.refuse_many(len(profiles))
    partials = dict.fromkeys(
        tuple(nash.partial_behaviour(tree, form, profile)) for profile in profiles
    )
    return [subgames.completed(tree, list(partial), watch) for partial in partials]


def _require_pair(tree: Tree) -> None:
    if len(tree.players) != 2:
        raise Unsupported(
            f"Mixed equilibria are found for two players, and this game has {len(tree.players)}. "
            "Use pure."
        )
    sequences_of(tree).require_recall("mixed")


def _require_presence_of_mind(tree: Tree) -> None:
    if tree.is_absent_minded():
        raise Unsupported(
            "This game has imperfect recall of a kind in which a player meets one information "
            "set twice, and can beat every plan by tossing coins. Only its normal form can be "
            "solved."
        )


def listing_method(tree: Tree) -> str:
    return (
        "mixed" if len(tree.players) == 2 and sequences_of(tree).forgetful_set is None else "pure"
    )


def _automatic(tree: Tree, is_iterative: bool, target: float | None) -> str:
    if not tree.hides_information and not is_iterative:
        return "backward-induction"
    if not _is_opposed(tree) and not is_iterative:
        return "auto"
    size = sum(sequences_of(tree).counts)
    is_enough = (
        size <= _EXACT_SEQUENCES or (size <= _PROGRAM_SEQUENCES and target is None) or target == 0
    )
    return "lp" if is_enough and not is_iterative else "dcfr"


def _solved(tree: Tree, method: str, watch: Watch) -> tuple[Behaviour, str]:
    if method == "backward-induction":
        _require_openness(tree)
        return induction.induce(tree), method
    if method == "pure":
        if not (found := listed_behaviours(tree, method, True, watch)):
            raise Unsupported("This game has no equilibrium in pure strategies.")
        can_judge = sequences_of(tree).forgetful_set is None
        return next(
            (each for each in found if can_judge and not subgames.threats_in(tree, each)), found[0]
        ), method
    if method == "lp":
        (sequences := sequences_of(tree)).require_opposed(method)
        is_small = sum(sequences.counts) <= _EXACT_SEQUENCES
        return subgames.subgame_perfect(tree, watch) if is_small else programs.linear_program(
            sequences, watch
        ), method
    if method == "mixed":
        _require_pair(tree)
    _require_presence_of_mind(tree)
    try:
        behaviour = subgames.subgame_perfect(tree, watch)
    except Unsupported:
        # A subgame that is never reached may be all that lacks a pure equilibrium.
        if not (found := listed_behaviours(tree, "pure", True, watch)):
            raise
        behaviour = found[0]
    return behaviour, "pure" if all(1 in own for own in behaviour) else "mixed"


def _usual_target(sequences: Sequences, given: float | None, is_limited: bool) -> float | None:
    stake = sequences.tree.usual_stake
    largest = float(max(abs(payoffs[0]) for payoffs in sequences.tree.endings))
    if given is None:
        return None if is_limited else _USUAL_TARGET * max(min(stake, 1), stake / 100)
    if given < _FINEST_TARGET * largest and not is_limited:
        raise LimitExceeded(
            f"CFR works in floats, and would never reach {given:g} with payoffs of {largest:g}. "
            "Use lp."
        )
    return given


def _minimise(
    start: Game,
    tree: Tree,
    method: str,
    watch: Watch,
    target: float | None,
    iterations: int | None,
    seed: int | None,
    checkpoint: FilePath | None,
) -> Equilibrium:
    tree_seconds, is_open = (
        watch.clock.elapsed,
        watch.clock.remaining == float("inf") and iterations is None,
    )
    watch.clock.pause_for(cfr_kernel.run.load)
    began = time.perf_counter()
    (sequences := sequences_of(tree)).require_opposed(method)
    if target is None and is_open:
        watch.clock.limit_to(watch.clock.elapsed + _USUAL_SECONDS)
    target, training = (
        _usual_target(sequences, target, not is_open),
        cfr.Training.fresh(sequences, seed),
    )
    if checkpoint is not None and Path(checkpoint).expanduser().exists():
        earlier = read_equilibrium(checkpoint, start, tree)
        if earlier.method != method or earlier._training is None:
            raise FormatError(
                f"{checkpoint} was made by {earlier.method}, so {method} cannot go on from it."
            )
        training = earlier._training
    minimiser = cfr.Minimiser(sequences, method, training)

    def result(interrupted: bool = False) -> Equilibrium:
        strategy = Strategy(start, tree, minimiser.average())
        converged = not interrupted if target is None else minimiser.measure() <= target
        found = Equilibrium(
            strategy,
            method,
            time.perf_counter() - began,
            tree_seconds,
            converged,
            interrupted,
            _training=training,
        )
        if checkpoint is not None:
            found.save(checkpoint)
        return found

    try:
        minimiser.run(target, iterations, watch, lambda: None if checkpoint is None else result())
    except KeyboardInterrupt:
        return result(interrupted=True)
    return result()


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
    method = _automatic(tree, is_iterative, target) if method == "auto" else method
    if method in cfr.VARIANTS:
        return _minimise(start, tree, method, watch, target, iterations, seed, checkpoint)
    tree_seconds = watch.clock.elapsed
    behaviour, method = _solved(tree, method, watch)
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
    method, watch = (
        _method(method, ("auto", *LISTING_METHODS)),
        watch_for(seconds, stop, on_progress),
    )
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
