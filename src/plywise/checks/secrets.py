"""Testing that what `observe` hides stays hidden: from the moves, the picture and `resample`."""

from __future__ import annotations

import itertools
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

from plywise.checks.playouts import Playout
from plywise.checks.report import Problem
from plywise.core import contract, dealing, hiding
from plywise.core.blame import blaming, where
from plywise.core.game import Game, defines, hides_state, view_for
from plywise.core.history import advance, bare_copy, past_of, position_stamp
from plywise.engines.hidden.sampler import Sampler
from plywise.engines.run.root import root_of
from plywise.engines.run.worker import Clock, Stopped
from plywise.engines.search.settings import Settings
from plywise.support.errors import LimitExceeded, RulesError, Unsupported
from plywise.support.quiet import interpreting_unsaid

_PROBES, _WORLDS, _PLIES_PLAYED_ON, _SECONDS, _SECONDS_A_PROBE = 40, 6, 12, 1.5, 0.3
_MOST_SECONDS, _SHORT_LINE, _TWINS = 5.0, 24, 3
_DEPENDS = (
    "With one seed, what resample() gives depends on what is hidden. Does it redraw all of that? "
    "If so, sort the unseen cards before shuffling them."
)


def _from_history(position: Game, player: int, seed: int) -> list[Game]:
    found: list[Game] = []
    with interpreting_unsaid():
        sampler = Sampler(position, player, Settings(seed=seed), from_history=True)
        clock = Clock(_MOST_SECONDS)
        with suppress(Stopped), closing(sampler.positions(clock)) as positions:
            found.extend(itertools.islice(positions, _WORLDS))
    if clock.interrupted:
        raise KeyboardInterrupt
    return found


def _changed(position: Game, worlds: Sequence[Game], player: int) -> set[int | None]:
    """The other players whose sight differs in some world, and `None` if anything does."""
    others = set(range(contract.player_count(position))) - {player}
    with blaming(position):
        sights = {seat: hiding.sight(bare_copy(position), seat) for seat in others}
        changed: set[int | None] = {
            seat for seat in others for world in worlds if hiding.sight(world, seat) != sights[seat]
        }
    stamp = position_stamp(position)
    is_any = any(position_stamp(world) != stamp for world in worlds)
    return changed | ({None} if is_any else set())


class _Prober:
    def __init__(self, game: Game) -> None:
        self._game, self._rng = game, random.Random(0)
        self.probed: list[tuple[Game, int, list[Any]]] = []
        self._changed: dict[int, set[int | None]] = {}

    def _problem(self, text: str, kind: str, line: list[Any], is_error: bool = True) -> Problem:
        return Problem(f"{text}\nThis happens {where(self._game, line)}", kind, line, is_error)

    def probe(self, line: list[Any]) -> Iterator[Problem]:
        position = advance(self._game, line)
        if (root := root_of(position, sort_moves=False)) is None or root.mover < 0:
            return
        player, seed = root.mover, self._rng.getrandbits(62)
        self.probed.append((position, player, line))
        try:
            if defines(position, "resample"):
                worlds = [hiding.resampled(position, player, self._rng) for _ in range(_WORLDS)]
                yield from self._question_resample(position, player, worlds, line)
            else:
                worlds = _from_history(position, player, seed)
            for world in worlds:
                hiding.require_same_moves(position, root.moves, world)
            with blaming(self._game, line):
                pictures = [view_for(bare_copy(each), player) for each in (position, *worlds)]
            if any(picture != pictures[0] for picture in pictures):
                yield self._problem(
                    "view(player) shows what observe() hides.", "telltale-view", line
                )
        except RulesError as error:
            text = (
                str(error).split("\nThis happens")[0].removeprefix(f"{type(position).__name__}: ")
            )
            kind = getattr(error.__cause__ or error.__context__, "kind", "resample")
            yield self._problem(text, kind, line)
        except (LimitExceeded, Unsupported) as error:
            yield self._problem(str(error), "sampling", line, is_error=False)

    def _question_resample(
        self, position: Game, player: int, worlds: list[Game], line: list[Any]
    ) -> Iterator[Problem]:
        self._changed.setdefault(player, set()).update(_changed(position, worlds, player))
        first, again, from_other = (
            position_stamp(hiding.resampled(each, player, random.Random(len(line))))
            for each in (position, position, worlds[0])
        )
        if first != again:
            text = "resample() is random apart from `rng`, so a seed does not repeat a search."
            yield self._problem(text, "resample-seed", line, is_error=False)
        elif first != from_other:
            yield self._problem(_DEPENDS, "resample-depends", line, is_error=False)
        world, played = bare_copy(worlds[0]), list[Any]()
        with blaming(worlds[0], played):
            while len(played) < _PLIES_PLAYED_ON and (moves := contract.moves_of(world)):
                played.append(self._rng.choice(moves))
                contract.make_move(world, played[-1])

    def what_resample_follows(self) -> Iterator[Problem]:
        """Another history that looks the same must lead `resample` to the same world."""
        short = [each for each in self.probed if len(each[2]) <= _SHORT_LINE]
        for position, player, line in short[:_TWINS] if defines(self._game, "resample") else ():
            try:
                twins = _from_history(position, player, 0)
                own, *others = (
                    hiding.resampled(each, player, random.Random(0)) for each in (position, *twins)
                )
            except (LimitExceeded, Unsupported, RulesError):
                return
            if _changed(own, others, player) - {None}:
                yield self._problem(_DEPENDS, "resample-depends", line, is_error=False)
                return

    def what_resample_keeps(self) -> Iterator[Problem]:
        """The history shows what could have been otherwise."""
        everything = {None, *range(contract.player_count(self._game))}
        for position, player, line in self.probed[: _PROBES // 4]:
            never = everything - self._changed.get(player, everything) - {player}
            if not never or sum(each[1] == player for each in self.probed) < 2:
                continue
            try:
                kept = never & _changed(position, _from_history(position, player, 0), player)
            except (LimitExceeded, Unsupported, RulesError):
                kept = never & {None}
            if kept:
                seat = min((each for each in kept if each is not None), default=None)
                what = "anything" if seat is None else f"what player {seat} sees"
                text = (
                    f"resample() for player {player} never changes {what}, though that is hidden. "
                    "Searches would see it."
                )
                yield self._problem(text, "resample", line)
                return


def leaks(game: Game, playouts: Sequence[Playout]) -> list[Problem]:
    if not hides_state(game):
        return []
    start = past_of(game).start
    if not defines(game, "resample") and (dealer := dealing.secret_in(start)):
        return [Problem(dealing.complaint(start, dealer), "deal")]
    lines = [each.line[:plies] for each in playouts[:_PROBES] for plies in range(len(each.line))]
    random.Random(0).shuffle(lines)
    prober, problems, spent = _Prober(game), dict[str, Problem](), 0.0
    for line in lines:
        began = time.monotonic()
        for problem in prober.probe(line):
            problems.setdefault(problem.kind, problem)
        spent += min(time.monotonic() - began, _SECONDS_A_PROBE)  # Not compiling.
        if spent > _SECONDS or len(prober.probed) == _PROBES or "sampling" in problems:
            break
    if not any(problem.is_error for problem in problems.values()):
        problems |= {problem.kind: problem for problem in prober.what_resample_keeps()}
    return list(problems.values() or prober.what_resample_follows())
