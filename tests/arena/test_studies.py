import csv
import io
import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass

import pytest

import plywise as pw
from plywise.arena.studies import batches
from plywise.arena.studies.labels import labels_from
from support import ROOT, TESTS, run
from tabletop import Auction, Pig, Stakes

HARVEST = ROOT / "examples" / "harvest.py"


@dataclass(frozen=True)
class Card:
    name: str
    points: int


class Draft(pw.Game):
    """A move is only a place in the row. One card is worth far too much."""

    def __init__(self, best="Dragon", points=9):
        names = "Ant", "Bee", "Cat", "Dog", "Eel"
        self.deck = pw.Deck([Card(name, n % 3) for n, name in enumerate(names)] * 2)
        self.deck.add(Card(best, points))
        self.scores, self.turn = [0, 0], 0

    def setup(self):
        self.row = self.deck.draw(3)

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return range(len(self.row)) if self.deck else ()

    def play(self, move):
        self.scores[self.turn] += self.row.pop(move).points
        self.row.append(self.deck.draw())
        self.turn = 1 - self.turn

    def utility(self, player):
        own, other = self.scores[player], self.scores[1 - player]
        return (own > other) - (own < other)


class NamedDraft(Draft):
    def move_name(self, move):
        return f"Take {self.row[move].name}"


@pytest.mark.parametrize(
    ("game", "name"),
    [(Draft(), "Dragon"), (NamedDraft(), "Take Dragon"), (pw.load(HARVEST), "Buy Orchard")],
    ids=["by place", "by move_name", "by card"],
)
def test_a_card_that_is_too_strong_is_named_first(game, name):
    study = pw.study(game, games=300, nodes=40)
    assert study.moves[0].name.startswith(name) and study.moves[0].stands_out
    assert f"Strongest: {name}" in str(study)


class ExtraTurns(pw.Game):
    """The moves are all one, but the winner has made more of them."""

    def __init__(self, players=2, need=None):
        self.players, self.need, self.scores, self.turn = players, need, [0, 0], 0

    def to_move(self):
        return self.turn % self.players

    def legal_moves(self):
        return ["left", "right"] if self.turn < 4 else []

    def play(self, move):
        self.scores[self.turn % 2] += 1
        self.turn += pw.roll(3) == 1

    def utility(self, player):
        if self.need is not None:
            return int(sum(self.scores) >= self.need)
        own, other = self.scores[player % 2], self.scores[1 - player % 2]
        return (own > other) - (own < other)


def test_more_turns_for_the_winner_make_no_move_strong():
    study = pw.study(ExtraTurns(), player="random", games=3000)
    assert all(m.win_rate > 0.6 and abs(m.advantage) < 0.02 for m in study.moves)
    assert "No move stands out" in str(study)


def test_teams_are_named_and_their_lead_is_followed():
    study = pw.study(ExtraTurns(4), player="random", games=200)
    assert study.lead.games == 100 and "Players 1 and 3 win together" in str(study)


def test_a_game_that_all_lose_together_has_no_winners():
    study = pw.study(ExtraTurns(need=999), player="random", games=50)
    assert (study.has_winners, study.seats[0].payoff) == (False, 0)


def test_a_player_is_not_taken_for_a_card():
    study = pw.study(pw.load(TESTS / "tabletop_games/court_cards.py"), player="random", games=300)
    cards = "Guard Priest Baron Handmaid Prince King Countess Princess"
    assert {move.name for move in study.moves} == set(cards.split())
    assert (study.moves[-1].name, study.moves[-1].win_rate) == ("Princess", 0)


def test_the_figures_are_those_of_the_games_when_replayed_in_python(monkeypatch):
    lines, review = {}, batches._review

    def noting(series, batch, loop, played, found):
        lines.update({batch.first + n: played.line(n) for n in range(batch.count)})
        review(series, batch, loop, played, found)

    monkeypatch.setattr(batches, "_review", noting)
    study = pw.study(start := pw.load(HARVEST, players=3), player="random", games=120)
    offered, chosen, won, wins, lengths = Counter(), Counter(), Counter(), Counter(), Counter()
    for line in lines.values():
        game, choices, length = start, [], 0
        for move in line:
            length += game.to_move() >= 0
            if game.to_move() >= 0 and len(legal := game.legal_moves()) > 1:
                offered.update({n for m in legal for n in labels_from(game.move_name(m))})
                choices += [(name, game.to_move()) for name in labels_from(game.move_name(move))]
            game = game.after(move)
        payoffs = pw.outcome(game)
        shares = [(each == max(payoffs)) / payoffs.count(max(payoffs)) for each in payoffs]
        wins.update(dict(enumerate(shares)))
        lengths[length] += 1
        for name, seat in choices:
            chosen[name] += 1
            won[name] += shares[seat]
    assert len(lines) == study.games == 120 and study.length.counts == lengths
    assert [seat.win_rate * 120 for seat in study.seats] == pytest.approx(
        [wins[n] for n in range(3)]
    )
    assert {m.name: (m.offered, m.chosen) for m in study.moves} == {
        name: (count, chosen[name]) for name, count in offered.items()
    }
    for move in study.moves:
        assert move.win_rate == pytest.approx(won[move.name] / move.chosen)


def test_perfect_players_win_as_often_as_the_solution_says():
    study = pw.study(Pig(20), player="perfect", games=4000)
    low, high = study.seats[0].win_rate_interval
    assert low < pw.solve(Pig(20)).value < high < low + 0.035
    assert "Player 1 is favoured" in str(study)


@pytest.mark.parametrize("game", [Draft(), Auction(), Stakes(2)], ids=lambda g: type(g).__name__)
def test_a_seed_gives_one_report_wherever_it_is_played(game):
    def report(**options):
        return asdict(pw.study(game, games=40, nodes=20, **options))

    with ThreadPoolExecutor(2) as pool:
        assert report(workers=1) == report(workers=2) == report(executor=pool) != report(seed=1)


def test_variants_stand_side_by_side():
    study = pw.study(Draft(), player="random", games=2000, vary={"points": [0, 9]})
    plain, strong = study.variants
    assert (plain.options["points"], study.moves) == (0, strong.moves)
    assert "Dragon" in strong.moves[0].name and "Dragon" not in plain.moves[0].name
    assert "points=0" in str(study)


def test_the_ladder_halves_the_thinking():
    study = pw.study(pw.load("connect-four"), games=60, nodes=64)
    opponents = [rung.opponent for rung in study.ladder]
    assert opponents == [*(f"auto at {n} nodes" for n in (32, 16, 8)), "random"]
    assert "too few games to tell if a seat" in str(study)


def test_a_stop_gives_the_report_so_far():
    stop = threading.Event()
    study = pw.study(Draft(), games=10**7, nodes=20, stop=stop, on_progress=lambda _: stop.set())
    assert study.interrupted and study.games < study.planned == 10**7
    assert "of 10,000,000 games" in str(study) or not study.games


def test_text_from_the_game_stays_text(tmp_path):
    class Hostile(Draft):
        def move_name(self, move):
            return ["=cmd|'calc'", "<script>alert(1)</script>", '"><img src=x>'][move]

    study = pw.study(Hostile("<b>"), player="random", games=50)
    for ending in ("html", "csv", "json"):
        study.save(tmp_path / f"report.{ending}")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script" in page and not any(t in page for t in ("<script", "<img", "<b>", "src=h"))
    cells = csv.reader(io.StringIO((tmp_path / "report.csv").read_text("utf-8-sig")))
    names = {row[2] for row in cells}
    assert any("=cmd" in name for name in names) and not any(name[:1] == "=" for name in names)
    assert json.loads((tmp_path / "report.json").read_text())["games"] == 50


def test_the_command(tmp_path):
    page, other = tmp_path / "report.html", tmp_path / "mine.html"
    words = "study", HARVEST, "--player", "random", "--games", 50, "--out"
    printed = run(*words, page, "--vary", "orchard_cost=2,5", "--json")
    variants = json.loads(printed.stdout)["variants"]
    assert [each["options"]["orchard_cost"] for each in variants] == [2, 5]
    assert "<svg" in page.read_text() and run(*words, page).exit_code == 0
    other.write_text("<p>Mine</p>")
    assert run(*words, other).exit_code != 0 and other.read_text() == "<p>Mine</p>"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"games": 0}, "games"),
        ({"vary": {"point": [1, 2]}}, "points"),
        ({"vary": {"points": 3}}, "list of values"),
        ({"vary": {"points": range(100)}}, "more than 64"),
        ({"player": "nobody"}, "nobody"),
    ],
)
def test_bad_options_are_explained(options, words):
    with pytest.raises(pw.PlywiseError, match=words):
        pw.study(Draft(), **options)
