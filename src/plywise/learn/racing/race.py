"""Which recipe is best so far, and which challenger is to play it next.

Games are few, so they go where they could change the answer: to the challenger whose score against
the champion might be highest.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from plywise.engines.search.recipe import Recipe

_ROUND_DEVIATION, _OPTIMISM, _MEMORY = 0.33, 1.5, 0.7
_SURE, _SURE_AT_THE_END, _IMAGINED_ROUNDS = 1.3, 0.6, 4


def _variations(recipe: Recipe, exploration: float) -> Iterator[Recipe]:
    """Each differs in one part. `exploration` is the usual one."""
    if recipe.by_depth:
        return
    if recipe.is_guided:
        yield from (replace(recipe, priors=recipe.priors * each) for each in (0.5, 2))
        yield replace(recipe, finds_endings=not recipe.finds_endings)
        shares = (recipe.value_share + step for step in (-0.25, 0.25))
        yield from (replace(recipe, value_share=each) for each in shares if 0 <= each <= 1)
    else:
        own = recipe.exploration or exploration
        yield from (replace(recipe, exploration=own * each) for each in (0.5, 2))
        yield replace(recipe, least_explained=1.0)
    if not recipe.is_guided or recipe.value_share < 1:
        yield from (replace(recipe, rivals=each) for each in (1, 4, 16) if each != recipe.rivals)


class Race:
    def __init__(self, kinds: Sequence[Recipe], exploration: float) -> None:
        """The first kind starts as the champion. Every kind always stays a challenger."""
        self.champion, self._kinds, self._exploration = kinds[0], kinds, exploration
        self._results: dict[Recipe, tuple[float, float]] = {}
        """Each challenger's lead over the champion, in rounds won beyond half, and its rounds."""

    def _bound(self, recipe: Recipe, deviations: float, waiting: int = 0) -> float:
        lead, rounds = self._results.get(recipe, (0, 0))
        known = rounds + _IMAGINED_ROUNDS
        return lead / known + deviations * _ROUND_DEVIATION / math.sqrt(known + 4 * waiting)

    def challenger(self, playing: Sequence[Recipe]) -> Recipe:
        every = dict.fromkeys([*self._kinds, *_variations(self.champion, self._exploration)])
        others = (each for each in every if each != self.champion)
        return max(others, key=lambda each: self._bound(each, _OPTIMISM, playing.count(each)))

    def note(self, challenger: Recipe, champion: Recipe, scores: Sequence[float]) -> None:
        if champion == self.champion:
            lead, rounds = self._results.get(challenger, (0, 0))
            self._results[challenger] = lead + sum(scores) - len(scores) / 2, rounds + len(scores)
            self._promote(_SURE)

    def _promote(self, deviations: float) -> None:
        best = max(self._results, key=lambda each: self._bound(each, -deviations), default=None)
        if best is None or self._bound(best, -deviations) <= 0:
            return
        lead, rounds = self._results.pop(best)
        for recipe, (own, count) in self._results.items():  # Now at second hand, so less sure.
            worth = count * rounds / (count + rounds)
            self._results[recipe] = (own / count - lead / rounds) * worth, worth
        self._results[self.champion], self.champion = (-lead, rounds), best

    def age(self) -> None:
        """Once the candidates have learnt more, old results say less."""
        self._results = {r: (_MEMORY * lead, _MEMORY * n) for r, (lead, n) in self._results.items()}

    def finish(self) -> None:
        self._promote(_SURE_AT_THE_END)
