"""Sets that are masks, dicts with an index by key, and objects that are held by number."""

import dataclasses
import enum
from collections import Counter

import pytest

import plywise as pw
from plywise.compiler.finding import rules_for
from plywise.engines import textbook
from plywise.runtime.evaluation import Evaluation
from support import Subtraction, sample


def sizes(game):
    pw.perft(game, 1, native="require")
    return rules_for(game, Evaluation()).program.attribute_sizes


def test_the_lines_of_dots_and_boxes_are_one_word():
    game = type(sample("dots_and_boxes"))(4, 4)
    assert sizes(game)["drawn"] == 8
    assert pw.perft(game, 3, native="require") == 40 * 39 * 38


class Wanderer(pw.Game):
    """Only a line that never turns back gets far from where random games go."""

    def __init__(self):
        self.at, self.seen, self.visits, self.plies = (0, 0), {(0, 0)}, {}, 0

    def to_move(self):
        return self.plies % 2

    def legal_moves(self):
        is_straight = self.at[0] == self.plies
        return [] if self.plies == 12 else [0, 1, 2] if is_straight else [0]

    def play(self, move):
        self.plies += 1
        self.at = (self.plies, 0) if move == 2 else (0, move)
        far = self.plies ** (self.plies // 3) * (self.plies > 7 and move == 2)
        self.seen.add((self.at[0] + far, -far))
        self.visits[far] = self.visits.get(far, 0) + 1

    def utility(self, player):
        return (sum(x - y for x, y in self.seen) + len(self.visits)) * (1 - 2 * player)


def test_keys_from_outside_the_guessed_domain():
    found = pw.search(Wanderer(), depth=12, all_moves=True, native="require")
    plain = pw.search(Wanderer(), depth=12, all_moves=True, native=False)
    assert [each.value for each in found.moves.values()] == [m.value for m in plain.moves.values()]
    end = Wanderer().after(*[2] * 11)
    assert pw.search(end, depth=1, native="require").value == pw.solve(end, native=False).value


class Suit(enum.Enum):
    CUPS, COINS = "cups", "coins"


@dataclasses.dataclass(frozen=True)
class Card:
    name: str
    suit: Suit
    cost: dict


class Market(pw.Game):
    def __init__(self):
        suits = [*Suit, *Suit, Suit.CUPS]
        self.row = [Card(f"card {n}", suit, {suit: n}) for n, suit in enumerate(suits)]
        self.hands = [[], []]

    def to_move(self):
        return len(self.row) % 2

    def legal_moves(self):
        return [card.name for card in self.row]

    def play(self, move):
        card = next(each for each in self.row if each.name == move)
        self.hands[self.to_move()].append(card)
        self.row.remove(card)

    def utility(self, player):
        worth = [sum((Counter(card.cost) for card in hand), Counter()) for hand in self.hands]
        return max(worth[player].values()) - max(worth[1 - player].values())


def test_a_frozen_card_is_a_byte():
    game = Market()
    assert sizes(game)["row"] <= 12
    assert pw.solve(game, native="require").value == pw.solve(game, native=False).value


@pytest.mark.parametrize("cost", [3.0, 2, 9])
def test_a_card_that_the_first_position_lacked(cost):
    sizes(game := Market())
    game.row[0] = Card("card 3", Suit.COINS, {Suit.COINS: cost})
    del game.row[3]
    assert pw.solve(game, native="require").value == pw.solve(game, native=False).value


class Changing(Subtraction):
    def play(self, move):
        cells = {1, 2, self.stones % 5}
        try:
            for cell in cells:
                cells.add(cell + 5 * (self.stones == 7))
        except RuntimeError:
            move = 3
        super().play(move)


@pytest.mark.filterwarnings("ignore::plywise.InterpretedWarning")
def test_a_set_that_changes_during_a_loop_over_it():
    assert pw.perft(Changing(12), 6) == textbook.perft(Changing(12), 6)
