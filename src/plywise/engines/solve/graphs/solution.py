"""A game solved for every position."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.compiler.rules import Rules
from plywise.core import contract
from plywise.core.game import CHANCE, Game
from plywise.core.history import advance
from plywise.core.identity import identity_of
from plywise.core.notation import as_key
from plywise.core.overwriting import claim_stored
from plywise.core.results import MoveResult, SolveResult
from plywise.engines.run.root import final_values, root_of
from plywise.engines.solve.graphs.graph import Graph
from plywise.engines.solve.proofs.prover import repetition_matters
from plywise.runtime.abi import OVER
from plywise.support import storage
from plywise.support.errors import FormatError, Unsupported
from plywise.support.storage import FilePath, Stored

SOLUTION, VERSION = "solution", 1
STORED_ARRAYS = ("values", "plies", "best")


@dataclass(frozen=True)
class PlyCount:
    """The positions that are first reached after so many plies, as the first player sees them."""

    ply: int
    positions: int
    won: int
    drawn: int
    lost: int


class Solution:
    """The value of every position that can be reached from one. `solve_all` makes it."""

    def __init__(self, graph: Graph, rules: Rules, seconds: float) -> None:
        self._graph, self._rules, self.seconds = graph, rules, seconds
        self.method = graph.method

    def __len__(self) -> int:
        return len(self._graph)

    def __repr__(self) -> str:
        return f"Solution({type(self._graph.game).__name__}, {len(self):,} positions)"

    def __contains__(self, game: Game) -> bool:
        return self._find(game) is not None

    def _has_rules_of(self, game: Game) -> bool:
        contract.require_game(game)
        return self._rules.are_those_of(game)

    def _find(self, game: Game) -> tuple[int, list[Any]] | None:
        if not self._has_rules_of(game) or repetition_matters(game):
            return None
        with self._rules.lock:
            return self._graph.find(game)

    def index(self, game: Game) -> int:
        """The position's row in `arrays`."""
        return self._require(game)[0]

    def _require(self, game: Game) -> tuple[int, list[Any]]:
        found = self._find(game)
        if found is None:
            raise Unsupported(f"This position of {type(game).__name__} is not in the {self!r}.")
        return found

    def position(self, index: int) -> Game:
        """The position in this row of `arrays`, with a shortest history."""
        row = range(len(self))[index]
        with self._rules.lock:
            return advance(self._graph.game, self._graph.line_to(row))

    def result(self, game: Game | None = None) -> SolveResult:
        """What `solve` gives for this position, or for the first, with every move's value."""
        graph = self._graph
        game = graph.game if game is None else game
        position, moves = self._require(game)
        common: dict[str, Any] = {
            "nodes": len(self),
            "seconds": self.seconds,
            "native": graph.table.native,
            "is_won_or_lost": graph.is_won_or_lost and graph.table.players == 2,
        }
        root = root_of(game, sort_moves=False)
        if root is None:
            return SolveResult(None, *final_values(game), self.method, plies=0, **common)
        own = {
            as_key(move): (move, name) for move, name in zip(root.moves, root.names, strict=True)
        }
        values, results = tuple(graph["values"][position].tolist()), {}
        for move, child in zip(moves, graph.children(position).tolist(), strict=True):
            after = tuple(graph["values"][child].tolist())
            results[as_key(move)] = (
                MoveResult(
                    own[as_key(move)][1],
                    after[root.player],
                    values=after,
                    plies=self._plies(child, 1),
                )
                if graph.is_whole
                or (after == values and self._plies(child, 1) == self._plies(position, 0))
                else MoveResult(own[as_key(move)][1], values[root.player], "upper")
            )
        best = None if root.mover == CHANCE else own[as_key(moves[graph["best"][position]])][0]
        return SolveResult(
            best,
            values[root.player],
            values,
            self.method,
            self._plies(position, 0),
            moves={key: results[key] for key in own},
            error=float(graph.record["error"]),
            **common,
        )

    def _plies(self, position: int, more: int) -> int | None:
        graph = self._graph
        plies, values = int(graph["plies"][position]), graph["values"][position]
        is_draw = graph.is_won_or_lost and len(values) == 2 and values[0] == values[1]
        return None if plies < 0 or is_draw else plies + more

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The whole game as read-only NumPy arrays. docs/solving.md lists them."""
        graph = self._graph
        names = {
            "values": "values",
            "plies": "plies",
            "best": "best",
            "mover": "movers",
            "ply": "depths",
            "parent": "parents",
            "first_child": "first_edges",
            "children": "targets",
            **({"probabilities": "edge_odds"} if graph.profile.has_chance else {}),
        }
        arrays = {name: graph[own].view() for name, own in names.items()}
        arrays["is_over"] = arrays["mover"] == OVER
        for array in arrays.values():
            array.flags.writeable = False
        return arrays

    def by_ply(self) -> list[PlyCount]:
        """A position counts as won if the first player's value there is above every other's.

        A lone player has won with more than `draw_utility`.
        """
        graph = self._graph
        values, depths, error = graph["values"], graph["depths"], 2 * float(graph.record["error"])
        rival = values[:, 1:].max(axis=1) if values.shape[1] > 1 else graph.record["draw_utility"]
        total = np.bincount(depths)
        won, lost = (
            np.bincount(depths[chosen], minlength=len(total))
            for chosen in (values[:, 0] > rival + error, values[:, 0] < rival - error)
        )
        columns = np.stack([total, won, total - won - lost, lost], axis=1)
        return [PlyCount(ply, *counts) for ply, counts in enumerate(columns.tolist())]

    @property
    def advantages(self) -> tuple[float, ...]:
        """For each seat, its value at the start less the mean of all seats'."""
        values = self._graph["values"][0]
        finite = values[np.isfinite(values)]
        return tuple((values - (finite.mean() if len(finite) else 0)).tolist())

    def save(self, path: FilePath, *, force: bool = False) -> None:
        graph = self._graph
        claim_stored(path, SOLUTION, graph.game, force)
        details = {
            "method": self.method,
            "positions": len(self),
            "memory": graph.memory,
            "rules_checksum": graph.checksum,
            "error": float(graph.record["error"]),
        }
        game = identity_of(graph.game, in_order=not self._rules.guesses.sort_moves)
        arrays = {name: _compact(graph[name]) for name in STORED_ARRAYS}
        storage.write(path, Stored(SOLUTION, VERSION, game, details, arrays))


def _compact(array: NDArray[Any]) -> NDArray[Any]:
    for kind in (np.int8, np.int16):
        with np.errstate(invalid="ignore"):
            if ((small := array.astype(kind)) == array).all():
                return small
    return array


def restore(graph: Graph, stored: Stored, path: FilePath) -> None:
    """Give an explored graph the values in a file."""
    try:
        arrays = {name: stored.arrays[name] for name in STORED_ARRAYS}
        shapes = [array.shape for array in arrays.values()]
        moves = np.diff(graph["first_edges"])
        if (
            shapes == [graph["values"].shape, moves.shape, moves.shape]
            and (arrays["best"] < moves).all()
        ):
            graph["values"][:] = arrays["values"]
            graph.adopt(
                plies=arrays["plies"].astype(np.int32), best=arrays["best"].astype(np.int32)
            )
            graph.method, graph.record["error"] = stored.details["method"], stored.details["error"]
            return
    except (KeyError, TypeError, ValueError):
        pass
    raise FormatError(f"{path} is damaged: its arrays are not those of a solution.")
