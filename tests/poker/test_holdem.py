"""Hold'em: the cards, the rules, hand histories, the solver for ranges, and the player."""

import itertools
import json
import math
import random
import re
import tomllib

import numpy as np
import pytest
from phevaluator import evaluate_cards

import plywise as pw
import poker_referee as referee
from plywise import poker
from plywise.poker import showdowns
from plywise.poker.cards import hand_name
from plywise.poker.ranges import read_range
from support import data_file, run

RIVER = "Qs Jh 2h 7d 4c"
TO_THE_TURN = "raise 5 call Qs9h2h check raise 7 call 3c"


def holdem(position="", **options):
    return pw.load("holdem", position=position, **options)


def test_the_evaluator_gives_the_known_counts_and_agrees_with_phevaluator():
    assert referee.category_counts() == (referee.FIVE_CARD_COUNTS, 7462)
    assert referee.evaluator_disagreements(50_000) == 0
    wheel, six_high = poker.strength("A♠ 2d 3c 4h 5s Kd"), poker.strength("2d3c4h5s6c")
    assert (poker.category(wheel), wheel < six_high) == ("straight", True)
    with pytest.raises(pw.FormatError, match="Row 1 repeats a card"):
        poker.strengths([[0, 1, 2, 3, 4], [0, 1, 2, 3, 3]])


@pytest.mark.parametrize(("players", "hands"), [(2, 120), (6, 40)])
def test_moves_payoffs_and_histories_agree_with_pokerkit(players, hands):
    for seed in range(hands):
        game, payoffs = referee.hand_beside_pokerkit(seed, players)
        text = pw.dumps(game, "phh")
        assert pw.outcome(game) == payoffs == tuple(referee.replayed_by_pokerkit(text).payoffs)
        assert pw.history(pw.loads(text)) == pw.history(game)


def test_real_hand_histories_end_with_their_stacks():
    folder = data_file("poker")
    for path in [*folder.glob("pluribus-100/*.phh"), folder / "wsop-2023-43-5-1.phh"]:
        game, fields = pw.load(path), tomllib.loads(path.read_text("utf-8"))
        assert np.add(game.stacks, pw.outcome(game)).tolist() == fields["finishing_stacks"]
    assert pw.outcome(pw.load(folder / "dwan-ivey-2009.phh")) == (-553_500, -2500, 556_000)
    with pytest.raises(pw.FormatError, match="variant is 'PO'"):
        pw.load(folder / "antonius-blom-2009.phh")


def history(actions, stacks="[50.5, 100]"):
    return (
        "variant = 'NT'\nantes = [0, 0]\nblinds_or_straddles = [0.5, 1]\nmin_bet = 1\n"
        f"starting_stacks = {stacks}\nactions = {actions.split(', ')}\n"
    )


@pytest.mark.filterwarnings("ignore:.*in hundredths")
def test_histories_with_cents_unknown_cards_and_mucks(tmp_path):
    shove = "d dh p1 AsAd, d dh p2 ????, p2 cbr 100, p1 cc, d db 2c7d9h, d db Js, d db 3c"
    shown, mucked = history(f"{shove}, p2 sm 9s9d"), history(f"{shove}, p2 sm 4s4d, p1 sm")
    assert pw.outcome(pw.loads(history(shove))) == (5050, -5050)
    assert pw.outcome(pw.loads(shown)) == pw.outcome(pw.loads(mucked)) == (-5050, 5050)
    (path := tmp_path / "two hands.phhs").write_text(
        f"[1]\n{shown}[2]\n{history('p1 cc')}", "utf-16"
    )
    first, second = pw.read_records(path)
    assert (first.result, "action 1, 'p1 cc'" in second.error) == ("0 150.5", True)
    with pytest.raises(pw.FormatError, match="As is repeated"):
        pw.loads(history("d dh p1 AsAd, d dh p2 KsAs"))


@pytest.mark.parametrize(
    ("move", "words"),
    [
        (
            "raise 7",
            "raise to 7 is not legal. You can fold or call 4, or raise to between 10 and 200",
        ),
        ("raise 201", "between 10 and 200"),
        ("raise 10.5", "between 10 and 200"),
        ("check", "You can fold or call 4"),
    ],
)
def test_an_illegal_move_is_named_with_what_is_allowed(move, words):
    with pytest.raises(pw.IllegalMove, match=words):
        holdem("AsKd 7h7c raise 6").after(move)


def test_other_spellings_and_repeated_cards():
    game = holdem("as, K♦ 10h 7C").after("Bet 6", "r20", "ALL IN", "c")
    assert pw.history(game) == ["raise 6", "raise 20", "raise 200", "call"]
    with pytest.raises(pw.IllegalMove, match="Th is repeated"):
        game.after("Th")


def hands_in(text):
    weights = read_range(text)
    return {hand_name(hand): weights[hand] for hand in np.flatnonzero(weights)}


@pytest.mark.parametrize(
    ("text", "size", "same"),
    [
        ("QQ+,AKs,A5s:0.5", 24, "aa kk; QQ ,kas\n a5S : 50%"),
        ("ATs+", 16, "AKs-ATs"),
        ("66-33", 24, "33,44,55,66"),
        ("T9o - 76o", 48, "109o,98o,87o,76o"),
        ("AK,AsKs:0", 15, "AKo,AhKh,KdAd,a♣k♣"),
        ("any,22+:0", 1248, "A2+,K2+,Q2+,J2+,T2+,92+,82+,72+,62+,52+,42+,32"),
    ],
)
def test_range_notation(text, size, same):
    assert (sum(hands_in(text).values()), hands_in(text)) == (size, hands_in(same))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"ranges": ("AA,AKx", "KK")}, "first range: 'AKx' is not part of a range. Write hands"),
        ({"ranges": ("AA", "KKs")}, "second range: 'KKs'"),
        ({"ranges": ("AA", "AKs-Q9s")}, "'AKs-Q9s'"),
        ({"ranges": ("AA:1.5", "KK")}, "from 0 to 1"),
        ({"ranges": ("AsAs", "KK")}, "As is repeated"),
        ({"ranges": ("QsAs", "KK")}, "no hand that is possible"),
        ({"ranges": ("AsKs", "AsKd")}, "cannot meet"),
        ({"board": "Qs Jh 2h Qs"}, "Qs is repeated"),
        ({"board": "Qs Jh"}, "3 to 5 cards, not 2"),
        ({"bets": "33,75"}, "bets has '33'"),
        ({"pot": 0}, "pot must be above 0"),
        ({"stack": math.nan}, "stack must be a number"),
    ],
)
def test_a_bad_spot_is_named(change, words):
    with pytest.raises(pw.FormatError, match=words):
        poker.solve(**{"board": RIVER, "pot": 10, "stack": 50} | change)


def test_a_tree_that_is_too_large_is_refused_with_its_size():
    spot = {"board": RIVER[:-3], "pot": 10, "stack": 50, "iterations": 1}
    found = poker.solve(**spot)
    with pytest.raises(pw.LimitExceeded, match=f"{found.nodes:,} nodes and needs .* MB"):
        poker.solve(**spot, memory=found.memory // 3)
    with pytest.raises(pw.LimitExceeded, match=r"over 100,000 different spots"):
        poker.solve(**spot | {"stack": 1e6}, raises="10%,21%,33%,47%,75%", max_raises=20)


@pytest.mark.parametrize(("seed", "cards", "hands"), [(1, 5, 8), (2, 5, 5), (0, 4, 3)])
def test_the_value_agrees_with_the_linear_program(seed, cards, hands):
    exact, found = referee.solved_both_ways(seed, cards, hands)
    assert found.converged and abs(found.values[0] - exact) <= 2 * found.exploitability + 1e-5


FLOP = {"board": "Qs 7s 2s", "pot": 10, "stack": 7, "bets": "allin", "river_bets": "none"}


@pytest.mark.parametrize("board", ["Qs 7s 2s", "9s 9h 4d", "Ks 8s 3h"])
def test_a_flop_with_no_betting_is_worth_its_equity(board):
    flop, shares = board.split(), []
    for hands in itertools.product(hands_in("JJ"), hands_in("AQs")):
        own, other = ([hand[:2], hand[2:]] for hand in hands)
        if len(seen := {*flop, *own, *other}) == 7:
            for rest in itertools.combinations(sorted({*poker.CARDS} - seen), 2):
                gap = evaluate_cards(*other, *flop, *rest) - evaluate_cards(*own, *flop, *rest)
                shares.append(np.sign(gap) / 2 + 0.5)
    found = poker.solve(board, ("JJ", "AQs"), pot=10, stack=50, bets="none")
    assert found.values[0] == pytest.approx(10 * np.mean(shares), abs=1e-4)


def test_suits_that_are_alike_are_solved_once_and_read_as_dealt():
    """A trace more of two hands tells every suit apart."""
    spot = FLOP | {"iterations": 2, "target": 1e-6}
    alike = poker.solve(**spot, ranges=("AJo:0.5,TT", "KQs,A7"), threads=1)
    apart = poker.solve(**spot, ranges=("AJo:0.5,TT,AcJd:0.500001", "KQs,A7"), threads=2)
    assert alike.nodes < apart.nodes / 2
    assert alike.values == pytest.approx(apart.values, abs=1e-3)
    assert alike.exploitability == pytest.approx(apart.exploitability, abs=1e-3)
    for line in ("check", "check check Jh", "x x Jh check", "x x Ad x x Th", "x x 3s x x Ah check"):
        one, other = alike.at(line), apart.at(line)
        assert (one.board, list(one.hands)) == (other.board, list(other.hands))
        for hand, play in one.hands.items():
            assert play.values == pytest.approx(other.hands[hand].values, abs=1e-3, nan_ok=True)
    with pytest.raises(pw.IllegalMove, match="the turn card is due"):
        alike.at("check check")


def test_a_compact_strategy_is_as_good():
    spot = {"board": RIVER[:-3], "ranges": ("22+,A2+", "55+,K9+"), "pot": 10, "stack": 30}
    whole = poker.solve(**spot, threads=1)
    compact = poker.solve(**spot, threads=1, memory=whole.memory - 1)
    assert compact.converged and compact.memory < 0.7 * whole.memory
    assert compact.values[0] == pytest.approx(whole.values[0], abs=0.06)
    assert sum(compact.at("check check 2c").strategy.values()) == pytest.approx(1)


def test_the_textbook_bluff():
    """With a bet of the pot, a third of the bets are bluffs, and half of them are called."""
    found = poker.solve(RIVER, ("AA,33", "KK"), pot=10, stack=10, bets="pot", target=1e-5)
    bluffs, answer = found.at().classes["33"], found.at("bet 10")
    assert found.values == pytest.approx((7.5, 2.5), abs=1e-3)
    assert bluffs.strategy["raise 10"] == pytest.approx(0.5, abs=0.01)
    assert answer.strategy == pytest.approx({"fold": 0.5, "call": 0.5}, abs=0.01)
    assert found.at().hands["AsAh"].values == pytest.approx({"check": 10, "raise 10": 15}, abs=0.05)
    with pytest.raises(pw.IllegalMove, match="The moves are: check, raise 10"):
        found.at("raise 7")


def test_the_command_for_ranges(tmp_path):
    spot = ("ranges", RIVER[:-3], "--pot", 10, "--stack", "40,60", "--oop", "TT+,AQs", "--ip", "KQ")
    shown = run(*spot, "--hands", "--draw", tmp_path / "grid.svg").stdout
    assert len(re.findall(r"^(?:[2-9TJQKA]{2}[so]? *){13}$", shown, re.MULTILINE)) == 13
    assert (tmp_path / "grid.svg").read_text("utf-8").count("<g>") == 169
    found = json.loads(run(*spot, "--moves", "check check As", "--json").stdout)
    assert (found["board"][-1], found["exploitability"] <= 0.03) == ("As", True)
    assert sorted(name for name in found["hands"] if name[::2] == "AA") == ["AdAc", "AhAc", "AhAd"]


@pytest.mark.parametrize(("strong", "rounds"), [(1, 300), (0, 30), (0, 300)])
def test_safe_resolving_of_leduc_never_adds_more_than_its_residual(strong, rounds):
    leduc = referee.CoarseLeduc(strong, rounds)
    before = leduc.exploitability()
    residual = sum(leduc.resolve(player, 300) for player in range(2)) / 2
    assert leduc.exploitability() <= before + residual and residual < 0.01


def test_unsafe_resolving_of_leduc_does():
    leduc = referee.CoarseLeduc(0, 300)
    before = leduc.exploitability()
    for player in range(2):
        leduc.resolve(player, 200, is_safe=False)
    assert leduc.exploitability() > before + 0.05


def mix(result):
    return {move: each.probability for move, each in result.moves.items() if each.probability}


def test_a_short_stack_has_a_blueprint_of_its_own(caplog):
    facing_all_in = {
        hand: mix(pw.search(holdem(f"{hand} ???? raise 40", stack=40), nodes=1))
        for hand in ("AsJd", "7c2d")
    }
    assert facing_all_in == {"AsJd": {"call": 1}, "7c2d": {"fold": 1}}
    assert "poorly" not in caplog.text


def test_the_player_cannot_see_the_other_hand():
    for line in ("raise 6", f"{TO_THE_TURN} check check 8s check raise 11"):
        one, other = (
            pw.search(holdem(f"Ac9c {hand} {line}"), nodes=20, seed=3) for hand in ("QdQh", "????")
        )
        assert (one.move, one.value, mix(one)) == (other.move, other.value, mix(other))
        assert sum(mix(one).values()) == pytest.approx(1)


def test_the_player_knows_the_obvious():
    assert mix(pw.search(holdem("AsAd ???? raise 200"))) == {"call": 1}
    assert mix(pw.search(holdem("7s2d ???? raise 200"))) == {"fold": 1}
    river = f"{TO_THE_TURN} check check Kh check raise 137"
    assert mix(pw.search(holdem(f"Ah5h ???? {river}"), nodes=40)).get("fold", 0) < 0.001
    assert mix(pw.search(holdem(f"5c4d ???? {river}"), nodes=40))["fold"] > 0.95


def test_nested_resolving_answers_sizes_outside_every_tree_within_its_limits():
    player, game = pw.player("auto:nodes=40", seed=1), holdem(f"Ac9c QdTd {TO_THE_TURN}")
    while pw.outcome(game) is None:
        if game.to_move() == 0:
            result, plan = player.search(game), player._memory["plans"][-1]
            assert (result.nodes, plan.public.now.stakes) == (40, (game.stake(0), game.stake(1)))
            # The first limits are estimates, which no strategy may be able to keep to.
            is_first = len(player._memory["plans"]) == 1
            assert is_first or plan.resolve.excess().mean() < 0.03 * game.pot()
        plain = "call" if game.to_call() else "check"
        game = game.after(("8s", plain, "raise 9")[game.to_move() + 1])
    assert len(player._memory["plans"]) == 2


def test_a_huge_bet_into_a_small_pot_does_not_pay_with_any_two_cards():
    player = pw.player("auto:nodes=60")
    player.search(holdem("???? Ac9c raise 4 call Qs9h2h check check 3c raise 196"))
    resolve = player._memory["plans"][-1].resolve
    best = resolve.subgame.values(1 - resolve.player, resolve.own, best=True)[0]
    assert best.sum() / resolve.subgame.hands.unblocked(resolve.own).sum() < 0


def test_an_all_in_on_the_flop_is_solved_again():
    line = "raise 5 call Qs9h2h check raise 195"
    found = {hand: pw.search(holdem(f"{hand} ???? {line}"), nodes=60) for hand in ("QdQc", "5c3d")}
    assert [each.nodes for each in found.values()] == [60, 60]
    assert mix(found["QdQc"])["call"] > 0.99 and mix(found["5c3d"])["fold"] > 0.99
    assert found["5c3d"].moves["fold"].value == pytest.approx(-5, abs=1e-3)
    assert 0.3 * 200 < found["QdQc"].moves["call"].value < 200


def test_a_large_flop_is_left_to_the_blueprint_unless_a_clock_pays_for_it():
    game = holdem("Ac9c ???? raise 5 call Qs9h2h check raise 7")
    assert pw.search(game, nodes=150).nodes == pw.search(game, seconds=2).nodes == 1


def test_the_turn_goes_on_from_a_flop_that_was_solved_again():
    game = holdem("Ac9c QdTd raise 6 raise 14 call Qs9h2h check raise 3", stack=30)
    player = pw.player("auto:nodes=20", seed=1)
    assert player.search(game).nodes == 20
    player.search(game.after("call", "3c"))
    flop, turn = player._memory["plans"]
    called = np.zeros(1326)
    called[showdowns.possible_hands(flop.public.board)] = flop.resolve.own
    called = (called * flop.mix[1])[showdowns.possible_hands(turn.public.board)]
    assert turn.resolve.own == pytest.approx(called / called.max(), abs=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"stack": (9, 31)},
        {"stack": (5000, 3000), "blinds": (10, 20), "chip": 5, "ante": (0, 5)},
    ],
)
def test_the_player_moves_legally_whatever_the_other_does(options):
    rng = random.Random(0)

    def wild(game):
        moves = [move for move in pw.legal_moves(game) if move != "fold"]
        return rng.choice(moves[: rng.choice([1, 2, 2, 12, len(moves)])])

    result = pw.match(holdem(**options), ["auto:seconds=0.05", wild], games=24)
    assert (len(result.games), list(result.forfeits)) == (24, [])


def test_training_resumes_to_the_same_blueprint(tmp_path):
    game, files = holdem(stack=10), [tmp_path / name for name in ("whole", "parts")]
    pw.train(game, games=6, out=files[0], buckets=2)
    for games in (2, 6):
        trained = pw.train(game, games=games, out=files[1], buckets=2)
    position = game.after("As", "Kd", "7h", "7c")
    whole = pw.search(position, weights=files[0])
    assert mix(whole) == mix(trained.search(position)) != mix(pw.search(position))
    assert trained.curve[-1].games == 6
    with pytest.raises(pw.FormatError, match="was made with buckets=2"):
        pw.train(game, games=7, out=files[0], buckets=3)


def test_the_table_in_the_terminal_shows_only_your_cards():
    table = ("play", "holdem", "--position", "AsKd 7h7c", "--opponent", "random", "--games", 2)
    shown = run(*table, "--seat", 2, "--seed", 1, typed="raise 3\nfold\nquit\n").stdout
    first = shown.partition("You are player 1")[0]
    assert "7♥ 7♣" in first and "A♠" not in first and "As" not in first
    assert "raise 4, 5 ... 200" in first and "between 4 and 200" in first
    assert "Your total after game 1 of 2: -1" in first


def test_all_in_is_not_taken_for_the_largest_bet():
    found = poker.solve(RIVER, ("AA,33", "KK"), pot=10, stack=40, iterations=1)
    assert list(found.at("bet $10", "shove").strategy) == ["fold", "call"]
    with pytest.raises(pw.IllegalMove, match="'all in' is not in the tree"):
        found.at("all in")


@pytest.mark.filterwarnings("ignore:.*in hundredths")
def test_histories_with_odd_deep_stacks_or_no_hand_shown():
    shove = "d dh p1 AsAd, d dh p2 ????, p2 cbr 12000.11, p1 cc, d db 2c7d9h, d db Js, d db 3c"
    game = pw.loads(history(f"{shove}, p1 sm", "[3000, 12000.11]"))
    assert pw.outcome(game) == pw.outcome(pw.loads(pw.dumps(game, "phh"))) == (-300_000, 300_000)
    with pytest.raises(pw.FormatError, match="cannot be judged"):
        pw.loads(history(shove.replace("AsAd", "????"), "[3000, 12000.11]"))


def test_the_blueprint_keeps_the_nuts_and_gives_possible_values(caplog):
    royal = "2c3d ???? call check QsJsTs check check As check check Ks check raise 198"
    assert mix(pw.search(holdem(royal), nodes=1)) == {"call": 1}
    assert pw.search(holdem("7s2d ???? raise 200")).value == -2
    assert pw.search(holdem("???? AsAd", stack=4)).value <= 4 and "plays 2 poorly" in caplog.text
