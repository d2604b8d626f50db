"""Battleship's rules, picture and gunner."""

from __future__ import annotations

import random
import re
from collections.abc import Hashable, Iterator, Sequence
from typing import Self

import numpy as np

from plywise.core.advice import Advice, Effort
from plywise.core.game import CHANCE, Game
from plywise.core.hiding import copy_to_resample
from plywise.core.view import Grid, Panels, Piece
from plywise.games.battleship.fleet import (
    BERTHS,
    COLUMNS,
    COVERED,
    LENGTHS,
    SHIPS,
    SIDE,
    SQUARES,
    each_of,
)
from plywise.games.battleship.odds import Evidence, Fleets, draw_fleets
from plywise.games.setting_up import seat_count
from plywise.support.errors import FormatError, IllegalMove, LimitExceeded

_FLEETS_A_ROUND, _FLEETS_ENOUGH, _FLEETS_A_SAMPLE, _MOST_ROUNDS = 200, 3000, 128, 2000
_SHOTS_A_HIT = 2.6
_SQUARE = r"([a-j])\s*(10|[1-9])"


class Battleship(Game):
    """Place five ships, and then take turns to shoot. A ship that sinks is named.

    With `players=1` chance places the fleet, and the payoff is minus the shots that sink it.
    `position` is the moves so far, such as `a1-a5 c1-f1`.
    """

    def __init__(self, players: int = 2, position: str = "") -> None:
        self.players = seat_count(players, 1)
        if self.players > 2:
            raise FormatError("Battleship is for one player or two.")
        self.fleets = [[0] * len(SHIPS) for _ in range(self.players)]
        """Each player's target: the squares of the ships that they shoot at."""
        self.shots, self.hits = [0] * self.players, [0] * self.players
        self.sinkings = [[(0, 0)] * len(SHIPS) for _ in range(self.players)]
        """For each ship of those: the shot that sank it, and all the hits by then."""
        self.placed = self.turn = 0
        for number, text in enumerate(re.findall(r"[^\s,;]+", str(position)), 1):
            try:
                self.play(self.read_move(text))
            except IllegalMove as error:
                raise FormatError(f"Move {number} of the position: {error}") from None

    def _is_placing(self) -> bool:
        return self.placed < len(SHIPS) * self.players

    def _rival(self, player: int) -> int:
        return (player + 1) % self.players

    def to_move(self) -> int:
        return CHANCE if self.players == 1 and self._is_placing() else self.turn

    def is_over(self) -> bool:
        return self.hits[self._rival(self.turn)].bit_count() == sum(LENGTHS)

    def legal_moves(self) -> list[str]:
        if self._is_placing():
            taken = sum(self.fleets[self._rival(self.turn)])
            return [name for name in BERTHS[self.placed % len(SHIPS)] if not COVERED[name] & taken]
        return [name for name in SQUARES if not COVERED[name] & self.shots[self.turn]]

    def play(self, move: str) -> None:
        player, squares = self.turn, COVERED[move]
        if self._is_placing():
            self.fleets[self._rival(player)][self.placed % len(SHIPS)] = squares
            self.placed += 1
            self.turn = self.placed // len(SHIPS) % self.players
            return
        self.shots[player] |= squares
        for ship, berth in enumerate(self.fleets[player]):
            if berth & squares:
                self.hits[player] |= squares
                if not berth & ~self.hits[player]:
                    self.sinkings[player][ship] = (squares, self.hits[player])
        self.turn = self._rival(player)

    def utility(self, player: int) -> int:
        if self.players == 1:
            return -self.shots[0].bit_count()
        return -1 if player == self.turn else 1

    def observe(self, player: int) -> tuple[Hashable, ...]:
        own = self.fleets[self._rival(player)] if self.players == 2 else []
        sunk = tuple(last for each in self.sinkings for last, _ in each)
        return self.placed, tuple(own), tuple(self.shots), tuple(self.hits), sunk

    def evidence(self, player: int) -> Evidence:
        """What the player's shots have shown."""
        return Evidence(self.shots[player], self.hits[player], tuple(self.sinkings[player]))

    def _draws(self, player: int, count: int, rng: random.Random) -> Iterator[Fleets]:
        evidence = self.evidence(player)
        generator = np.random.default_rng(rng.getrandbits(62))
        for _ in range(_MOST_ROUNDS):
            if (fleets := draw_fleets(evidence, count, generator)).weights.any():
                yield fleets
        raise LimitExceeded("No fleet was found that fits these shots.")

    def _any_fleet(self, player: int, rng: random.Random) -> list[int]:
        fleets = next(self._draws(player, _FLEETS_A_SAMPLE, rng))
        return fleets.ships(rng.choices(range(_FLEETS_A_SAMPLE), fleets.weights.tolist())[0])

    def resample(self, player: int, rng: random.Random) -> Self:
        world = copy_to_resample(self, player, rng)
        pairs = zip(world._any_fleet(player, rng), world.fleets[player], strict=True)
        world.fleets[player] = [new if old else 0 for new, old in pairs]
        return world

    def specialist(self, effort: Effort) -> Iterator[Advice]:
        """A move's value is its chance of a hit. The position's is a rough count of shots."""
        if self.to_move() == CHANCE:
            return
        if self._is_placing():
            yield Advice(effort.rng.choice(self.legal_moves()), (0,) * self.players, nodes=1)
            return
        player, moves = self.turn, self.legal_moves()
        count = min(effort.nodes or _FLEETS_A_ROUND, _FLEETS_A_ROUND)
        coverage, total = np.zeros(len(SQUARES)), 0.0
        for number, fleets in enumerate(self._draws(player, count, effort.rng), 1):
            coverage += fleets.coverage(self.evidence(player))
            total += fleets.weights.sum()
            odds = {move: float(coverage[SQUARES.index(move)] / total) for move in moves}
            yield Advice(max(odds, key=odds.__getitem__), self._outlook(), odds, number * count)
            if number * count >= _FLEETS_ENOUGH:
                return

    def _outlook(self) -> tuple[float, ...]:
        afloat = [sum(LENGTHS) - hits.bit_count() for hits in self.hits]
        if self.players == 1:
            return (-self.shots[0].bit_count() - _SHOTS_A_HIT * afloat[0],)
        lead = (afloat[1] - afloat[0]) / sum(afloat)
        return lead, -lead

    def read_move(self, text: str) -> str:
        found = re.fullmatch(rf"{_SQUARE}(?:\s*-?\s*{_SQUARE})?", text.strip().lower())
        ends = {found[n] + found[n + 1] for n in (1, 3) if found[n]} if found else set()
        move = "-".join(sorted(ends, key=SQUARES.index))
        if self.is_over():
            raise IllegalMove(f"{text!r} cannot be played: the game is over.")
        if not self._is_placing():
            if move not in SQUARES or COVERED[move] & self.shots[self.turn]:
                raise IllegalMove(
                    f"{text!r} is not a square from a1 to j10 that is yet to be shot at."
                )
            return move
        ship = self.placed % len(SHIPS)
        if move not in BERTHS[ship]:
            raise IllegalMove(
                f"{text!r} is no place for the {SHIPS[ship]}, which is {LENGTHS[ship]} squares in "
                "a "
                f"line. Give its ends, such as {BERTHS[ship][0]}."
            )
        for other, berth in enumerate(self.fleets[self._rival(self.turn)]):
            if shared := each_of(berth & COVERED[move]):
                raise IllegalMove(
                    f"The {SHIPS[ship]} on {move} overlaps the {SHIPS[other]} at "
                    f"{SQUARES[shared[0]]}."
                )
        return move

    def announce(self, move: str, player: int) -> str:
        if self._is_placing():
            return f"the {SHIPS[self.placed % len(SHIPS)]}"
        for ship, berth in enumerate(self.fleets[self.turn]):
            if berth & COVERED[move]:
                is_sunk = berth & ~self.hits[self.turn] == COVERED[move]
                return f"{move}: {f'sinks the {SHIPS[ship]}' if is_sunk else 'hit'}"
        return f"{move}: miss"

    def _sea(self, shooter: int, shows_ships: bool, whose: str) -> Grid:
        shots, hits = self.shots[shooter], self.hits[shooter]
        ships = sum(self.fleets[shooter]) if shows_ships else hits
        marks = dict.fromkeys(each_of(ships), Piece("#", 0))
        marks |= dict.fromkeys(each_of(shots), Piece("o", 2)) | dict.fromkeys(
            each_of(hits), Piece("X", 1)
        )
        sunk = []
        for name, (last, _) in zip(SHIPS, self.sinkings[shooter], strict=True):
            marks |= dict.fromkeys(each_of(last), Piece(name[:2].title(), 1))
            sunk += [name] * bool(last)
        return Grid(
            [[marks.get(SIDE * row + column) for column in range(SIDE)] for row in range(SIDE)],
            COLUMNS,
            [str(row + 1) for row in range(SIDE)],
            shades={
                divmod(n, SIDE): "black" if ships >> n & 1 else "blue" for n in range(SIDE * SIDE)
            },
            colours=("black", "red", "white"),
            caption=f"{whose}: {len(SHIPS) - len(sunk)} afloat",
        )

    def _clicks(self) -> Iterator[tuple[str, Sequence[Hashable]]]:
        for move in self.legal_moves():
            panel = int(self._is_placing())
            path = [(panel, *divmod(SQUARES.index(end), SIDE)) for end in move.split("-")]
            yield from ((move, way) for way in dict.fromkeys([tuple(path), tuple(path[::-1])]))

    def view(self, player: int | None = None) -> Panels:
        seat = self.turn if player is None else player
        seas = [self._sea(seat, player is None or self.is_over(), "Their ships")]
        seas += [self._sea(1 - seat, True, "Your ships")] if self.players == 2 else []
        sunk = [name for name, (last, _) in zip(SHIPS, self.sinkings[seat], strict=True) if last]
        caption = f"You have sunk the {', the '.join(sunk)}." * bool(sunk)
        if self._is_placing() and self.to_move() == seat:
            ship = self.placed % len(SHIPS)
            caption = f"Place your {SHIPS[ship]} by its ends. It is {LENGTHS[ship]} squares long."
        return Panels(seas, across=True, caption=caption, clicks=self._clicks)
