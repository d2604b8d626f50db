"""Matches: their schedule, their statistics, their log, and players who misbehave."""

import json
import os
import random
import shlex
import sys
import time

import pytest

import plywise as pw
from plywise.arena.matches import statistics
from support import RarelyBuggy, Ring, Subtraction, is_running, run, sample

pytestmark = pytest.mark.filterwarnings("ignore::plywise.MatchWarning")
FOUR = pw.load("connect-four")


def plays(result):
    return [(game.players, game.moves, game.payoffs) for game in result.games]


def test_seats_are_swapped_on_one_opening():
    result = pw.match(FOUR, ["alphabeta:depth=4", "random"], games=20, openings=3, seed=1)
    assert result.score_interval[0] > 0.7
    assert (result.payoff, result.forfeits) == (pytest.approx(2 * result.score - 1), [])
    for one, other in zip(result.games[::2], result.games[1::2], strict=True):
        assert (one.players, one.moves[:3]) == (other.players[::-1], other.moves[:3])
        assert pw.outcome(FOUR.after(*one.moves)) == one.payoffs
    assert len({game.moves[:3] for game in result.games}) == 10


def test_both_games_of_a_pair_get_the_same_dice():
    def hold_early(game):
        return "hold" if game.total > 9 else "roll"

    result = pw.match(pw.load("pig", target=30), [hold_early, hold_early], games=10)
    assert result.score == 0.5
    assert len({game.moves for game in result.games}) == 5
    assert [each.name for each in result.standings] == ["hold_early #1", "hold_early #2"]


def test_warnings():
    with pytest.warns(pw.MatchWarning) as caught:
        pw.match(FOUR, ["alphabeta:depth=2", "alphabeta:depth=1,native=false"], games=6)
    assert "4 of the 6 games repeat" in str(caught[0].message)
    assert "native=false runs interpreted" in str(caught[1].message)
    assert pw.match(FOUR, ["random", "random"], games=6).warnings == []


def test_three_seats_and_one():
    result = pw.match(
        sample("nim3p"), {"a": "random", "b": "random", "c": "mcts:nodes=3000"}, games=30
    )
    assert result.standings[0].name == "c"
    assert len({game.players for game in result.games}) == 6
    assert [
        sorted(game.players)
        for game in pw.match(sample("nim3p"), {"a": "random", "b": "random"}, games=3).games
    ] == [["a", "b", "b"]] * 3

    class Alone(Subtraction):
        players = 1

        def to_move(self):
            return 0

        def utility(self, player):
            return self.turn

    assert pw.match(Alone(2), [lambda game: 2, lambda game: 1], games=4).score == 1


def test_a_round_robin_of_files(tmp_path):
    lead = " - ".join(
        f"(game.discs[{who}] & game.middle).bit_count()" for who in ("player", "1 - player")
    )
    texts = {
        "centre": f"def evaluate(game, player):\n    return {lead}",
        "edges": f"def mine(game, player):\n    return -({lead})",
        "first": "def choose(game):\n    print('hm')\n    return next(game.legal_moves())",
        "typo": "def evaluate(game, player:\n",
        "raises": "def evaluate(game, player):\n    return 1 / 0",
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.py").write_text(text)
    files = [tmp_path / f"{name}.py" for name in texts]
    fields = json.loads(
        run(
            "match", "connect-four", *files, "--depth", 3, "--games", 8, "--openings", 2, "--json"
        ).stdout
    )
    assert [os.path.basename(each["name"]) for each in fields["standings"][:3]] == [
        "centre.py",
        "edges.py",
        "first.py",
    ]
    assert len(fields["games"]) == 80
    assert {
        each["reason"].strip().splitlines()[-1].split(":")[0] for each in fields["forfeits"]
    } >= {"SyntaxError"}
    assert {os.path.basename(each["player"]) for each in fields["forfeits"]} == {
        "typo.py",
        "raises.py",
    }


def crash(game):
    raise ValueError("no idea")


def spin(game):
    while True:
        pass


def vandal(game):
    game.stones = 1
    return 7


@pytest.mark.parametrize(
    ("player", "limits", "kind", "words"),
    [
        (crash, {}, "crash", "no idea"),
        (lambda game: sys.exit(3), {}, "crash", "SystemExit"),
        (vandal, {}, "illegal move", "Legal moves: 1 2 3"),
        (spin, {"timeout": 0.2}, "hang", "no answer"),
        (lambda game: time.sleep(0.3) or 1, {"clock": "0.4+0"}, "time", " s"),
        (lambda game: time.sleep(0.4) or 1, {"seconds": 0.05}, "time", " s"),
    ],
)
def test_a_player_that_fails_forfeits(player, limits, kind, words):
    result = pw.match(Subtraction(), [player, "random"], games=2, **limits)
    assert (result.score, result.payoff, [each.kind for each in result.forfeits]) == (
        0,
        -1,
        [kind] * 2,
    )
    assert words in result.forfeits[0].reason


def test_our_players_keep_to_a_clock():
    result = pw.match(FOUR, ["alphabeta", "mcts"], games=2, clock="0.5+0.01")
    assert [game.ending for game in result.games] == ["rules"] * 2


def test_an_endless_game_is_cut_off():
    (game,) = pw.match(Ring(), [lambda game: "step"] * 2, games=1, max_plies=30).games
    assert (game.ending, game.payoffs, len(game.moves)) == ("length", (0, 0), 30)


def test_workers_play_the_same_games():
    class Local(Subtraction):
        def legal_moves(self):
            return [n for n in (1, 2, 4) if n <= self.stones]

    players = ["mcts:nodes=20,native=require", pw.player("random"), lambda game: 1]
    one, two = (pw.match(Local(40), players, games=4, seed=5, workers=n) for n in (1, 2))
    assert plays(one) == plays(two)
    assert not two.forfeits


def test_a_player_that_takes_its_worker_down(tmp_path):
    def fatal(game):
        (tmp_path / str(os.getpid())).touch()
        if game.to_move():
            os._exit(9)
        return 10**10**10  # No other thread runs meanwhile.

    result = pw.match(Subtraction(), [fatal, "random"], games=2, workers=2, timeout=0.2)
    assert [each.kind for each in result.forfeits] == ["hang", "crash"]
    assert not any(is_running(file.name) for file in tmp_path.iterdir())


ENGINE = """
import os, pathlib, subprocess, sys, time
folder, mood = pathlib.Path(sys.argv[1]), sys.argv[2]
sleep = [sys.executable, "-Sc", "import time; time.sleep(99)"]
helper = subprocess.Popen(sleep, stdout=subprocess.DEVNULL)
for pid in (os.getpid(), helper.pid):
    (folder / f"{pid}.pid").touch()
for line in sys.stdin:
    with (folder / "heard").open("a") as file:
        file.write(line)
    word = line.split()[0]
    if word in ("genmove", "go"):
        time.sleep(99 * (mood == "hangs"))
        if mood == "dies":
            break
    answers = {"uci": "id name x\\nuciok", "isready": "readyok", "genmove": f"= {mood}\\n"}
    answers |= {"go": f"info depth 1\\nbestmove {mood}"}
    print(answers.get(word, "= \\n"), flush=True)
"""


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("protocol", ["gtp", "uci"])
def test_outside_engines(tmp_path, protocol, workers):
    (script := tmp_path / "my engine.py").write_text(ENGINE)
    moods = {
        "1": "rules",
        "9": "illegal move",
        "hangs": "hang",
        "dies": "crash",
        "resign": "resignation",
    }
    for mood, ending in list(moods.items())[: 5 if protocol == "gtp" else 4][::workers]:
        command = shlex.join([sys.executable, str(script), str(tmp_path), mood])
        result = pw.match(
            Subtraction(5),
            [f"{protocol}:{command}", lambda game: min(game.stones, 2)],
            games=2,
            timeout=0.5,
            workers=workers,
        )
        assert [game.forfeit.kind if game.forfeit else game.ending for game in result.games] == [
            ending
        ] * 2
    assert {"gtp": "play white 2", "uci": "position startpos moves 1 2"}[protocol] in (
        tmp_path / "heard"
    ).read_text()
    assert not any(is_running(file.stem) for file in tmp_path.glob("*.pid"))


def test_our_own_gtp_engine_plays_a_match():
    engine = f"gtp:{shlex.quote(sys.executable)} -m plywise gtp --nodes 300"
    result = pw.match(pw.load("go", size=5), [engine, "random"], games=2, timeout=200)
    assert (result.score, result.forfeits) == (1, [])


def test_a_killed_match_resumes(tmp_path):
    log, given = tmp_path / "log.jsonl", {"games": 12, "openings": 2, "seed": 3}
    players = ["mcts:nodes=50", "random"]
    whole = pw.match(FOUR, players, log=log, **given)
    text = log.read_text()
    for cut in (20, len(text) // 2, len(text) - 1):
        log.write_text(text[:cut])
        assert plays(pw.match(FOUR, players, log=log, **given)) == plays(whole)
        assert len([json.loads(line) for line in log.read_text().splitlines()]) == 13
    kept = log.read_text()
    assert (
        pw.match(FOUR, players, log=log, **given | {"games": 14}).games[:12]
        == pw.match(FOUR, players, log=log, **given).games
    )
    assert log.read_text().startswith(kept)
    with pytest.raises(pw.FormatError, match="another match: it has seed 3"):
        pw.match(FOUR, players, log=log)
    log.write_text("my notes")
    with pytest.raises(pw.FormatError, match="not the log"):
        pw.match(FOUR, players, log=log)
    assert log.read_text() == "my notes"


def test_a_sequential_test_stops_early():
    better = pw.match(FOUR, ["alphabeta:depth=4", "random"], sprt=(0, 50))
    worse = pw.match(FOUR, ["random", "alphabeta:depth=4"], sprt=(0, 50))
    assert (better.sprt.verdict, worse.sprt.verdict) == ("H1", "H0")
    assert len(better.games) < 60


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"players": ["random"]}, "2 or more"),
        ({"players": ["random", "alfabeta"]}, "Did you mean"),
        ({"players": ["random", "gtp:no-such"]}, "not a program"),
        ({"clock": "fast"}, "A clock is"),
        ({"sprt": (5, 0)}, "sprt takes"),
        ({"games": 0}, "games must"),
        ({"openings": ["4 9"]}, "Opening 1"),
        ({"players": ["random", "uct:depth=2"]}, "no use for depth"),
    ],
)
def test_the_organisers_mistakes_are_errors(options, words):
    with pytest.raises(pw.FormatError, match=words):
        pw.match(FOUR, **{"players": ["random", "random"], "games": 2} | options)


def simulated_pair(rng, score, draws, bias):
    """An opening favours one seat by `bias`, which leaves the mean as it is."""
    total = 0
    for side in (bias, -bias):
        roll = rng.random()
        total += 0.5 if roll < draws else roll < draws / 2 + score + side
    return total, 2


@pytest.mark.parametrize("pairs", [10, 50, 200])
@pytest.mark.parametrize(
    ("score", "draws", "bias"), [(0.5, 0, 0), (0.64, 0.3, 0), (0.55, 0.1, 0.3), (0.9, 0, 0)]
)
def test_intervals_cover_the_truth(pairs, score, draws, bias):
    rng, covered, paid = random.Random(0), 0, 0
    for _ in range(1000):
        rounds = [simulated_pair(rng, score, draws, bias) for _ in range(pairs)]
        low, high = statistics.score_interval(rounds)[1]
        covered += low <= score <= high
        low, high = statistics.payoff_interval(rounds, span=1)[1]
        paid += low <= score <= high
    assert 930 <= covered <= (990 if pairs == 10 else 975)
    assert paid >= 920


def test_ratings_cover_the_truth():
    rng, elos, covered = random.Random(0), [-150, -50, 0, 60, 140], 0
    for _ in range(200):
        meetings = [
            (a, b, *simulated_pair(rng, 1 / (1 + 10 ** ((elos[b] - elos[a]) / 400)), 0.2, 0))
            for a in range(5)
            for b in range(a)
            for _ in range(10)
        ]
        found, errors = statistics.ratings(5, meetings)
        covered += (abs(found - elos) <= errors).sum()
    assert 930 <= covered <= 975


@pytest.mark.parametrize(("elo", "wrong"), [(0, "H1"), (40, "H0")])
def test_the_sequential_test_keeps_its_error_rates(elo, wrong):
    rng, errors = random.Random(0), 0
    for _ in range(200):
        rounds = []
        while not (verdict := statistics.sequential_test(rounds, 0, 40, 0.05, 0.05).verdict):
            rounds.append(simulated_pair(rng, 1 / (1 + 10 ** (-elo / 400)), 0.2, 0.1))
        errors += verdict == wrong
    assert 2 <= errors <= 16


@pytest.mark.parametrize("shift", [100, -10])
def test_a_forfeit_pays_what_the_game_can(shift):
    class Points(Subtraction):
        def utility(self, player):
            return shift + (player + 1) * (player == self.turn)

    for game in pw.match(Points(), [crash, "random"], games=2).games:
        assert sorted(game.payoffs) == [shift, shift + 2]


def test_a_fault_that_is_no_entrants_ends_the_match():
    game = RarelyBuggy(200)
    with pytest.raises(pw.RulesError, match="IndexError"):
        pw.match(game, ["mcts:nodes=100000", "random"], games=2)
    with pytest.raises(pw.FormatError, match="missing"):
        pw.match(Subtraction(), ["perfect:book=missing", "random"], games=2)


def test_equal_players_play_a_new_game_in_every_seating():
    result = pw.match(pw.load("pig", players=4, target=30), ["random"] * 4, games=20)
    assert len({game.moves for game in result.games}) == 20


def test_copies_of_a_game_do_not_narrow_an_interval():
    few, many = (
        pw.match(FOUR, ["alphabeta:depth=4", "alphabeta:depth=1"], games=games) for games in (2, 40)
    )
    assert many.score_interval == pytest.approx(few.score_interval)


def test_an_evaluation_that_never_returns_forfeits(tmp_path):
    (path := tmp_path / "endless.py").write_text("def evaluate(game, player):\n    while 1: pass\n")
    result = pw.match(Subtraction(), [str(path), "random"], games=2, depth=2, timeout=0.5)
    assert (result.score, [each.kind for each in result.forfeits]) == (0, ["hang", "hang"])


@pytest.mark.parametrize("other", ["import no_such_module", "def choose(game):\n    return 1 / 0"])
def test_when_both_players_fail_nobody_wins(tmp_path, other):
    (tmp_path / "one.py").write_text("def choose(game:\n")
    (tmp_path / "other.py").write_text(other)
    players = [str(tmp_path / name) for name in ("one.py", "other.py")]
    result = pw.match(Subtraction(), players, games=2)
    assert [(each.wins, each.forfeits) for each in result.standings] == [(0, 2), (0, 2)]
