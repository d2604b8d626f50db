"""Hold'em: name one of the functions on the last line, or none for all of them.

Numbers after the name are that function's arguments.
"""

import copy
import random
import resource
import sys
import time

import holdem_opponents as opponents
import numpy as np
from holdem_opponents import LocalBestResponse, Open, played
from measuring import mean, print_header, print_row, run_chosen

import plywise as pw
from plywise import poker
from plywise.games.shipped import NETWORKS

import poker_referee as referee  # isort: skip

NODES = 60
"""Iterations of each re-solve, which is about a second on the turn."""
MILLI_BLINDS = 500
"""To a chip."""


def cards(hands=10_000):
    print("Five-card hands by category, and distinct strengths:", *referee.category_counts())
    print("Disagreements in a million seven-card hands:", referee.evaluator_disagreements(10**6))
    for players, count in ((2, hands), (3, hands // 10), (6, hands // 10)):
        ends = (referee.hand_beside_pokerkit(seed, players) for seed in range(count))
        same = sum(pw.outcome(game) == payoffs for game, payoffs in ends)
        print(f"{players} players: {same:,} of {count:,} payoffs agree with pokerkit.")


def solver():
    print_header(
        "Full ranges, to 0.3% of the pot",
        "Board",
        "Stack",
        "Nodes",
        "Iterations",
        "Seconds",
        "MB",
        "Process MB",
    )
    poker.solve("Qs Jh 2h 7d 4c", pot=20, stack=100, iterations=1)
    for board in ("Qs Jh 2h 7d 4c", "9s 9h 8h 3h Ad", "Qs Jh 2h 7d", "9s 9h 8h 3h"):
        for stack, raises in ((100, "1"), (400, "0.5,1")):
            began = time.perf_counter()
            found = poker.solve(
                board, pot=20, stack=stack, bets="0.5,1", raises=raises, memory="4GB"
            )
            assert found.converged
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
            seconds = f"{time.perf_counter() - began:.3f}"
            print_row(
                board,
                stack,
                found.nodes,
                found.iterations,
                seconds,
                f"{found.memory / 2**20:.1f}",
                peak,
            )
    for size, hands, spots in ((5, 8, 20), (4, 4, 3), (3, 5, 3)):
        pairs = [referee.solved_both_ways(seed, size, hands) for seed in range(spots)]
        gap = max(abs(exact - found.values[0]) for exact, found in pairs)
        print(f"{spots} boards of {size}: values are within {gap:.1e} of the linear program's.")


def flops():
    ranges = (
        "22-TT,A2s-AQs,K9s+,Q9s+,J9s+,T8s+,97s+,87s,76s,65s,AJo-AQo,KQo,KJo",
        "22+,A2s+,K9s+,QTs+,JTs,T9s,98s,87s,76s,AJo+,KQo",
    )
    spot = {"pot": 20, "bets": "66%", "raises": "75%", "max_raises": 1, "target": 0.005}
    print_header("To 0.5% of the pot", "Flop", "Stack", "Nodes", "Iterations", "Seconds", "MB")
    poker.solve("Qs Jh 2h 7d 4c", pot=20, stack=100, iterations=1)
    for board, stack in (
        ("Qs 7s 2s", 100),
        ("Td 9d 6h", 100),
        ("Qs 7h 2d", 100),
        ("Qs 7h 2d", 360),
    ):
        began = time.perf_counter()
        found = poker.solve(board, ranges, stack=stack, **spot)
        assert found.converged
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print_row(
            board, stack, found.nodes, found.iterations, f"{time.perf_counter() - began:.1f}", peak
        )


def leduc():
    print_header(
        "Leduc's exploitability", "Blueprint", "Before", "Iterations", "After", "Residual", "Unsafe"
    )
    for strong, rounds in ((1, 1000), (3, 1000), (0, 10), (0, 30), (0, 1000)):
        for iterations in (20, 200, 2000):
            safe, unsafe = (referee.CoarseLeduc(strong, rounds) for _ in range(2))
            before = safe.exploitability()
            residual = sum(safe.resolve(player, iterations) for player in range(2)) / 2
            for player in range(2):
                unsafe.resolve(player, iterations, is_safe=False)
            figures = (safe.exploitability(), residual, unsafe.exploitability())
            print_row(
                f"{strong}, {rounds}", f"{before:.4f}", iterations, *(f"{n:.5f}" for n in figures)
            )


def _play_match(rival, name, hands):
    players = {"player": f"auto:nodes={NODES}", name: rival}
    result = pw.match(
        pw.load("holdem"), players, games=hands, workers=2, timeout=None, on_progress=_progress
    )
    print(f"Against {name}: {_summary(result)}", flush=True)


def _summary(result):
    low, high = (MILLI_BLINDS * each for each in result.payoff_interval)
    return (
        f"{MILLI_BLINDS * result.payoff:+.0f} mbb a hand ({low:+.0f} to {high:+.0f}) in "
        f"{len(result.games):,} hands, with {len(result.forfeits)} forfeits"
    )


def _progress(result):
    print(f"{len(result.games):,} hands", end="\r", file=sys.stderr)


def matches(percent=100):
    for rival, hands in (
        (opponents.always_call, 800),
        (opponents.always_raise_least, 200),
        (opponents.always_raise_pot, 1000),
        (opponents.always_all_in, 4000),
        (opponents.by_hand_strength, 4000),
    ):
        _play_match(rival, rival.__name__, hands * percent // 100)


def _without_luck(deal):
    """Until the turn both play alike, so in duplicate whatever ends sooner cancels exactly."""
    players, rng = [Open(1, f"{deal} {seat}") for seat in (0, 1)], random.Random(f"river {deal}")
    game = played(deal, players, street=2)
    if game.is_over():
        return 0
    river, payoffs = rng.choice([card for card in poker.CARDS if card not in game.board]), []
    for seat in (0, 1):
        seated = list(map(copy.copy, players))
        seated[seat].nodes = NODES
        for each in seated:
            each._plans = {}
        payoffs.append(opponents.expected_payoff(game, seated, river, random.Random(deal)))
    return MILLI_BLINDS * (payoffs[0] - payoffs[1]) / 2


def duplicate(hands=4000):
    _play_match("auto:nodes=1", "its blueprint", hands)


def short(hands=6000):
    """With 20 big blinds: the blueprint for them, against the one for 100."""
    players = {
        "short": "auto:nodes=1",
        "deep": f"auto:nodes=1,weights={NETWORKS / 'holdem.plywise'}",
    }
    print(_summary(pw.match(pw.load("holdem", stack=40), players, games=hands, timeout=None)))


def blueprint(deals=200, first=0):
    gains = list(map(_without_luck, range(first, first + deals)))
    print(f"Against its blueprint, in mbb a hand: {mean(gains)} deals")


def _responding(deal, nodes, street):
    """The mean of both seats."""
    cards, total = random.Random(deal).sample(poker.CARDS, 9), 0
    game, rarest = pw.load("holdem").after(*cards[:4]), 0.03 if nodes == 1 else 0.5
    for seat in (0, 1):
        responder = LocalBestResponse(seat, street, random.Random(f"{deal} {seat}"), rarest)
        total += responder.winnings(game, cards[4:], Open(nodes, f"{deal} {seat}"), np.ones(1326))
    return MILLI_BLINDS * total / 2


def response(deals=40):
    """Both victims meet the same boards."""
    won = {(name, street): [] for name in ("the blueprint", "the player") for street in (0, 2)}
    for deal in range(deals):
        for (name, street), own in won.items():
            own.append(_responding(deal, NODES if name == "the player" else 1, street))
        print(deal, *(round(own[-1]) for own in won.values()), file=sys.stderr, flush=True)
    for (name, street), own in won.items():
        print(f"A local best response to {name} from street {street} wins {mean(own)} deals")


if __name__ == "__main__":
    run_chosen(cards, solver, flops, leduc, matches, duplicate, short, blueprint, response)
