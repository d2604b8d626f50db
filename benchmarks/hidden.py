"""Hidden games: `peeking`, `bluffing`, `whist`, `battleship`, `endings`, `bridge`, `plays`,
`scrabble`.

With no argument, all of them. A number after the name is how many games, deals or positions.
"""

import random
import statistics
import time
from functools import partial

from endplay.dds import solve_board
from measuring import data_file, mean, run_chosen

import plywise as pw
from plywise.games.bridge import double_dummy

# isort: split
from bridge_referee import ending
from hidden_games import Hands, Whist, greedy, odds
from scrabble_referee import Referee
from support import wander


def played_out(game, players, seed):
    dice = pw.player("random", seed=seed)
    while pw.outcome(game) is None:
        game = game.after((dice if game.to_move() < 0 else players[game.to_move()]).choose(game))
    return game


def peeking(games=200):
    """The truth is itself a sample, so two independent samples share as much as chance allows."""

    def shared(one, other):
        return sum(len(set(one.hands[n]) & set(other.hands[n])) for n in (1, 2, 3))

    for tricks, plies in ((8, 36), (8, 48), (8, 60), (13, 100)):
        rng, pairs, began = random.Random(0), [], time.perf_counter()
        for seed in range(games):
            game = wander(Whist(tricks), plies, seed)
            one = game.resample(0, rng)
            other = one.resample(0, rng).resample(0, rng)
            pairs.append((shared(game, one), shared(game, other)))
        true, by_chance = zip(*pairs, strict=True)
        print(
            f"{4 * tricks} cards, ply {plies}: cards in their true hands {mean(true)}; after three "
            f"walks {mean(by_chance)}. {(time.perf_counter() - began) / games / 3:.3f} s a walk"
        )


def bluffing():
    for game in (pw.load("kuhn"), Hands(), pw.load("leduc")):
        player, began = pw.player("auto", level=6, seed=1), time.perf_counter()
        player.prepare(game)
        seconds = time.perf_counter() - began
        seen = pw.strategy(game, partial(odds, player)).exploitability
        print(f"{type(game).__name__}: exploitable by {float(seen):.2g}, ready in {seconds:.2f} s")


def whist(games=480, nodes=3000):
    for name, other, count in (("random", "random", games // 8), ("greedy", greedy, games)):
        bot, others, tricks = pw.player("auto", nodes=nodes, seed=1), pw.player(other), []
        others.reseed(2)
        for number in range(count):
            seats = [bot if seat == number % 4 else others for seat in range(4)]
            tricks.append(played_out(Whist(), seats, number // 4).scores[number % 4])
        by_deal = [statistics.fmean(tricks[at : at + 4]) for at in range(0, count, 4)]
        print(f"Tricks against three {name} players, where 2 is par: {mean(by_deal)} deals")


def battleship(games=500):
    """Each fleet is drawn whole, and again if it overlaps, so all are equally likely."""
    from plywise.games.battleship.fleet import BERTHS, COVERED

    rng, gunner, shots = random.Random(0), pw.player("auto", nodes=200, seed=1), []
    while len(shots) < games:
        fleet = [rng.choice(berths) for berths in BERTHS]
        if sum(COVERED[each] for each in fleet).bit_count() == 17:
            game = pw.load("battleship", players=1).after(*fleet)
            shots.append(-played_out(game, [gunner], 0).utility(0))
    print("Shots to sink a fleet:", mean(shots))


def endings(count=500):
    wrong, began = 0, time.perf_counter()
    for ours, theirs in map(ending, range(count)):
        found = pw.solve(ours, face_up=True, all_moves=True).moves
        wrong += {move: each.value for move, each in found.items()} != {
            "SHDC"[card.suit] + card.rank.abbr: tricks for card, tricks in solve_board(theirs)
        }
    print(f"Five-trick endings: {wrong} of {count} differ, in {time.perf_counter() - began:.0f} s")


def _worth(game):
    return double_dummy.tricks_by_card(game.hands, game.trumps, game.leader, game.trick)


def bridge(count=100, deals=20):
    lines = data_file("bridge/list100.txt").read_text().splitlines()
    boards = [line.split(maxsplit=5) for line in lines if line.startswith("PBN")][:count]
    for role, parity in (("declarer", 1), ("the defenders", 0)):
        own, given_away = pw.player("auto", nodes=deals, seed=1), []
        for _, _, _, trumps, leader, deal in boards:
            options = {"contract": "1" + "SHDCN"[int(trumps)], "declarer": "NESW"[int(leader) - 1]}
            game, lost = pw.load("bridge", position=deal.strip('" '), **options), 0
            while pw.outcome(game) is None:
                worth = _worth(game)
                is_ours = (game.to_move() - int(leader)) % 2 == parity
                move = own.choose(game) if is_ours else max(worth, key=worth.get)
                game, lost = game.after(move), lost + max(worth.values()) - worth[move]
            given_away.append(lost)
        print(f"Tricks given away by {role}: {mean(given_away)}", flush=True)


def plays(count=200):
    path = data_file("words/enable1.txt")
    referee, rng, done, wrong, total = Referee(path.read_text().split()), random.Random(0), 0, 0, 0
    dice, game = pw.player("random", seed=0), pw.load("scrabble", words=path)
    while done < count:
        if pw.outcome(game) is not None:
            game = pw.load("scrabble", words=path)
        elif game.to_move() < 0:
            game = game.after(dice.choose(game))
        else:
            different, found = referee.disagreements(game)
            done, wrong, total = done + 1, wrong + bool(different), total + found
            game = game.after(rng.choice(sorted(game.legal_moves(), key=game.points)[-10:]))
    print(f"Scrabble: {wrong} of {count} positions differ from brute force, with {total:,} plays")


def scrabble(games=100, rounds=12):
    start = pw.load("scrabble", words=data_file("words/enable1.txt"))
    own = pw.player("auto", nodes=rounds, seed=1)
    highest = pw.player(lambda game: max(game.legal_moves(), key=game.points))
    ends = [played_out(start, [own, own], seed) for seed in range(games // 2)]
    print("Self-play:", mean([(end.final_score(0) + end.final_score(1)) / 2 for end in ends]))
    spreads = [
        played_out(start, [own, highest][:: -1 if seed % 2 else 1], seed).utility(seed % 2)
        for seed in range(games)
    ]
    print("Spread against highest score first:", mean(spreads))
    print("Score:", mean([(spread > 0) + (spread == 0) / 2 for spread in spreads]))


if __name__ == "__main__":
    run_chosen(peeking, bluffing, whist, battleship, endings, bridge, plays, scrabble)
