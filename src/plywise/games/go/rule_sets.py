"""The rules that records and servers name, and the komi as they write it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple


class RuleSet(NamedTuple):
    name: str
    spellings: str
    ko: str
    suicide: bool = False
    by_territory: bool = False
    free_stones: int | None = None
    """Where White gets a point for each stone of a handicap: how many of them cost nothing."""


_RULE_SETS = (
    RuleSet("Chinese with simple ko", "simple ko", "simple"),
    RuleSet("Japanese", "japan|^jpn?$|korea|日本|[韩韓][国國]|한국", "simple", by_territory=True),
    RuleSet("AGA", r"\b[ab]ga\b|british|french", "situational", free_stones=1),
    RuleSet("NZ", r"\bnz\b|new.?zealand", "situational", suicide=True),
    RuleSet("Tromp-Taylor", r"tromp|\bing\b|\bgoe\b", "positional", suicide=True),
    RuleSet("Chinese", "chin|^cn$|中[国國]", "positional", free_stones=0),
    RuleSet("", "", "positional"),
)
_ABSURD_KOMI, _LEAST_HUNDREDTHS, _MOST_STONES = 250, 25, 4


def named(text: str) -> RuleSet:
    return next(each for each in _RULE_SETS if re.search(each.spellings, text.strip().lower()))


def handicap_in(tags: Mapping[str, str]) -> int:
    """Old collections have words there."""
    found = re.search("[0-9]{1,3}", tags.get("HA", ""))
    return int(found[0]) if found else 0


def name_for(ko: str, suicide: bool) -> str:
    fitting = [each for each in _RULE_SETS if each.suicide == suicide]
    return next((each for each in fitting if each.ko == ko), fitting[0]).name


def komi_in_points(written: float, is_from_fox: bool) -> float:
    """Fox writes hundredths. Chinese counting gives stones, such as 3.75, each worth two points."""
    if abs(written) >= (_LEAST_HUNDREDTHS if is_from_fox else _ABSURD_KOMI):
        written /= 100
    return 2 * written if abs(written) < _MOST_STONES and written % 0.5 == 0.25 else written
