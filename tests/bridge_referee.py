"""Bridge endings, as ours and as the double-dummy library has them."""

import random

from endplay.types import Deal, Denom, Player

import plywise as pw
from plywise.games.bridge import cards


def ending(seed, tricks=5):
    rng = random.Random(seed)
    dealt = rng.sample(range(52), 4 * tricks)
    deal = cards.write_deal([sum(1 << card for card in dealt[seat::4]) for seat in range(4)])
    trumps, leader = rng.randrange(5), rng.randrange(4)
    theirs = Deal(deal, first=Player(leader), trump=Denom(trumps))
    options = {"contract": "1" + "SHDCN"[trumps], "declarer": "NESW"[leader - 1]}
    return pw.load("bridge", position=deal, **options), theirs
