"""The rules that records and servers name, and the komi as they write it."""

from __future__ import annotations

import re
from typing import NamedTuple


class RuleSet(NamedTuple):
    name: str
    spellings: str
    ko: str
    suicide: bool = False
    by_territory: bool = False


_RULE_SETS = (
    RuleSet("Chinese with simple ko", "simple ko", "simple"),
    RuleSet("Japanese", "japan|^jpn?$|korea|日本|[韩韓][国國]|한국", "simple", by_territory=True),
    RuleSet("AGA", r"\b[ab]ga\b|british|french", "situational"),
    RuleSet("NZ", r"\bnz\b|new.?zealand", "situational", suicide=True),
    RuleSet("Tromp-Taylor", r"tromp|\bing\b|\bgoe\b", "positional", suicide=True),
    RuleSet("Chinese", "", "positional"),
)
_ABSURD_KOMI, _LEAST_HUNDREDTHS, _MOST_STONES = 250, 25, 4


def named(text: str) -> RuleSet:
    return next(each for each in _RULE_SETS if re.search(each.spellings, text.strip().lower()))


def name_for(ko: str, suicide: bool) -> str:
    fitting = [each for each in _RULE_SETS if each.suicide == suicide]
    return next((each for each in fitting if each.ko == ko), fitting[0]).name


def komi_in_points(written: float, is_from_fox: bool) -> float:
    """Fox writes hundredths. Chinese counting gives stones, such as 3.75, each worth two points."""
    if abs(written) >= (_LEAST_HUNDREDTHS if is_from_fox else _ABSURD_KOMI):
        written /= 100
    return 2 * written if abs(written) < _MOST_STONES and written % 0.5 == 0.25 else written
