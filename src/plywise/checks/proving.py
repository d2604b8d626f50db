"""`prove`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plywise.checks.proofs import Checker, Refuted
from plywise.core import contract
from plywise.core.game import Game
from plywise.core.identity import identity_of
from plywise.core.overwriting import claim_stored
from plywise.core.payoffs import outcome
from plywise.engines.run.executors import cores
from plywise.engines.run.worker import Clock
from plywise.engines.threats import proofs, proving
from plywise.engines.threats.lines import Lines, lines_of
from plywise.support import storage
from plywise.support.errors import FormatError, Unsupported
from plywise.support.limits import LONGEST_LINE, SOLVING_MEMORY
from plywise.support.options import check_watchers, duration, memory_budget, whole_number
from plywise.support.storage import FilePath


@dataclass(frozen=True)
class ProofProgress:
    """Of replies that are images of each other, one stands for all."""

    move: Any
    """The first player's, or `None` if the other was to move."""
    beaten: list[Any]
    unproven: list[Any]
    size: int
    """The nodes of the strategy."""
    nodes: int = 0
    """The positions searched."""
    checked: int = 0
    """The positions that the checker has verified."""
    seconds: float = 0.0


def _verified(
    lines: Lines, proof: proofs.Proof, out: FilePath, report: Callable[[int], object]
) -> int:
    checker = Checker(lines, proof, report)
    try:
        unanswered = checker.unanswered()
    except Refuted as refutation:
        line = " ".join(str(lines.moves[point]) for point in reversed(refutation.args[0]))
        raise FormatError(
            f"{out} is no proof: it has no answer after {line or 'its first move'}."
        ) from None
    if unanswered and not proof.unproven:
        raise FormatError(f"{out} is no proof: it has no answer to {lines.moves[unanswered[0]]}.")
    return checker.positions


def _is_no_book(details: dict[str, Any]) -> str | None:
    return "it is a whole proof, and no book" if not details["is_book"] else None


def prove(
    game: Game,
    out: FilePath,
    *,
    book: FilePath | None = None,
    seconds: float | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    on_progress: Callable[[ProofProgress], object] | None = None,
    force: bool = False,
) -> ProofProgress:
    """Prove that the first player wins a game with `winning_lines`, and verify the proof.

    The same call goes on from `out`. After `seconds` of search, what is proven so far is verified.
    A `book` of at most 3 MB is written for the solver and the players.
    """
    contract.require_game(game)
    check_watchers(on_progress=on_progress)
    if (lines := lines_of(game)) is None or outcome(game) is not None:
        raise Unsupported(
            "prove needs an unfinished game of two players with winning_lines(), of 3 to "
            f"{LONGEST_LINE} points each, which a side can fill in a few trial games. Use solve."
        )
    threads = whole_number("threads", cores() if threads is None else threads, 1)
    budget = memory_budget(SOLVING_MEMORY if memory is None else memory)
    clock = Clock(None if seconds is None else duration("seconds", seconds))
    if clock.limit:
        storage.check_writable(out)
    if book is not None:
        if Path(book).expanduser().resolve() == Path(out).expanduser().resolve():
            raise FormatError(f"The book needs a file of its own: {out} is for the whole proof.")
        claim_stored(book, proofs.KIND, game, force, why_keep=_is_no_book)
    proof, searched, tell = proving.resumed(lines, game, out, force), 0, on_progress or id

    def progress(checked: int = 0) -> ProofProgress:
        beaten, unproven = (
            [lines.moves[n] for n in sorted(each)] for each in (proof.answers, proof.unproven)
        )
        move = None if proof.first is None else lines.moves[proof.first]
        size = len(proof.nodes)
        return ProofProgress(move, beaten, unproven, size, searched, checked, clock.elapsed)

    def report(nodes: int) -> None:
        nonlocal searched
        searched = nodes
        tell(progress())

    def save() -> None:
        storage.write(out, proofs.stored(proof.compacted(), identity_of(game, False)))

    proving.prove(lines, proof, clock, threads, budget, save, report)
    if clock.interrupted:
        raise KeyboardInterrupt
    checked = _verified(lines, proof, out, lambda count: tell(progress(count)))
    if book is not None:
        proving.write_book(proof, game, book)
    return progress(checked=checked)
