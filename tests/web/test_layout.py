"""Tables for games with no picture."""

from typing import NamedTuple

import plywise as pw
from plywise.render.boards.drawing import view_of
from plywise.web.layout import laid_out
from plywise.web.pointing import pointed
from support import sample


def tags_for(game, seat, moves):
    found = pointed(game, seat, moves, laid_out(game, seat))
    return [each["parts"][0][0] if each else None for each in found]


class Draft(pw.Game):
    def __init__(self):
        self.hands, self.played, self.turn = [["ox", "elk"], ["owl", "bee"]], [], 0

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return range(len(self.hands[self.turn]))

    def play(self, place):
        self.played.append(self.hands[self.turn].pop(place))
        self.turn = 1 - self.turn

    def utility(self, player):
        return 0


class HiddenDraft(Draft):
    def observe(self, player):
        return list(self.hands[player]), tuple(self.played), 7


def test_a_card_is_clicked_where_the_move_is_its_place():
    assert tags_for(Draft().after(0), None, [0, 1]) == ["owl", "bee"]
    assert tags_for(HiddenDraft().after(0), 1, [0, 1]) == ["owl", "bee"]


def test_the_parts_of_an_observation_are_named_from_its_source():
    shared, own = laid_out(HiddenDraft().after(1), 1)
    assert [item["label"] for item in shared["items"]] == ["Played", "Part 3"]
    assert (own["owner"], own["items"][0]["label"]) == (1, "Hand")


def test_lines_between_dots_are_drawn_and_clicked():
    game = sample("dots_and_boxes").after((0, 0, 0, 1), (0, 0, 1, 0), (1, 0, 1, 1), (0, 1, 1, 1))
    assert view_of(game) is None
    lattice = laid_out(game, None)[0]["items"][0]
    assert len(lattice["lines"]) == 12 and sum(line["drawn"] for line in lattice["lines"]) == 4
    assert [(box["at"], box["owner"]) for box in lattice["boxes"]] == [((0, 0), 1)]
    open_lines = {line["tag"] for line in lattice["lines"] if not line["drawn"]}
    assert set(tags_for(game, None, pw.legal_moves(game))) == open_lines


class Chase(Draft):
    def __init__(self, size=4):
        self.places, self.turn = [(0, 0), (3, 0)], 0

    def legal_moves(self):
        return [1] * (self.places[self.turn][1] < 3)

    def play(self, step):
        row, column = self.places[self.turn]
        self.places[self.turn], self.turn = (row, column + step), 1 - self.turn

    def observe(self, player):
        return {"places": list(self.places)}


def test_a_seat_is_shown_where_it_has_seen_the_players():
    rows = laid_out(Chase().after(1, 1, 1), 0)[0]["items"][0]["rows"]
    assert [cell["trail"] for cell in rows[0]] == [0, 0, None, None]
    assert [cell["owner"] for cell in rows[3]] == [None, 1, None, None]


class Numbers(Draft):
    def __init__(self):
        self.hands, self.played, self.turn = [[2, 0, 1], [5, 4, 3]], [], 0

    def play(self, place):
        hand = self.hands[self.turn]
        del hand[place]
        self.turn = 1 - self.turn


class LookedUp(Numbers):
    def play(self, place):
        hand = self.hands[self.turn]
        hand.remove(hand[place])


class ByValue(Numbers):
    def legal_moves(self):
        return sorted(self.hands[self.turn])

    def play(self, card):
        self.hands[self.turn].remove(card)


class Swapped(Numbers):
    def play(self, place):
        self.hands[self.turn][place] += 1
        self.turn = 1 - self.turn


def test_a_number_is_a_card_only_where_that_is_known():
    assert tags_for(Numbers(), None, [0, 1, 2]) == ["2", "0", "1"]
    assert tags_for(ByValue(), None, [0, 1, 2]) == ["0", "1", "2"]
    assert (
        tags_for(LookedUp(), None, [0, 1, 2]) == tags_for(Swapped(), None, [0, 1, 2]) == [None] * 3
    )
    assert view_of(Swapped()) is None


class Card(NamedTuple):
    kind: str
    value: int


class Army(ByValue):
    def __init__(self):
        self.hands, self.turn = [[Card("Soldier", 5), Card("Soldier", 6)], []], 0


def test_a_move_that_is_a_card_is_one_click():
    assert tags_for(Army(), None, pw.legal_moves(Army())) == ["Soldier 5", "Soldier 6"]
