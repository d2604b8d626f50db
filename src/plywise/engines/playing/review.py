"""Running the review kernel on a batch of games."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.compiler.profile import Profile
from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import bare_copy
from plywise.engines.hidden.worlds import write_world
from plywise.engines.playing import review_kernel as kernel
from plywise.engines.playing.games import Played
from plywise.engines.run.worker import Stopped
from plywise.engines.run.workspace import Workspace
from plywise.engines.search.engine import describe_playouts
from plywise.runtime.table import RuleFault, Table, address_of
from plywise.support.limits import DEFAULT_MEMORY, MAX_DRAWS

Labels = tuple[str, ...]
_OFFER_ROOM = 1 << 22


class Review:
    """Repetition rules are left out: they are dear to follow, and change little here."""

    def __init__(self, start: Game, table: Table, profile: Profile) -> None:
        space = Workspace(kernel.REVIEW, table, start, profile, DEFAULT_MEMORY, False)
        self._start, self._space, self._record = start, space, space.record
        self._record["repetition"], self._record["offer_room"] = 0, _OFFER_ROOM
        self._record["start"] = address_of(space.root)
        describe_playouts(space, profile, is_informed=False)
        space.reserve_states("replayed", 1)
        space.reserve_states("spare", 1)
        space.reserve("run_odds", MAX_DRAWS + 1, np.float64)
        space.reserve("slots", 2 * kernel.MOST_MOVES, np.int32)
        space.reserve("known", (kernel.MOST_MOVES, table.move_words))
        space.reserve("choices", _OFFER_ROOM // 2, kernel.CHOICE)
        space.reserve("offers", _OFFER_ROOM, np.int32)
        self._numbers: dict[str, int] = {}
        self._labels: list[list[int]] = [[]]
        """For each move by its number, those of its labels."""
        self._by_labels: dict[Labels, int] = {}

    def _take(self, played: Played, count: int, script_length: int) -> None:
        record, self._played = self._record, played
        write_world(self._space.table, self._start, self._space.root)
        record["lines"], record["games"] = address_of(played.lines), address_of(played.games)
        record["game"], record["game_count"], record["script_length"] = 0, count, script_length

    def _run(self, task: int) -> None:
        space, record = self._space, self._record
        space.run(kernel.review_games, task)
        try:
            if not space.check():
                raise Stopped
        except RuleFault as fault:
            line = self._played.line(int(record["game"]))[: record["replayed_ply"]]
            line += fault.line * int(record["is_playing_out"])
            raise RuleFault(fault.code, line, self._start) from None

    def prospects(self, played: Played, count: int, script_length: int, playouts: int) -> Any:
        """For each of the first games, each stage and each player."""
        shape = count, kernel.STAGES, self._space.table.players
        found = self._space.reserve("prospects", shape, np.float64)
        self._take(played, count, script_length)
        self._record["playouts"] = playouts
        self._run(kernel.JUDGE)
        return found

    def _add_move(self, labels: Labels) -> int:
        self._labels.append([self._numbers.setdefault(n, len(self._numbers)) for n in labels])
        return len(self._labels) - 1

    def _list_natively(self, labels_of: Callable[[Any], Labels]) -> None:
        self._run(kernel.LIST)
        new = self._space.reserved("known")[len(self._labels) : self._record["known_count"] + 1]
        for words in new:
            self._add_move(labels_of(self._space.table.read_move(words)))

    def _choices_in(self, line: Sequence[Any]) -> Iterator[tuple[Game, list[Any], Any]]:
        game, played = bare_copy(self._start), list[Any]()
        with blaming(self._start, played):
            for ply, move in enumerate(line):
                if ply >= self._record["script_length"] and game.to_move() >= 0:
                    yield game, contract.moves_of(game), move
                played.append(move)
                game.play(move)

    def _list_in_python(self, labels_in: Callable[[Game, Any], Labels]) -> None:
        def number_of(game: Game, move: Any) -> int:
            if (labels := labels_in(game, move)) not in self._by_labels:
                self._by_labels[labels] = self._add_move(labels)
            return self._by_labels[labels]

        record, choices, offers = self._record, [], list[int]()
        while record["game"] < record["game_count"] and 2 * len(offers) < _OFFER_ROOM:
            for game, moves, move in self._choices_in(self._played.line(int(record["game"]))):
                if 1 < len(moves) <= _OFFER_ROOM - len(offers):
                    own = record["game"], game.to_move(), len(offers), len(moves)
                    choices.append((*own, number_of(game, move)))
                    offers += [number_of(game, each) for each in moves]
            record["game"] += 1
        self._space.reserved("choices")[: len(choices)] = np.array(choices, kernel.CHOICE)
        self._space.reserved("offers")[: len(offers)], record["choice_count"] = offers, len(choices)

    def tallies(
        self, played: Played, outcomes: Any, script_length: int, labeller: Any
    ) -> Iterator[tuple[list[str], NDArray[Any], NDArray[np.int64], NDArray[Any]]]:
        """For the first games: labels, each with a `TALLY_ROW` and its choices by seat; and every
        `CHOICE`.
        """
        space, record, outcomes = self._space, self._record, np.ascontiguousarray(outcomes)
        self._take(played, len(outcomes), script_length)
        record["outcomes"] = address_of(outcomes)
        while record["game"] < len(outcomes):
            if labeller.needs_positions:
                self._list_in_python(labeller.labels_in)
            else:
                self._list_natively(labeller.labels_of)
            starts, count = [0, *itertools.accumulate(map(len, self._labels))], len(self._numbers)
            space.reserve("label_starts", len(starts))[:] = starts
            space.reserve("labels", starts[-1])[:] = [*itertools.chain(*self._labels)]
            space.reserve("touched", count + 1)
            rows = space.reserve("tallies", count, kernel.TALLY_ROW)
            by_seat = space.reserve("seat_counts", (count, space.table.players))
            self._run(kernel.TALLY)
            yield (
                list(self._numbers),
                rows,
                by_seat,
                space.reserved("choices")[: record["choice_count"]],
            )
