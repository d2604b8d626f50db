"""Which method can be right for a tree, and running those that are not iterative."""

from __future__ import annotations

from plywise.engines.equilibria import induction, nash, programs, subgames
from plywise.engines.equilibria.normal_form import NormalForm
from plywise.engines.equilibria.sequences import sequences_of
from plywise.engines.equilibria.tree import Behaviour, Tree
from plywise.engines.equilibria.watch import Watch
from plywise.support.errors import Unsupported

_EXACT_SEQUENCES, _PROGRAM_SEQUENCES = 300, 10_000
"""Up to these sizes, `auto` solves a zero-sum game in fractions, and by a linear program."""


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


def automatic(tree: Tree, is_iterative: bool, target: float | None) -> str:
    if not tree.hides_information and not is_iterative:
        return "backward-induction"
    if not _is_opposed(tree) and not is_iterative:
        return "auto"
    size = sum(sequences_of(tree).counts)
    is_enough = (
        size <= _EXACT_SEQUENCES or (size <= _PROGRAM_SEQUENCES and target is None) or target == 0
    )
    return "lp" if is_enough and not is_iterative else "dcfr"


def solved(tree: Tree, method: str, watch: Watch) -> tuple[Behaviour, str]:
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
