"""Proving a win from an opening: one move, and then a search of each reply to it."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import replace

from plywise.core.game import Game
from plywise.core.identity import identity_of
from plywise.engines.run.worker import Clock
from plywise.engines.threats import proofs
from plywise.engines.threats.best_first import BestFirst
from plywise.engines.threats.lines import Lines, Stones
from plywise.engines.threats.proofs import Proof
from plywise.engines.threats.space import Space
from plywise.support import storage
from plywise.support.errors import FormatError, Unsupported
from plywise.support.throttle import REPORT_SECONDS

_FIRST_NODES, _GROWTH, _BOOK_BYTES, _LEAST_KEPT = 100_000_000, 6, 3_000_000, 12
_SAVING_SECONDS = 300


def _nearness(lines: Lines, stones: Stones) -> list[float]:
    """How much of a walk along the lines from these stones ends at each point."""
    shares = [float(point in stones) for point in range(len(lines.moves))]
    for _ in range(3):
        shares = [sum(shares[n] for line in own for n in line) for own in lines.through]
    return shares


def begun(lines: Lines, game: Game) -> Proof:
    """For the first player. If they are to move, they block, or take the most central point."""
    (own, other), first = lines.stones(game, 0), None
    empty = frozenset(range(len(lines.moves))) - own - other
    wins_at_once = game.to_move() == 0 and lines.winning_points(own, other)
    if game.to_move() == 0 and empty:
        choices = sorted(lines.winning_points(other, own) or empty)
        first = max(choices, key=_nearness(lines, own or empty).__getitem__)
        own, empty = own | {first}, empty - {first}
    if wins_at_once or lines.winning_points(other, own) or not empty:
        raise Unsupported("This position is settled by the next move or two. Use solve.")
    keeping = lines.keeping(own, other)
    replies = sorted({min(image[point] for image in keeping) for point in empty})
    return Proof(lines.checksum, own, other, first, unproven=replies)


def resumed(lines: Lines, game: Game, path: storage.FilePath, force: bool) -> Proof:
    new = begun(lines, game)
    if not storage.has_contents(path):
        return new
    try:
        old = proofs.read(path, lines)
        if (old.attackers, old.defenders, old.is_whole) != (new.attackers, new.defenders, True):
            raise FormatError(
                f"{path} is a book with parts left out, or a proof from another position."
            )
    except FormatError as error:
        if force:
            return new
        raise FormatError(f"{error} Give another file, or replace it with --force.") from None
    return old


def write_book(proof: Proof, game: Game, path: storage.FilePath) -> None:
    """As much as fits. What is left out is quick to find again."""
    book, least = replace(proof, lemmas={}, is_book=True).compacted(), _LEAST_KEPT
    while True:
        storage.write(path, proofs.stored(book, identity_of(game, False)))
        if os.path.getsize(os.path.expanduser(path)) <= _BOOK_BYTES:
            return
        book, least = book.without_small_parts(least), 2 * least


class _Prover:
    """Its methods run on several threads, each with a reply of its own."""

    def __init__(
        self,
        lines: Lines,
        proof: Proof,
        clock: Clock,
        threads: int,
        memory: int,
        save: Callable[[], object],
    ) -> None:
        self._lines, self._proof, self._clock, self._save = lines, proof, clock, save
        self._threads, self._share = threads, memory // threads // 2
        """Of memory: for a space, and as much for its tree."""
        self._spaces, self._spent, self._lock = set[Space](), 0, threading.Lock()

    @property
    def nodes(self) -> int:
        return self._spent + sum(each.nodes for each in list(self._spaces))

    def _grow(self, space: Space, reply: int, nodes: int) -> bool:
        proof, copy = self._proof, proofs.copier(space.node, self._proof.put)
        load = proofs.copier(proof.nodes.__getitem__, space.put)
        tree = BestFirst(
            self._lines, space, proof.attackers, proof.defenders | {reply}, self._share
        )
        tree.hints = {key: load(place) for key, place in proof.lemmas.get(reply, {}).items()}

        def gives_way() -> bool:
            return self._clock.expired or (
                space.nodes >= nodes and len(proof.unproven) > self._threads
            )

        def grow_a_while() -> None:
            until = Clock(_SAVING_SECONDS)
            tree.grow(lambda: until.expired or gives_way())

        while not (tree.is_finished or tree.is_full or gives_way()):
            space.run(grow_a_while, self._clock)
            with self._lock:
                if tree.node is None:
                    found = {key: copy(node) for key, node in tree.lemmas().items()}
                    proof.lemmas.setdefault(reply, {}).update(found)
                else:
                    proof.answers[reply] = copy(tree.node)
                    proof.unproven.remove(reply)
                    proof.lemmas.pop(reply, None)
                self._save()
        has_learnt = not tree.lemmas().keys() <= tree.hints.keys()
        return not tree.is_finished and (has_learnt or not tree.is_full)

    def search(self, reply: int, nodes: int) -> bool:
        """Whether another round may do more."""
        self._spaces.add(space := Space(self._lines, self._share))
        can_go_on = self._grow(space, reply, nodes)
        with self._lock:
            self._spaces.remove(space)
            self._spent += space.nodes
        return can_go_on


def prove(
    lines: Lines,
    proof: Proof,
    clock: Clock,
    threads: int,
    memory: int,
    save: Callable[[], object],
    report: Callable[[int], object],
) -> None:
    """The far replies first, and in rounds of more and more nodes, until the clock expires."""
    prover = _Prover(lines, proof, clock, threads, memory, save)
    nearness = _nearness(lines, proof.attackers)
    with ThreadPoolExecutor(threads) as pool:
        while proof.unproven and not clock.expired:
            nodes = max(_FIRST_NODES, _GROWTH * proof.tried)
            replies = sorted(proof.unproven, key=nearness.__getitem__)
            every = waiting = {pool.submit(prover.search, reply, nodes) for reply in replies}
            while waiting:
                try:
                    waiting = wait(waiting, REPORT_SECONDS, FIRST_COMPLETED).not_done
                    report(prover.nodes)
                except KeyboardInterrupt:
                    clock.interrupted = True
            can_go_on = any([each.result() for each in every])  # noqa: C419
            if not clock.expired:
                proof.tried = nodes
                save()
            if not can_go_on:
                return
