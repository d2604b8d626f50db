"""Each round lets the candidates learn, and then races them."""

from __future__ import annotations

import itertools
import json
import logging
import math
import statistics
import threading
import time
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from plywise.arena.duels import Duel, Pairing, play_duel
from plywise.compiler.finding import rules_for
from plywise.core import identity
from plywise.core.game import Game, defines
from plywise.engines.mcts.monte_carlo import suits_rave
from plywise.engines.networks.encoding.encoding import inputs_of
from plywise.engines.networks.judging import Judgement
from plywise.engines.networks.trained import Trained
from plywise.engines.run.executors import Dispatcher, dispatcher_for
from plywise.engines.search.recipe import FEATURES, NETWORK, Recipe
from plywise.engines.search.settings import Settings
from plywise.learn.racing.guide_learner import GuideLearner
from plywise.learn.racing.guided_play import Spell, games_for, play_spell
from plywise.learn.racing.race import Race
from plywise.learn.replay import Arrays, Replay
from plywise.learn.strength import move_seconds
from plywise.learn.thread_team import Budget
from plywise.learn.trainer import Lesson, Trainer
from plywise.learn.tuning import Tuner
from plywise.runtime.evaluation import Evaluation
from plywise.support import options
from plywise.support.errors import LimitExceeded, Unsupported
from plywise.support.quiet import interpreting_unsaid

_REPLAY_BYTES, _WINDOW = 1 << 30, 0.4
_RACING_SHARE, _LAST_RACING_SHARE, _TUNING_SHARE, _FITTING_SHARE = 0.1, 0.3, 0.2, 0.3
_WARMING_SHARE, _LAST_ROUND = 0.02, 0.8
_SPELLS_A_ROUND, _SHORTEST_SPELL, _DUELS_A_ROUND, _GAMES_A_RACE = 16, 0.25, 12, 200
_ANY = 1 << 24
"""Games that no spell reaches."""
_GUIDED = Recipe(NETWORK, finds_endings=False, rave=False, rivals=1)


def _work(game: Game, task: Spell | Duel, stop: threading.Event) -> Any:
    return play_spell(game, task, stop) if isinstance(task, Spell) else play_duel(game, task, stop)


class RacingTrainer(Trainer):
    advice = " Give it longer."

    def __init__(
        self,
        game: Game,
        threads: int,
        width: int = 128,
        simulations: int = 64,
        inputs: str | None = None,
    ) -> None:
        self._game, self._threads, self._executor = game, threads, None
        self._simulations = options.whole_number("simulations", simulations, 2)
        self._identity, is_open = identity.identity_of_rules(game), not defines(game, "observe")
        own = Judgement.of(game, None, None).evaluation
        self._profile = profile = rules_for(game, own).profile
        self.features, self._learner, self._tuner = (), None, None
        self.design = {"width": (width := options.whole_number("width", width, 1))}
        if is_open:
            self._learner = self._new_learner(width, inputs)
        if is_open and defines(game, "features"):
            with suppress(LimitExceeded):
                self._tuner = Tuner(game, threads)
                self._tuner.on_game = lambda: self.on_game()
        has_rave = is_open and suits_rave(profile)
        mixed = Recipe(NETWORK, value_share=0.5, finds_endings=False)
        kinds = [_GUIDED, mixed, Recipe(NETWORK, by_depth=True)] * bool(self._learner)
        kinds += [replace(mixed, value_share=0.0)] * bool(self._learner)
        kinds += [Recipe(FEATURES, by_depth=True)] * bool(self._tuner)
        kinds += [Recipe(), *[Recipe(by_depth=True)] * (is_open and own.exists)]
        self._race = Race(kinds, 0.7 if not is_open else 0.1 if has_rave else 0.5)
        for kind in kinds:  # Compiling should not count as time spent learning.
            Pairing(game, self._settings(self.weights(), kind), Settings(), 1)

    def _settings(self, trained: Trained, recipe: Recipe) -> Settings:
        return Settings(weights=trained.weights_for(self._game, recipe.judge), recipe=recipe)

    def _new_learner(self, width: int, source: str | None) -> GuideLearner | None:
        """There is none where the rules or their inputs run interpreted."""
        game = self._game
        if source == "features":
            raise Unsupported(
                "Features are tuned anyway. A network takes own, attributes or structure."
            )
        try:
            inputs = inputs_of(
                game, source or ("own" if defines(game, "active_inputs") else "structure")
            )
        except Unsupported:
            if source is not None:
                raise
            return None
        rules = rules_for(game, Evaluation(inputs=inputs, by_network=True))
        learner = GuideLearner(game, inputs, rules.profile, width)
        with interpreting_unsaid():
            loop = games_for(Spell(learner.network(), _GUIDED, 2, 0, 0, 0)).prepare(game)
        if loop.needs_python:
            why = rules.why_not_native({"inputs"})
            logging.getLogger("plywise").warning(
                "No network is trained, as it cannot run natively. %s", why or ""
            )
            return None
        self.features, self.replay = inputs.names, Replay(_REPLAY_BYTES, _WINDOW)
        return learner

    def share_out(self, executor: Executor) -> Dispatcher:
        self._executor = executor  # type: ignore[assignment]
        return self._tuner.share_out(executor) if self._tuner else self._dispatcher()

    def _dispatcher(self) -> Dispatcher:
        size = self._threads if self._executor is None else None
        return dispatcher_for(self._executor, _work, self._game, size)

    def _teach_guide(
        self, dispatcher: Dispatcher, seed: int, budget: Budget, progress: float, span: float
    ) -> Lesson:
        """`span` is the share of the whole run that the budget is."""
        assert self._learner is not None and self.replay is not None
        began, games, positions, playing, losses = time.monotonic(), 0, 0, 0.0, list[float]()
        length = max(budget.seconds / _SPELLS_A_ROUND, _SHORTEST_SPELL)
        while (done := max((time.monotonic() - began) / budget.seconds, games / budget.games)) < 1:
            now, start = min(progress + done * span, 1), time.monotonic()
            recipe = replace(_GUIDED, value_share=float(now >= _WARMING_SHARE))
            count = int(min(budget.part(1 / _SPELLS_A_ROUND).games, budget.games - games, _ANY))
            each = -(-count // dispatcher.size)
            network, seconds = self._learner.network(), length * (1 - _FITTING_SHARE)
            spell = Spell(network, recipe, self._simulations, seed + games, seconds, each)
            spells = [
                replace(spell, seed=spell.seed + first, games=min(each, count - first))
                for first in range(0, count, each)
            ]
            found = sorted(dispatcher.each(spells, self.on_game), key=lambda pair: pair[0].seed)
            spent = time.monotonic() - start
            games, playing = games + sum(played for _, (played, _) in found), playing + spent
            if len((shard := _joined([shard for _, (_, shard) in found]))["samples"]):
                self.replay.add(shard)
                positions += len(shard["samples"])
                fitting = spent * _FITTING_SHARE / (1 - _FITTING_SHARE)
                shards = list(self.replay.shards.values())
                fitting = math.inf if math.isinf(budget.seconds) else fitting
                losses.append(
                    self._learner.fit(
                        shards, now, seed + games, fitting, self._threads, self.on_game
                    )
                )
        return Lesson(games, positions, statistics.fmean(losses or [0]), playing)

    def _run_race(self, dispatcher: Dispatcher, seed: int, budget: Budget) -> int:
        """Gives the games played."""
        race, trained, seats = self._race, self.weights(), max(self._profile.players, 2)
        pace = move_seconds(self._profile, budget.seconds * dispatcher.size / _GAMES_A_RACE)
        deadline, playing, games = time.monotonic() + budget.seconds, list[Recipe](), 0
        part = budget.part(1 / _DUELS_A_ROUND).in_rounds(seats)

        race.age()
        for number in itertools.count():
            is_over = time.monotonic() > deadline or games + seats * len(playing) >= budget.games
            if not is_over and dispatcher.pending < dispatcher.size:
                playing.append(challenger := race.challenger(playing))
                sides = self._settings(trained, challenger), self._settings(trained, race.champion)
                dispatcher.send(Duel(*sides, pace, seed + (number << 20), part.seconds, part.games))
            elif dispatcher.pending:
                duel, scores = dispatcher.receive(self.on_game)
                playing.remove(duel.own.recipe)
                race.note(duel.own.recipe, duel.other.recipe, scores)
                games += seats * len(scores)
            else:
                break
        return games

    def learn(self, seed: int, budget: Budget, progress: float) -> Lesson:
        began, is_last = time.monotonic(), progress >= _LAST_ROUND
        racing = _LAST_RACING_SHARE if is_last else _RACING_SHARE
        is_leading = self._race.champion.judge == FEATURES
        tuning = _TUNING_SHARE * (2 * is_leading or progress < 0.2) * bool(self._tuner)
        tuning = 1 - racing if self._tuner and not self._learner else tuning
        lesson = Lesson(0, 0, 0.0)
        if self._tuner and tuning:
            lesson = self._tuner.learn(seed, budget.part(tuning), progress)
        with self._dispatcher() as dispatcher:
            if self._learner is not None:
                own = budget.part(1 - racing - tuning)
                own = replace(own, games=max(budget.games - lesson.games, 1))
                taught = self._teach_guide(dispatcher, seed, own, progress, self.round_share)
                lesson = replace(taught, games=taught.games + lesson.games)
            raced = self._run_race(
                dispatcher, seed, budget.part(racing) if lesson.games else budget
            )
        if is_last:
            self._race.finish()
        return lesson if lesson.games else Lesson(raced, 0, 0.0, time.monotonic() - began)

    def state(self) -> Arrays:
        recipe = json.dumps(asdict(self._race.champion)).encode()
        parts = {
            "guide": self._learner and self._learner.arrays,
            "tuned": self._tuner and self._tuner.state(),
        }
        named = {f"{part}.{n}": a for part, own in parts.items() for n, a in (own or {}).items()}
        return named | {"champion": np.frombuffer(recipe, np.uint8)}

    def restore(self, arrays: Arrays) -> None:
        self._race.champion = Recipe(**json.loads(arrays["champion"].tobytes()))
        for part, owner in (("guide.", self._learner), ("tuned.", self._tuner)):
            if owner is not None:
                owner.restore(
                    {n.removeprefix(part): a for n, a in arrays.items() if n.startswith(part)}
                )

    def weights(self) -> Trained:
        return Trained.of(
            self._identity,
            asdict(self._race.champion),
            self._learner.network() if self._learner else None,
            self._tuner.weights() if self._tuner else None,
        )


def _joined(shards: list[Arrays]) -> Arrays:
    """A sample's first word is the place of its entries."""
    whole = {name: np.concatenate([each[name] for each in shards]) for name in shards[0]}
    starts = np.cumsum([0, *(len(each["entries"]) for each in shards[:-1])])
    whole["samples"][:, 0] += np.repeat(starts, [len(each["samples"]) for each in shards])
    return whole
