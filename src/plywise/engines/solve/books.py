"""Proven bounds on costly positions, by the lines that reach them: books and checkpoints."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywise.engines.solve.proofs import book_kernel
from plywise.engines.solve.proofs.prover import Prover
from plywise.support import storage
from plywise.support.errors import FormatError
from plywise.support.storage import FilePath, Stored

BOOK, CHECKPOINT, VERSION = "book", "checkpoint", 1
Line = tuple[tuple[int, int], ...]
"""For each move: its place among the legal moves, and how many those are."""
Bound = tuple[float, int]
_NOTHING = (-math.inf, -1)
_MOST_COLLECTED = 1 << 17


@dataclass(frozen=True)
class Book:
    """A tree of positions in depth-first order, starting with its root."""

    steps: NDArray[Any]
    """For each: its ply, and the last element of its line."""
    payoffs: NDArray[Any]
    """The least that each player gets."""
    plies: NDArray[Any]
    """How soon at worst, or -1."""
    work: NDArray[Any]

    @classmethod
    def read(cls, stored: Stored, path: FilePath) -> Book:
        try:
            book = cls(**stored.arrays)
            (ply, move, moves), count = book.steps.astype(np.int64).T, len(book.work)
            shapes = [book.steps.shape, book.payoffs.shape, book.plies.shape]
            is_tree = ply[0] == 0 and (ply[1:] > 0).all() and (np.diff(ply) <= 1).all()
            if is_tree and ((move >= 0) & (move < moves))[1:].all():
                if shapes == [(count, 3), (count, 2), (count, 2)]:
                    return book
        except (TypeError, ValueError, IndexError):
            pass
        raise FormatError(f"{path} is damaged: its arrays are not those of a {stored.kind}.")

    def write(
        self, path: FilePath, kind: str, game: dict[str, Any], details: dict[str, Any]
    ) -> None:
        storage.write(path, Stored(kind, VERSION, game, details, vars(self)))

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        line: Line = ()
        for ply, move, moves in self.steps.tolist():
            line = (*line[: ply - 1], (move, moves)) if ply else ()
            lines.append(line)
        return lines

    def _as_steps(self) -> NDArray[Any]:
        steps = np.zeros(len(self.work), book_kernel.STEP)
        steps["ply"], steps["move"], steps["moves"] = self.steps.T
        return steps

    def keys(self, prover: Prover) -> NDArray[np.int64] | None:
        """Each position's key, from the prover's root. `None` if the rules have other moves."""
        steps = self._as_steps()
        if prover.work_on_lines(book_kernel.REPLAY, steps) < len(steps):
            return None
        return np.stack([steps["key_low"], steps["key_high"]], axis=1)

    def pour_into(self, prover: Prover, keys: NDArray[np.int64]) -> None:
        steps = self._as_steps()
        steps["key_low"], steps["key_high"] = keys.T
        steps["first_sure"], steps["second_sure"] = prover.ladder.scores_of(
            self.payoffs, self.plies
        ).T
        steps["work"] = np.maximum(self.work, 1)
        prover.work_on_lines(book_kernel.ABSORB, steps)


class Note(NamedTuple):
    line: Line
    bounds: tuple[Bound, ...]
    work: float


class Notebook:
    """A book that is being written."""

    def __init__(self, even: float) -> None:
        self._even = even
        self.notes: dict[tuple[int, ...], Note] = {}

    def _strength(self, bound: Bound) -> tuple[float, float]:
        payoff, plies = bound
        return payoff, plies if payoff <= self._even else -plies if plies >= 0 else -math.inf

    def add(self, book: Book, keys: NDArray[np.int64], prefix: Line = ()) -> None:
        columns = (keys, book.payoffs, book.plies, book.work)
        for line, key, payoffs, plies, work in zip(
            book.lines(), *(each.tolist() for each in columns), strict=True
        ):
            note = Note(prefix + line, tuple(zip(payoffs, plies, strict=True)), work)
            if old := self.notes.get(tuple(key)):
                pairs = zip(old.bounds, note.bounds, strict=True)
                bounds = tuple(max(pair, key=self._strength) for pair in pairs)
                note = Note(old.line, bounds, max(old.work, work))
            self.notes[tuple(key)] = note

    def collect(self, prover: Prover, prefix: Line, least_work: float) -> Note:
        """Add the prover's root, which `prefix` leads to, and what was costly below it."""
        steps = np.empty(_MOST_COLLECTED, book_kernel.STEP)
        steps = steps[: prover.work_on_lines(book_kernel.COLLECT, steps, least_work)]

        def columns(*names: str) -> NDArray[Any]:
            return np.stack([steps[name] for name in names], axis=1)

        payoffs, plies = prover.ladder.bounds_of(columns("first_sure", "second_sure"))
        keys = columns("key_low", "key_high")
        self.add(Book(columns("ply", "move", "moves"), payoffs, plies, steps["work"]), keys, prefix)
        return self.notes[tuple(keys[0].tolist())]

    def drop_cheaper_than(self, work: float) -> None:
        self.notes = {key: note for key, note in self.notes.items() if note.work >= work}

    def as_book(self) -> Book:
        tree = {note.line: note for note in self.notes.values()}
        for line in [(), *tree]:
            for length in range(max(len(line) - 1, 0), -1, -1):
                if line[:length] in tree:
                    break
                tree[line[:length]] = Note(line[:length], (_NOTHING, _NOTHING), 0)
        notes = [tree[line] for line in sorted(tree)]
        steps = np.array([(len(n.line), *(n.line[-1] if n.line else (0, 0))) for n in notes])
        bounds = np.array([note.bounds for note in notes])
        payoffs, plies = bounds[:, :, 0], bounds[:, :, 1].astype(np.int32)
        with np.errstate(over="ignore"):
            short = payoffs.astype(np.float16)
        return Book(
            steps.astype(np.min_scalar_type(steps.max())),
            short if (short == payoffs).all() else payoffs,
            plies.astype(np.min_scalar_type(-plies.max() - 2)),
            np.array([note.work for note in notes], np.float32),
        )
