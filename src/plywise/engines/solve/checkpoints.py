"""Keeping what a long search has proven, so that it can be resumed."""

from __future__ import annotations

import hashlib
import os
import sys
from pathlib import Path
from typing import Any

import plywise
from plywise.core.game import Game
from plywise.core.identity import identity_of
from plywise.engines.solve import books, files
from plywise.engines.solve.books import Line, Notebook
from plywise.engines.solve.jobs import Job
from plywise.engines.solve.proofs.prover import Prover
from plywise.support.cache import cache_root
from plywise.support.checkpoint import Checkpoint
from plywise.support.errors import FormatError

_CHECKPOINT_SECONDS = 10.0
_CHECKPOINT_POSITIONS, _LEAST_WORK_KEPT = 5000, 500


def usual_place(game: Game, hooks: bool, split: int = 0) -> Path | None:
    """A file in the cache. One that was made there before the rules were edited is discarded."""
    identity, cls = identity_of(game, in_order=False), type(game)
    source = getattr(sys.modules.get(cls.__module__), "__file__", None)
    job = (source, *(identity[name] for name in ("name", "options", "moves")), hooks, split)
    rules = (identity, plywise.__version__)
    stem, version = (hashlib.sha256(ascii(each).encode()).hexdigest()[:16] for each in (job, rules))
    path = cache_root() / "checkpoints" / f"{stem}-{version}.plywise"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for stale in set(path.parent.glob(f"{stem}-*.plywise")) - {path}:
            stale.unlink(missing_ok=True)
    except OSError:
        return None
    return path if os.access(path.parent, os.W_OK) else None


class ProofCheckpoint(Checkpoint):
    """The costly part of the table."""

    def __init__(self, job: Job, prover: Prover, path: Any) -> None:
        super().__init__(path, self._write_book, _CHECKPOINT_SECONDS)
        self._job, self._prover = job, prover
        self.prefix: Line = ()
        """The line from the root to the position that is being solved."""
        self._notebook = Notebook(prover.ladder.even)
        self._identity = identity_of(job.game, in_order=not job.rules.guesses.sort_moves)
        self._earlier_nodes, self._opened = 0, None
        if Path(path).expanduser().exists():
            self._opened = files.open_for(path, job.game, job.rules, books.CHECKPOINT)
            if any(
                self._opened.stored.game[n] != self._identity[n] for n in ("fingerprint", "moves")
            ):
                raise FormatError(
                    f"{path} is the checkpoint of another position. Give another file."
                )

    def resume(self) -> None:
        if self._opened is not None:
            book, keys = files.replay(self._opened, self._prover)
            book.pour_into(self._prover, keys)
            self._notebook.add(book, keys)
            self._earlier_nodes = int(self._opened.stored.details.get("nodes", 0))
        self._prover.enter(self._job.game)
        self._salt = self._prover.salt

    def collect(self) -> None:
        nodes = self._earlier_nodes + self._prover.nodes
        least = max(nodes / _CHECKPOINT_POSITIONS / 8, _LEAST_WORK_KEPT)
        if self._prover.salt == self._salt:
            self._notebook.collect(self._prover, self.prefix, least)
        if len(self._notebook.notes) > 100 * _CHECKPOINT_POSITIONS:
            self._notebook.drop_cheaper_than(least)

    def _write_book(self, path: Any) -> None:
        self.collect()
        details = {"nodes": self._earlier_nodes + self._prover.nodes}
        self._notebook.as_book().write(path, books.CHECKPOINT, self._identity, details)
